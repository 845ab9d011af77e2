// Which of a tile's items are marked, and how many marked items come before each.
#pragma once

#include "waveprim/block/warps.hpp"
#include "waveprim/platform/registers.hpp"
#include "waveprim/warp/scan.hpp"
#include "waveprim/warp/vote.hpp"

namespace waveprim::detail {

/// A thread's marks in a `row_layout`. The flags are opaque so that they stay bits: left alone,
/// each would take a register.
template <class Layout>
struct row_marks {
  using warps = typename Layout::warps;
  using warp = typename warps::warp;
  static constexpr int length = Layout::length;
  static constexpr int rows = Layout::count;
  static constexpr int words = divide_up(rows * length, 32);

  unsigned flags[words] = {};
  unsigned places[rows] = {};      // Of each row's first mark, within the warp.
  unsigned row_totals[rows] = {};  // For the whole warp.
  unsigned warp_place = 0;
  unsigned total = 0;  // For the whole tile.

  WAVEPRIM_DEVICE void mark(int row, int i, bool is_marked) {
    const int bit = row * length + i;
    unsigned& word = flags[bit / 32];
    word = detail::opaque(word | detail::opaque(unsigned{is_marked}) << bit % 32);
  }

  WAVEPRIM_DEVICE unsigned flag(int row, int i) const {
    const int bit = row * length + i;
    return detail::opaque(flags[bit / 32] >> bit % 32 & 1);
  }

  /// A copy for one pass over the flags. Otherwise they stay unpacked from one pass to the next.
  WAVEPRIM_DEVICE row_marks repacked() const {
    row_marks copy = *this;
    WAVEPRIM_UNROLL
    for (unsigned& word : copy.flags) {
      word = detail::opaque(word);
    }
    return platform::copy_of(copy);
  }

  /// Sets the places within the warp, and returns how many marks it has.
  WAVEPRIM_DEVICE unsigned rank_in_warp() {
    unsigned sum = 0;
    if constexpr (length == 1) {
      WAVEPRIM_UNROLL
      for (int row = 0; row < rows; ++row) {
        const auto votes = waveprim::warp_ballot<warp::width>(flag(row, 0) != 0);
        places[row] = sum + votes.rank();
        row_totals[row] = votes.count();
        sum += row_totals[row];
      }
    } else {
      // Several rows' counts share a word, so that one scan serves them all.
      constexpr int field_bits = Layout::stride < 256 ? 8 : (Layout::stride < 1024 ? 10 : 16);
      constexpr int fields = 32 / field_bits;
      constexpr unsigned field_mask = (1U << field_bits) - 1;
      WAVEPRIM_UNROLL
      for (int first = 0; first < rows; first += fields) {
        unsigned counts = 0;
        WAVEPRIM_UNROLL
        for (int row = first; row < lesser(first + fields, rows); ++row) {
          counts |= count_in_row(row) << (row - first) * field_bits;
        }
        plus add;
        const unsigned inclusive = detail::scan_lanes(warp{}, counts, add);
        const unsigned totals = detail::from_one_lane(warp{}, inclusive, warp::width - 1);
        WAVEPRIM_UNROLL
        for (int row = first; row < lesser(first + fields, rows); ++row) {
          const int shift = (row - first) * field_bits;
          places[row] = sum + ((inclusive - counts) >> shift & field_mask);
          row_totals[row] = totals >> shift & field_mask;
          sum += row_totals[row];
        }
      }
    }
    return sum;
  }

  /// Ranks the marks in the whole tile. All threads call, run `meanwhile()` and pass a barrier.
  template <class Totals, class Meanwhile>
  WAVEPRIM_DEVICE void rank(Totals& totals, Meanwhile meanwhile) {
    const unsigned in_warp = rank_in_warp();
    if (warp::lane() == 0) {
      totals.set(warps::index(), in_warp);
    }
    meanwhile();
    plus add;
    const auto folded = detail::fold_warps<warps>(totals, whole_tile{}, add);
    // Settled now, or every warp's total would stay in registers throughout the look-back.
    warp_place = detail::opaque(folded.before_mine.value);
    total = detail::uniform(folded.all.value);
  }

  /// Ranks another set of marks too, in the other half of each 64-bit total.
  template <class Totals>
  WAVEPRIM_DEVICE void rank_with(row_marks& other, Totals& totals) {
    const unsigned in_warp = rank_in_warp();
    const std::uint64_t both = platform::join_words(in_warp, other.rank_in_warp());
    if (warp::lane() == 0) {
      totals.set(warps::index(), both);
    }
    plus add;
    const auto folded = detail::fold_warps<warps>(totals, whole_tile{}, add);
    const std::uint64_t all = detail::uniform(folded.all.value);
    const std::uint64_t before = detail::opaque(folded.before_mine.value);
    warp_place = static_cast<unsigned>(before);
    other.warp_place = static_cast<unsigned>(before >> 32);
    total = static_cast<unsigned>(all);
    other.total = static_cast<unsigned>(all >> 32);
  }

  /// Moves each mark on to the next item. `before_warp` is the mark of the item before the warp's
  /// first, in lane 0.
  WAVEPRIM_DEVICE row_marks delayed(bool before_warp) const {
    static_assert(32 % length == 0);
    constexpr unsigned row_starts = static_cast<unsigned>(0xffff'ffffU / low_bits(length));
    row_marks later;
    unsigned carried = before_warp ? 1 : 0;
    WAVEPRIM_UNROLL
    for (int word = 0; word < words; ++word) {
      const unsigned row_ends = flags[word] >> (length - 1) & row_starts;
      const unsigned below = detail::from_lane_below(warp{}, row_ends);
      const unsigned last = detail::from_one_lane(warp{}, row_ends, warp::width - 1);
      later.flags[word] =
          (flags[word] << 1 & ~row_starts) | (warp::lane() == 0 ? last << length | carried : below);
      carried = last >> (32 - length);
    }
    return later;
  }

  /// Calls `put(origins[0] + rank * Scale, at(row, i))` for each marked item.
  template <unsigned Scale, class At, class Put>
  WAVEPRIM_DEVICE void place(const unsigned (&origins)[1], At at, Put put) const {
    const unsigned origin = origins[0] + warp_place * Scale;
    const row_marks marks = repacked();
    WAVEPRIM_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (length > 1 && row_totals[row] == 0) {
        continue;  // Spares a sparse selection most of its work.
      }
      unsigned next = origin + places[row] * Scale;
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        const unsigned is_marked = marks.flag(row, i);
        if (is_marked != 0) {
          put(next, at(row, i));
        }
        next += is_marked * Scale;
      }
    }
  }

 private:
  WAVEPRIM_DEVICE unsigned count_in_row(int row) const {
    unsigned count = 0;
    if constexpr (rows == 1) {
      WAVEPRIM_UNROLL
      for (const unsigned word : flags) {
        count += platform::count_bits(word);
      }
    } else {
      count = platform::count_bits(flags[row * length / 32] >> row * length % 32 &
                                   ((1U << length) - 1));
    }
    return count;
  }
};

}  // namespace waveprim::detail
