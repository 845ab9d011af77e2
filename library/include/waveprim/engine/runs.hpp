// The tile of every merging algorithm, and how runs of items move between it and global memory.
//
// A run starts anywhere. Its places in LDS equal its indices modulo 16, so that both sides of a
// 16-byte access are aligned, for keys and values alike, and a wave touches no line twice.
#pragma once

#include "waveprim/block/merging.hpp"
#include "waveprim/engine/sort_arguments.hpp"

namespace waveprim::detail {

/// How many runs a pass of a sort merges into one.
inline constexpr int merge_ways = 4;

/// Places of an image, of which each stands for the index `offset` above it.
struct placed_run {
  place_range places;
  std::int64_t offset;
};

template <class Key, class Value>
inline constexpr std::size_t pair_bytes = sizeof(Key) + (has_values<Value> ? sizeof(Value) : 0);

template <class Key, class Value, class Shape>
struct merge_tile {
  using key = Key;
  using value = Value;
  using shape = Shape;
  static constexpr unsigned threads = Shape::threads;
  static constexpr unsigned items = Shape::items;

  /// The largest keys and values together do not leave LDS for a row in every thread.
  static constexpr unsigned rows = pair_bytes<Key, Value> > 1280 ? threads / 2 : threads;

  /// Two merges may share the block, and each may end in a short row.
  static constexpr unsigned size = greater_of((rows * items - (items - 1)) / 16 * 16, 16U);

  /// Gaps between runs would cost large items more than wide accesses gain.
  static constexpr unsigned granule = pair_bytes<Key, Value> <= 32 ? 16 : 1;
  static constexpr unsigned places = rows * items + merge_ways * (granule - 1);

  using image = merge_image<Key, Value, Shape::items, places>;

  /// The run of `length` items from `index` on, at the first fitting place from `free` on.
  WAVEPRIM_DEVICE static placed_run place_run(std::uint64_t index, unsigned length,
                                              unsigned free = 0) {
    const unsigned begin = free + (static_cast<unsigned>(index) - free) % granule;
    return {{begin, begin + length}, static_cast<std::int64_t>(index - begin)};
  }
};

/// The tile for a call's keys, values and options. Rows of an odd length start in different banks,
/// and three or two such tiles fill AMD's 64 KB. Values that nobody wants are never read.
template <class Keys, class Values, class ValuesOutput, class... Options>
struct chosen_merge_tile {
  template <class Range>
  static auto item_tag() {
    if constexpr (!has_values<Range>) {
      return type_tag<no_values>{};
    } else if constexpr (is_discard<iterator_t<ValuesOutput>>) {
      return type_tag<no_values>{};
    } else {
      return type_tag<range_item_t<Range>>{};
    }
  }

  using key = range_item_t<Keys>;
  using value = typename decltype(item_tag<Values>())::type;
  static constexpr std::size_t bytes = pair_bytes<key, value>;
  static constexpr int items = (items_in(bytes < 8 ? 80 : 120, bytes, 19) - 1) | 1;
  static constexpr int threads =
      bytes <= 120 ? 256 : (bytes <= 240 ? 128 : (bytes <= 480 ? 64 : 32));
  using type = merge_tile<key, value, typename chosen_shape<threads, items, Options...>::type>;
};

template <class Range>
WAVEPRIM_DEVICE iterator_t<Range> begin_of(const Range& items) {
  return items.begin();
}
WAVEPRIM_DEVICE no_values begin_of(no_values none) { return none; }

/// Deals out runs in pieces of `Length` places. The items at their edges, which do not fill a
/// piece, go one to a thread.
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
      : rank_(platform::opaque(platform::thread_rank()) % platform::max_block_threads) {
    WAVEPRIM_UNROLL
    for (int way = 0; way < Ways; ++way) {
      runs_[way] = runs[way];
    }
  }

  WAVEPRIM_DEVICE piece whole(unsigned round) const {
    const unsigned place = (round * Tile::threads + rank_) * Length;
    const auto reaches = [&](int way) { return place >= runs_[way].places.begin; };
    const placed_run mine = last_run(reaches);
    return {place >= mine.places.begin && place + Length <= mine.places.end,
            Ways == 1 || !reaches(1 % Ways), place, mine.offset + place};
  }

  WAVEPRIM_DEVICE piece edge(unsigned round) const {
    const unsigned slot = round * Tile::threads + rank_;
    const auto reaches = [&](int way) { return slot >= way * 2 * Length; };
    const placed_run mine = last_run(reaches);
    const unsigned edge = slot / Length % 2 == 0 ? mine.places.begin : mine.places.end;
    const unsigned place = edge - edge % Length + slot % Length;
    return {!reaches(Ways) && edge % Length != 0 && place >= mine.places.begin &&
                place < mine.places.end,
            !reaches(1), place, mine.offset + place};
  }

 private:
  template <class Predicate>
  WAVEPRIM_DEVICE placed_run last_run(Predicate reaches) const {
    placed_run last = runs_[0];
    WAVEPRIM_UNROLL
    for (int way = 1; way < Ways; ++way) {
      last = detail::choose(reaches(way), runs_[way], last);
    }
    return last;
  }

  unsigned rank_;
  placed_run runs_[Ways];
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
    platform::start_unset(packets, singles);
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
