// Exact splitters: where to cut each rank's sorted items, so that the pieces before cut j together
// are the items that a stable sort puts before rank j.
//
// Items are ordered by key, then rank, then place, so no two are equal and no cut is ambiguous.
// Each rank keeps, for each cut, a window of places where it may still lie. A round narrows all
// windows:
//
//   1. Each rank sends the middle item of its window j to rank j, with the window's length.
//   2. Rank j picks the weighted median of those as the pivot, and tells everyone.
//   3. Each rank finds the pivot's place in its window, and MPI adds the places up.
//   4. That sum tells on which side of the pivot the cut lies, and every window loses the other.
//
// A quarter of the windows' items lie on each side of such a pivot, so n items take at most
// log(n) / log(4/3) rounds. Only the order is needed, so a comparator serves as well as radix keys.
#pragma once

#include "waveprim/mpi/detail/rank_work.hpp"

namespace waveprim::detail {

struct cut_window {
  std::uint64_t begin;
  std::uint64_t end;

  WAVEPRIM_HOST_DEVICE std::uint64_t middle() const { return begin + (end - begin) / 2; }
};

/// A key on its way between ranks. The host sees only its bytes.
template <class Key>
struct key_sample {
  alignas(Key) unsigned char bytes[sizeof(Key)];
  std::uint64_t number;  // A window's length, or for a pivot the rank that it came from.

  WAVEPRIM_DEVICE const Key& key() const { return *reinterpret_cast<const Key*>(bytes); }
};

/// The arrays have an entry for each rank.
template <class Key, class Order>
struct splitter_arrays {
  const Key* sorted;
  Order order;
  span<cut_window> windows;
  span<key_sample<Key>> samples;
  span<std::uint64_t> numbers;
};

template <class Key, class Order>
struct sample_middles : splitter_arrays<Key, Order> {
  WAVEPRIM_DEVICE void operator()(std::size_t cut) const {
    const cut_window window = this->windows[cut];
    key_sample<Key>& sample = this->samples[cut];
    sample.number = window.end - window.begin;
    if (sample.number > 0) {
      __builtin_memcpy(sample.bytes, static_cast<const void*>(this->sorted + window.middle()),
                       sizeof(Key));
    }
  }
};

/// Adds up the weights of the samples that come before each one.
template <class Key, class Order>
struct weigh_samples : splitter_arrays<Key, Order> {
  WAVEPRIM_DEVICE void operator()(std::size_t rank) const {
    const key_sample<Key>& mine = this->samples[rank];
    std::uint64_t before = 0;
    WAVEPRIM_NO_UNROLL
    for (std::size_t other = 0; other < this->samples.size() && mine.number > 0; ++other) {
      const key_sample<Key>& theirs = this->samples[other];
      if (theirs.number > 0 && other != rank) {
        const bool is_before = other < rank ? !this->order(mine.key(), theirs.key())
                                            : this->order(theirs.key(), mine.key());
        before += is_before ? theirs.number : 0;
      }
    }
    this->numbers[rank] = before;
  }
};

/// Finds the first place in each window whose item does not come before that cut's pivot.
template <class Key, class Order>
struct place_pivots : splitter_arrays<Key, Order> {
  std::uint64_t rank;

  WAVEPRIM_DEVICE void operator()(std::size_t cut) const {
    const key_sample<Key>& pivot = this->samples[cut];
    cut_window window = this->windows[cut];
    WAVEPRIM_NO_UNROLL
    while (window.begin < window.end && pivot.number != rank) {
      const std::uint64_t middle = window.middle();
      const Key& item = this->sorted[middle];
      if (rank < pivot.number ? !this->order(pivot.key(), item) : this->order(item, pivot.key())) {
        window.begin = middle + 1;
      } else {
        window.end = middle;
      }
    }
    this->numbers[cut] = window.middle();
  }
};

template <class Key, class Order>
class splitter_search {
  using sample = key_sample<Key>;

 public:
  splitter_search(rank_work& work, const Key* sorted, Order order)
      : work_(work),
        parts_(work.parts),
        ranks_(parts_.ranks()),
        arrays_{sorted, order, work.take<cut_window>(ranks_), work.take<sample>(ranks_),
                work.take<std::uint64_t>(ranks_)},
        windows_(ranks_, {0, parts_.length()}),
        summed_(ranks_, {0, parts_.total()}) {}

