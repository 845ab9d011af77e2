// Merges runs in global memory, a tile of the result at a time. The runs are cut where each tile
// starts, and a block merges the pieces between two cuts in LDS.
#pragma once

#include "waveprim/engine/runs.hpp"
#include "waveprim/warp/shuffle.hpp"

namespace waveprim::detail {

/// Up to this many tiles all run at once, so each may as well find its own cuts and spare a launch.
/// More would keep their LDS idle meanwhile, so a small kernel finds their cuts first.
inline constexpr std::size_t most_self_cutting_tiles = 256;

using cutting_shape = tile_shape<64, 1>;
struct no_storage {};

/// What the first lanes of a block work out for all its threads.
template <class Tile, int Ways>
struct merge_plan {
  static_assert(Ways == 2 || Ways == 4);

  std::uint64_t cuts[2][Ways];  // The indices at which the tile starts and ends in each run.
  placed_run pieces[Ways];
  placed_run result;

  /// One thread calls, once `cuts` are set. Unsorted runs, or an order that is none, can make
  /// cuts cross. The result is then unspecified, but stays within the tile.
  WAVEPRIM_DEVICE void lay_out(std::uint64_t result_index, unsigned length) {
    result = Tile::place_run(result_index, length);
    unsigned free = 0;
    WAVEPRIM_UNROLL
    for (int way = 0; way < Ways; ++way) {
      const std::uint64_t begin = cuts[0][way];
      const auto taken = static_cast<unsigned>(
          lesser<std::uint64_t>(greater_of(cuts[1][way], begin) - begin, length));
      pieces[way] = Tile::place_run(begin, taken, free);
      free = pieces[way].places.end;
      length -= taken;
    }
  }

  /// Loads the pieces and leaves their merge at `result`, followed by a barrier.
  template <class Keys, class Values, class Order>
  WAVEPRIM_DEVICE void merge(typename Tile::image& image, Keys keys, Values values,
                             const Order& order) const {
    detail::load_runs<Tile, Ways>(image, pieces, keys, values);
    const unsigned row = platform::thread_rank() * Tile::items;
    const place_range all = detail::uniform(result.places);
    if constexpr (Ways == 2) {
      image.merge(pieces[0].places, pieces[1].places, row, all.begin, order);
    } else {
      // The two pairs merge side by side, and then with each other unless one is empty.
      const unsigned half =
          platform::uniform(pieces[0].places.length() + pieces[1].places.length());
      const bool is_second = row >= half;
      place_range left = pieces[is_second ? 2 : 0].places;
      place_range right = pieces[is_second ? 3 : 1].places;
      unsigned skipped = is_second ? row - round_up(half, Tile::items) : row;
      unsigned target = is_second ? all.begin + half : all.begin;
      WAVEPRIM_NO_UNROLL
      for (int levels = half == 0 || half == all.length() ? 1 : 2; levels > 0; --levels) {
        image.merge(left, right, skipped, target, order);
        left = {all.begin, all.begin + half};
        right = {left.end, all.end};
        skipped = row;
        target = all.begin;
      }
    }
    platform::block_barrier();
  }
};

/// One round of `cut_runs`: both lanes keep the earlier of their two offers.
template <int Mask, class Key, class Order>
WAVEPRIM_DEVICE void keep_earlier_offer(typename held_key<Key>::type& last, std::uint64_t& offered,
                                        bool& is_mine, const Order& order) {
  using held = held_key<Key>;
  const logical_warp<merge_ways> lanes{};
  auto their_last = last;
  if constexpr (held::is_bulky) {
    their_last = reinterpret_cast<const Key*>(
        detail::from_xor_lane<Mask>(lanes, reinterpret_cast<std::uintptr_t>(last)));
  } else {
    their_last = detail::from_xor_lane<Mask>(lanes, last);
  }
  const std::uint64_t their_offered = detail::from_xor_lane<Mask>(lanes, offered);
  const bool is_left = (lanes.lane() & Mask) == 0;
  const auto left = detail::choose(is_left, last, their_last);
  const auto right = detail::choose(is_left, their_last, last);
  const bool right_wins =
      (is_left ? their_offered : offered) > 0 &&
      ((is_left ? offered : their_offered) == 0 || order(held::key(right), held::key(left)));
  last = detail::choose(right_wins, right, left);
  offered = right_wins == is_left ? their_offered : offered;
  is_mine = is_mine && right_wins != is_left;
}

/// `merge_path` for `merge_ways` runs, each of which has a lane: how many of the merge's first
/// `wanted` items come from the caller's run. There must be that many in all, and an empty run must
/// follow some key.
///
/// Each run offers its next `wanted / runs` items. The offer that ends with the least key cannot
/// have `wanted` items before that key, so all of it is taken.
template <class Key, class Order>
WAVEPRIM_DEVICE std::uint64_t cut_runs(const Key* keys, std::uint64_t length, std::uint64_t wanted,
                                       const Order& order) {
  using held = held_key<Key>;
  std::uint64_t taken = 0;
  while (wanted > 0) {
    const int runs = platform::count_bits(logical_warp<merge_ways>{}.ballot(taken < length));
    const std::uint64_t share = ((wanted - 1) >> lesser(runs - 1, 2)) + 1;
    std::uint64_t offered = lesser(share, length - taken);
    // A run that offers nothing holds the key before its end, which exists and is never compared.
    auto last = held::from(keys + (static_cast<std::int64_t>(taken + offered) - 1));
    bool is_mine = true;
    detail::keep_earlier_offer<1, Key>(last, offered, is_mine, order);
    detail::keep_earlier_offer<2, Key>(last, offered, is_mine, order);
    taken += is_mine ? offered : 0;
    wanted -= offered;
  }
  return taken;
}

}  // namespace waveprim::detail
