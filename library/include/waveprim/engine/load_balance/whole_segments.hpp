// Reduces each segment whole, by a warp or a block.
//
// Load balancing costs a search, a ticket and a hand-over between blocks, which together take
// longer than reading 16 MB does. Segments of middling length are spread well enough without it. So
// where the mean length allows, this kernel goes first. If it meets a segment that is too long for
// one block, it asks for the balanced kernel, which then does everything again and is otherwise
// idle.
//
// The balanced kernel needs the offsets of listed segments. If those are few, one more block of
// this kernel, the planner, makes both the request and the offsets, which spares a scan's launch.
#pragma once

#include "waveprim/block/scan.hpp"
#include "waveprim/engine/grid/tile_status.hpp"
#include "waveprim/engine/load_balance/tuning.hpp"
#include "waveprim/engine/reduce/thread_reduce.hpp"

namespace waveprim::detail {

/// What the planner is to do. Without `sums` there is none.
struct planner_task {
  std::uint64_t* sums;
  bool clears_words;
};

template <class T, class Input, class Segments, class Operator, class Finish>
struct whole_segments_kernel {
  using shape = whole_segments_shape;
  using warps = shape::warps;
  using warp = warps::warp;
  using length_scan = block_scan<std::uint64_t, shape::threads>;
  static constexpr bool is_listed = is_instance<listed_segments, Segments>;

  union storage {
    warp_totals<T, shape::threads> totals;
    std::conditional_t<is_listed, typename length_scan::storage, no_storage> lengths;
  };

  Input input;
  Segments segments;
  Operator op;
  Finish finish;
  whole_segments_plan plan;
  planner_task planner;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const bool has_planner = is_listed && planner.sums != nullptr;
    if constexpr (is_listed) {
      if (has_planner && platform::block_rank() == 0) {
        plan_next_launch(grid, shared);
        return;
      }
    }

    // Every warp reads the bounds of all the block's segments, one to a lane.
    const unsigned batch = plan.takes_blocks ? 1 : warps::count;
    const std::uint64_t first =
        std::uint64_t{platform::block_rank() - (has_planner ? 1 : 0)} * batch;
    const std::uint64_t count = segments.count(0);
    segment known{0, 0};
    if (warp::lane() < batch && first + warp::lane() < count) {
      known = segments.at(first + warp::lane(), input.length());
    }
    if (warp{}.ballot(known.length > plan.longest) != 0) {
      if (platform::thread_rank() == 0 && !has_planner) {
        next_launch_request{grid}.make();
      }
      return;
    }

    // A warp first takes its own segment if that is short, and then its share of each long one.
    const unsigned index = warps::index();
    std::uint64_t long_ones = warp{}.ballot(known.length > plan.longest_by_warp);
    bool is_own = index < batch && first + index < count && (long_ones >> index & 1) == 0;
    WAVEPRIM_NO_UNROLL
    for (; is_own || long_ones != 0; is_own = false) {
      const unsigned which = is_own ? index : platform::lowest_bit(long_ones);
      const segment whole = detail::from_one_lane(warp{}, known, which);
      const auto length = static_cast<unsigned>(whole.length);
      const unsigned share =
          is_own ? length : round_up(divide_up<unsigned>(length, warps::count), 64U);
      const unsigned skipped = is_own ? 0 : index * share;
      optional_total<T> total{zeroed<T>(), skipped < length};
      if (total.present) {
        total.value = detail::reduce_range_by_warp<T, warp>(
            input.begin(), static_cast<std::int64_t>(whole.begin + skipped),
            min_of(share, length - skipped), op);
      }
      if (!is_own) {
        long_ones &= long_ones - 1;
        join_warps(shared, total, divide_up(length, share));
      }
      if (warp::lane() == 0 && (is_own || index == 0)) {
        finish(static_cast<std::int64_t>(first + which),
               {Finish::widen(total.value, whole.begin), total.present}, input, whole.begin);
      }
    }
  }

 private:
  WAVEPRIM_DEVICE std::uint64_t length_of(unsigned index) const {
    return segments.at(index, input.length()).length;
  }

  WAVEPRIM_DEVICE void plan_next_launch(const grid_state& grid, storage& shared) {
    const auto count = static_cast<unsigned>(segments.count(0));
    const unsigned thread = platform::thread_rank();
    std::uint64_t too_long = 0;
    constexpr unsigned per_round = 8;
    WAVEPRIM_NO_UNROLL
    for (unsigned first = thread; first < count; first += per_round * shape::threads) {
      // No branch comes between these loads, so they travel together.
      WAVEPRIM_UNROLL
      for (unsigned i = 0; i < per_round; ++i) {
        too_long |= length_of(min_of(first + i * shape::threads, count - 1)) > plan.longest ? 1 : 0;
      }
    }
    const length_scan scan{shared.lengths};
    scan.inclusive(too_long, bit_or{}, total_to(&too_long));

    if (planner.clears_words) {
      // An idle launch reads only the request.
      const std::size_t words = min_of(grid.words.size, too_long != 0 ? SIZE_MAX : ticket_words);
      for (std::size_t i = thread; i < words; i += shape::threads) {
        grid.words.data[i] = 0;
      }
    }
    if (too_long == 0) {
      return;
    }
    std::uint64_t before = 0;
    WAVEPRIM_NO_UNROLL
    for (unsigned index = thread; index - thread < count; index += shape::threads) {
      const std::uint64_t sum =
          scan.inclusive(index < count ? length_of(index) : 0, before, plus{}, total_to(&before));
      if (index < count) {
        planner.sums[index] = sum;
      }
    }
    platform::full_barrier();
    if (thread == 0) {
      next_launch_request{grid}.make();
    }
  }

  /// All threads call. Thread 0 gets the total of the first `holders` warps.
  WAVEPRIM_DEVICE void join_warps(storage& shared, optional_total<T>& total, unsigned holders) {
    if (warp::lane() == 0) {
      shared.totals.set(warps::slot(), total.value);
    }
    platform::block_barrier();
    if (platform::thread_rank() == 0) {
      total = detail::reduce_warp_totals<warps>(shared.totals,
                                                static_cast<int>(holders * warp::width), op)
                  .all;
    }
    platform::block_barrier();
  }
};

}  // namespace waveprim::detail
