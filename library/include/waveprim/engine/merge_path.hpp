// The path that takes a line's items and segment ends in order, and where to cut it evenly.
//
// An item is one step and an end is `EndSteps`. The end of segment j then starts at step
// `boundary(j + 1) + EndSteps * j`, which rises with j, so a search finds the cut at any step.
#pragma once

#include "waveprim/block/merge_search.hpp"
#include "waveprim/engine/segment_line.hpp"

namespace waveprim::detail {

struct path_cut {
  std::uint64_t step;
  std::uint64_t segment;  // The first whose end comes later.
  std::uint64_t begin;    // That segment's boundary.
  std::uint64_t share;    // The steps that each block takes.
};

/// Finds the first index from `low` to before `high` that `holds`, or else gives `high`.
struct search_by_thread {
  template <class Predicate>
  WAVEPRIM_DEVICE std::uint64_t operator()(std::uint64_t low, std::uint64_t high,
                                           Predicate holds) const {
    return detail::bisect(low, high, holds);
  }
};

/// The same by a whole warp, which waits for fewer loads but touches more lines.
template <class Warp>
struct search_by_warp {
  template <class Predicate>
  WAVEPRIM_DEVICE std::uint64_t operator()(std::uint64_t low, std::uint64_t high,
                                           Predicate holds) const {
    while (low < high) {
      const std::uint64_t stride = divide_up<std::uint64_t>(high - low, Warp::width);
      const std::uint64_t probe = low + (Warp::lane() + 1) * stride - 1;
      low += platform::count_bits(Warp{}.ballot(probe < high && !holds(probe))) * stride;
      high = lesser(high, low + stride - 1);
    }
    return low;
  }
};

/// A tile takes `TileSteps`. A block takes one tile, or if it `Loops` a power of two of them.
template <class Line, unsigned TileSteps, unsigned EndSteps, bool Loops>
struct merge_path_of {
  Line line;
  unsigned least_share = TileSteps;

  /// The steps that the grid takes with a tile per block. Blocks are kept few, so that one can fold
  /// all their totals, but not so few that each has many ends to search among. Overlapping segments
  /// may be far longer than their extent, so a short extent still gets enough blocks.
  WAVEPRIM_HOST_DEVICE static std::uint64_t reach(std::uint64_t segments, std::uint64_t extent) {
    return clamp<std::uint64_t>(extent + EndSteps * segments, 1024 * TileSteps,
                                (8192 + segments / 256) * TileSteps);
  }

  std::size_t most_blocks() const {
    std::uint64_t steps = line.most_positions() + std::uint64_t{EndSteps} * line.most_segments();
    if (Loops) {
      steps = lesser(divide_up<std::uint64_t>(steps, least_share / TileSteps),
                     reach(line.most_segments(), line.extent.size()));
    }
    return line.most_segments() == 0 ? 0 : divide_up<std::uint64_t>(steps, TileSteps);
  }

  /// Cuts depend on lengths and not on capacities, unless `least_share` does.
  struct whole_path {
    std::uint64_t first_step;
    path_cut last;
  };

  WAVEPRIM_DEVICE whole_path measure() const {
    const std::uint64_t count = line.count();
    if (count == 0) {
      return {0, {0, 0, 0, TileSteps}};
    }
    const std::uint64_t first = line.boundary(0, line.limit());
    const std::uint64_t last = greater_of(first, line.boundary(count, line.limit()));
    const std::uint64_t steps = last - first + EndSteps * count;
    std::uint64_t share = TileSteps;
    if constexpr (Loops) {
      for (std::uint64_t taken = reach(count, line.extent.length()); taken < steps; taken *= 2) {
        share *= 2;
      }
      share = greater_of<std::uint64_t>(share, least_share);
    }
    return {first, {first + steps, count, last, share}};
  }

  /// The cut at `step`, which is known to lie at segment `low` or later, or else `last`.
  template <class Search>
  WAVEPRIM_DEVICE path_cut cut(std::uint64_t step, [[maybe_unused]] std::uint64_t low,
                               const path_cut& last, [[maybe_unused]] Search search) const {
    if (step >= last.step) {
      return last;
    }
    const std::uint64_t limit = line.limit();
    std::uint64_t segment = 0;
    if constexpr (Line::is_even) {
      // Past a device-side length there are only ends.
      const std::uint64_t period = line.segments.length + std::uint64_t{EndSteps};
      const std::uint64_t padded = step + (EndSteps - 1);
      const std::uint64_t whole = (padded | period) >> 32 == 0 ? static_cast<unsigned>(padded) /
                                                                     static_cast<unsigned>(period)
                                                               : padded / period;
      segment =
          lesser(greater_of(whole, (padded - lesser(padded, limit)) / EndSteps), last.segment);
    } else {
      segment = search(low, greater_of(low, last.segment), [&](std::uint64_t index) {
        return line.boundary(index + 1, limit) + EndSteps * index >= step;
      });
    }
    return {step, segment, line.boundary(segment, limit), last.share};
  }

  /// The position of the first item after a cut.
  WAVEPRIM_DEVICE std::uint64_t position(const path_cut& at) const {
    return lesser(greater_of(at.step, at.begin + EndSteps * at.segment) - EndSteps * at.segment,
                  line.limit());
  }
};

/// Stores the cut before each block, and the one after the last.
template <class Path>
struct cutting_kernel {
  using shape = tile_shape<64, 1>;
  struct storage {};

  Path path;
  path_cut* cuts;
  std::size_t count;

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& /*shared*/) const {
    const std::size_t index =
        std::size_t{platform::block_rank()} * shape::threads + platform::thread_rank();
    if (index < count) {
      const auto whole = path.measure();
      cuts[index] =
          path.cut(whole.first_step + index * whole.last.share, 0, whole.last, search_by_thread{});
    }
  }
};

}  // namespace waveprim::detail
