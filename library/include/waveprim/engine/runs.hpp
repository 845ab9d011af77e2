// Moves runs of items between global memory and a merge tile.
#pragma once

#include "waveprim/engine/merge_tile.hpp"

namespace waveprim::detail {

template <class Range>
WAVEPRIM_DEVICE iterator_t<Range> begin_of(const Range& items) {
  return items.begin();
}
WAVEPRIM_DEVICE no_values begin_of(no_values none) { return none; }

/// Deals out runs in pieces of `Length` places. The items at their edges, which do not fill a
/// piece, go one to a thread. Several runs lie in LDS, where each thread looks up its own.
template <class Tile, int Ways, unsigned Length>
class run_pieces {
 public:
  static constexpr unsigned whole_rounds = divide_up(Tile::places, Tile::threads* Length);
  static constexpr unsigned edge_rounds = divide_up(Ways * 2 * Length, Tile::threads);

  struct piece {
    bool exists;
    bool is_of_first_run;
    unsigned place;
    std::int64_t index;
  };

  // The rank is hidden, so that a loop over tiles does not keep every round's place in a register.
  WAVEPRIM_DEVICE explicit run_pieces(const placed_run* runs)
      : rank_(platform::opaque(platform::thread_rank()) % platform::max_block_threads),
        first_(runs[0]),
        runs_(runs) {}

  WAVEPRIM_DEVICE piece whole(unsigned round) const {
    const unsigned place = (round * Tile::threads + rank_) * Length;
    unsigned way = 0;
    WAVEPRIM_UNROLL
    for (int later = 1; later < Ways; ++later) {
      way += place >= runs_[later].places.begin ? 1 : 0;
    }
    const placed_run mine = run(way);
    // Only the first round can start before the first run.
    return {(round > 0 || place >= mine.places.begin) && place + Length <= mine.places.end,
            way == 0, place, mine.offset + place};
  }

  WAVEPRIM_DEVICE piece edge(unsigned round) const {
    const unsigned slot = round * Tile::threads + rank_;
    const unsigned way = slot / (2 * Length);
    const placed_run mine = run(way % Ways);
    const unsigned edge = slot / Length % 2 == 0 ? mine.places.begin : mine.places.end;
    const unsigned place = edge - edge % Length + slot % Length;
    return {
        way < Ways && edge % Length != 0 && place >= mine.places.begin && place < mine.places.end,
        way == 0, place, mine.offset + place};
  }

 private:
  WAVEPRIM_DEVICE placed_run run(unsigned way) const { return Ways == 1 ? first_ : runs_[way]; }