  /// Items `cuts[j]` to before `cuts[j + 1]` belong to rank j.
  WAVEPRIM_LOCAL std::vector<std::uint64_t> find_cuts() {
    bool has_failed = work_.is_measuring();
    while (!has_failed && close_finished_windows()) {
      has_failed = !narrow(choose_pivots());
    }
    std::vector<std::uint64_t> cuts(ranks_ + 1, parts_.length());
    int keeps_own = has_failed ? 1 : 0;
    for (int cut = ranks_ - 1; cut >= 0; --cut) {
      cuts[cut] = windows_[cut].begin;
      keeps_own |= cuts[cut] > cuts[cut + 1] ? 1 : 0;
    }
    // Cuts cross only if the order contradicts itself. The result is then open, but must have every
    // item.
    if (!work_.is_measuring()) {
      work_.note_mpi(MPI_Allreduce(MPI_IN_PLACE, &keeps_own, 1, MPI_INT, MPI_MAX, work_.comm()));
    }
    for (int cut = 0; cut < ranks_ && keeps_own != 0; ++cut) {
      cuts[cut] = cut <= parts_.rank ? 0 : parts_.length();
    }
    return cuts;
  }

 private:
  /// Returns whether any cut is still open, which every rank sees alike.
  bool close_finished_windows() {
    bool is_any_open = false;
    for (int cut = 0; cut < ranks_; ++cut) {
      if (summed_[cut].begin == parts_.starts[cut]) {
        windows_[cut].end = windows_[cut].begin;
      } else if (summed_[cut].end == parts_.starts[cut]) {
        windows_[cut].begin = windows_[cut].end;
      }
      is_any_open = is_any_open || is_open(cut);
    }
    return is_any_open;
  }

  bool is_open(int cut) const {
    return summed_[cut].begin < parts_.starts[cut] && parts_.starts[cut] < summed_[cut].end;
  }

  WAVEPRIM_LOCAL std::vector<sample> choose_pivots() {
    std::vector<sample> middles(ranks_);
    work_.upload(arrays_.windows, windows_);
    work_.for_few(ranks_, sample_middles<Key, Order>{arrays_});
    work_.download(middles, arrays_.samples);
    std::vector<sample> samples(ranks_);
    work_.note_mpi(MPI_Alltoall(middles.data(), sizeof(sample), MPI_BYTE, samples.data(),
                                sizeof(sample), MPI_BYTE, work_.comm()));

    std::vector<std::uint64_t> before(ranks_);
    work_.upload(arrays_.samples, samples);
    work_.for_few(ranks_, weigh_samples<Key, Order>{arrays_});
    work_.download(before, arrays_.numbers);
    // The weighted median is the last sample that has at most half of the weight before it.
    const std::uint64_t half = (summed_[parts_.rank].end - summed_[parts_.rank].begin) / 2;
    const auto distance = [&](int rank) {
      return half - before[rank];
    };  // It wraps around past the half.
    int median = 0;
    for (int rank = 0; rank < ranks_; ++rank) {
      if (samples[rank].number > 0 &&
          (samples[median].number == 0 || distance(rank) < distance(median))) {
        median = rank;
      }
    }
    sample pivot = samples[median];
    pivot.number = median;
    work_.note_mpi(MPI_Allgather(&pivot, sizeof pivot, MPI_BYTE, samples.data(), sizeof pivot,
                                 MPI_BYTE, work_.comm()));
    return samples;
  }

  /// Returns whether all ranks are well.
  WAVEPRIM_LOCAL bool narrow(const std::vector<sample>& pivots) {
    std::vector<std::uint64_t> places(ranks_);
    work_.upload(arrays_.samples, pivots);
    work_.for_few(ranks_,
                  place_pivots<Key, Order>{arrays_, static_cast<std::uint64_t>(parts_.rank)});
    work_.download(places, arrays_.numbers);
    std::vector<std::uint64_t> sums = places;
    sums.push_back(work_.ok() ? 0 : 1);
    work_.note_mpi(
        MPI_Allreduce(MPI_IN_PLACE, sums.data(), ranks_ + 1, MPI_UINT64_T, MPI_SUM, work_.comm()));
    if (sums.back() != 0 || !work_.ok()) {
      return false;
    }
    for (int cut = 0; cut < ranks_; ++cut) {
      if (!is_open(cut)) {
        continue;
      }
      if (sums[cut] < parts_.starts[cut]) {  // The pivot lies before the cut.
        windows_[cut].begin =
            places[cut] + (static_cast<int>(pivots[cut].number) == parts_.rank ? 1 : 0);
        summed_[cut].begin = sums[cut] + 1;
      } else {
        windows_[cut].end = places[cut];
        summed_[cut].end = sums[cut];
      }
    }
    return true;
  }

  rank_work& work_;
  const rank_parts& parts_;
  int ranks_;
  splitter_arrays<Key, Order> arrays_;
  std::vector<cut_window> windows_;
  std::vector<cut_window> summed_;  // Over all ranks. Each holds the start of that cut's rank.
};

}  // namespace waveprim::detail
