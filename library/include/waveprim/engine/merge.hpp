// Merges runs in global memory, a tile of the result at a time. The runs are cut where each tile
// starts, and a block merges the pieces between two cuts in LDS.
#pragma once

#include "waveprim/engine/merge_cuts.hpp"
#include "waveprim/engine/runs.hpp"

namespace waveprim::detail {

/// What the first lanes of a block work out for all its threads.
template <class Tile, int Ways>
struct merge_plan {
  static_assert(Ways == 2 || Ways == 4);

  std::uint64_t cuts[2][Ways];  // The indices at which the tile starts and ends in each run.
  placed_run pieces[Ways];
  placed_run result;

  /// One thread calls, once `cuts` are set. Runs that change meanwhile, as segments that
  /// overlap do, can make cuts cross. The pieces then still stay within the tile.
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
      // Two runs are the caller's, who may not have sorted them.
      image.template merge<run_order::unverified>(pieces[0].places, pieces[1].places, row,
                                                  all.begin, order);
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
        image.template merge<sorted_by<Order>>(left, right, skipped, target, order);
        left = {all.begin, all.begin + half};
        right = {left.end, all.end};
        skipped = row;
        target = all.begin;
      }
    }
    platform::block_barrier();
  }
};

}  // namespace waveprim::detail