  unsigned rank_;
  placed_run first_;
  const placed_run* runs_;
};

/// Whether `T`s can move through an iterator 16 bytes at a time, if it is aligned.
template <class Tile, class T, class Iterator>
inline constexpr bool moves_wide = Tile::granule > 1 && wide_bytes % sizeof(T) == 0 &&
                                   (std::is_same_v<Iterator, T*> ||
                                    std::is_same_v<Iterator, const T*>);

template <class Iterator>
WAVEPRIM_DEVICE bool suits_packets([[maybe_unused]] Iterator items) {
  if constexpr (is_contiguous<Iterator>) {
    return detail::takes_packets(items);
  } else {
    return true;
  }
}

/// Where runs come from: the first from `first`, and any others from `rest`.
template <class First, class Rest>
struct run_sources {
  First first;
  Rest rest;
};

template <class First, class Rest>
WAVEPRIM_DEVICE run_sources<First, Rest> sources(First first, Rest rest) {
  return {first, rest};
}

template <class Iterator>
WAVEPRIM_DEVICE run_sources<Iterator, Iterator> sources(Iterator all) {
  return {all, all};
}

/// Calls `meanwhile` between asking for the items and waiting for them.
template <class Tile, int Ways, bool Aligned, class Column, class First, class Rest, class Work>
WAVEPRIM_DEVICE void load_column([[maybe_unused]] Column& column,
                                 [[maybe_unused]] const placed_run* runs,
                                 [[maybe_unused]] run_sources<First, Rest> from, Work meanwhile) {
  using T = typename Column::item;
  if constexpr (!has_values<T>) {
    meanwhile();
  } else {
    constexpr bool wide = Aligned && moves_wide<Tile, T, First> && moves_wide<Tile, T, Rest>;
    using pieces = run_pieces<Tile, Ways, (wide ? wide_bytes / sizeof(T) : 1)>;
    constexpr unsigned wholes = pieces::whole_rounds;
    constexpr unsigned rounds = wholes + (wide ? pieces::edge_rounds : 0);

    const pieces dealt{runs};
    typename pieces::piece mine[rounds];
    packet<wide_bytes> packets[wholes];
    blocked<T, rounds> singles;
    platform::start_unset_in_loop(packets);
    platform::start_unset_in_loop(singles);
    WAVEPRIM_UNROLL
    for (unsigned round = 0; round < rounds; ++round) {
      const auto piece = mine[round] =
          round < wholes ? dealt.whole(round) : dealt.edge(round - wholes);
      if (!piece.exists) {
        continue;
      }
      if constexpr (is_contiguous<First> && is_contiguous<Rest>) {
        const T* source = (piece.is_of_first_run ? from.first : from.rest) + piece.index;
        if (wide && round < wholes) {
          packets[round] = detail::load_packet<global_packet<T>>(source);
        } else {
          singles[round] = *source;
        }
      } else if (Ways == 1 || piece.is_of_first_run) {
        singles[round] = detail::read(from.first, piece.index);
      } else {
        singles[round] = detail::read(from.rest, piece.index);
      }
    }
    meanwhile();
    WAVEPRIM_UNROLL
    for (unsigned round = 0; round < rounds; ++round) {
      if (!mine[round].exists) {
        continue;
      }
      if (wide && round < wholes) {
        detail::store_packet<packet<wide_bytes>>(column.bytes + mine[round].place * sizeof(T),
                                                 packets[round]);
      } else {
        column.set(mine[round].place, singles[round]);
      }
    }
  }
}

/// The block loads `Ways` runs, whose places ascend, into the image.
template <class Tile, int Ways, class Keys, class Values>
WAVEPRIM_DEVICE void load_runs(typename Tile::image& image, const placed_run* runs, Keys keys,
                               Values values) {
  const auto load = [&](auto aligned) {
    constexpr bool is_aligned = decltype(aligned)::value;
    detail::load_column<Tile, Ways, is_aligned>(image.keys, runs, keys, [&] {
      detail::load_column<Tile, Ways, is_aligned>(image.values, runs, values, [] {});
    });
  };
  if constexpr (platform::wide_access_needs_alignment && Tile::granule > 1) {
    if (!detail::suits_packets(keys.first) || !detail::suits_packets(keys.rest) ||
        !detail::suits_packets(values.first) || !detail::suits_packets(values.rest)) {
      load(std::false_type{});
      return;
    }
  }
  load(std::true_type{});
}

/// The block stores one run of a column.
template <class Tile, class Column, class Iterator>
WAVEPRIM_DEVICE void store_run([[maybe_unused]] const Column& column,
                               [[maybe_unused]] placed_run target,
                               [[maybe_unused]] Iterator output) {
  using T = typename Column::item;
  if constexpr (has_values<T> && !is_discard<Iterator>) {
    const auto store_single = [&](auto piece) {
      if (piece.exists) {
        detail::write(output, piece.index, column.get(piece.place));
      }
    };
    if constexpr (moves_wide<Tile, T, Iterator>) {
      if (detail::takes_packets(output)) {
        using pieces = run_pieces<Tile, 1, wide_bytes / sizeof(T)>;
        const pieces dealt{&target};
        WAVEPRIM_UNROLL
        for (unsigned round = 0; round < pieces::whole_rounds; ++round) {
          const auto piece = dealt.whole(round);
          if (piece.exists) {
            detail::store_packet<global_packet<T>>(
                output + piece.index,
                detail::load_packet<packet<wide_bytes>>(column.bytes + piece.place * sizeof(T)));
          }
        }
        store_single(dealt.edge(0));
        return;
      }
    }
    const run_pieces<Tile, 1, 1> dealt{&target};
    WAVEPRIM_NO_UNROLL
    for (unsigned round = 0; round * Tile::threads < target.places.end; ++round) {
      store_single(dealt.whole(round));
    }
  }
}

}  // namespace waveprim::detail
