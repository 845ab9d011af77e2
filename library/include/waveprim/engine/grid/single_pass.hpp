// The kernel of the scans and compactions: each block reduces its tile, looks back, and writes.
//
// A block pays for one ticket and one look-back, and holds its items for as long as those take. So
// a long input needs large tiles, larger than LDS can hold for several blocks. A short one needs
// small tiles, to spread over the GPU. A tile is therefore one or more subtiles, by the input's
// length. They pass through LDS one by one, and wait in registers, which have eight times the room
// on a CDNA compute unit.
//
//   subtile 0   load, reduce --.                        .-- write
//   subtile 1   load, reduce --+-- scan the warps'      +-- write
//   subtile 2   load, reduce --'   totals; look back ---'-- write
//
//   struct Job {
//     using aggregate = ...;  // What some consecutive items amount to.
//     Operator adder();       // Combines two aggregates.
//     optional_total<aggregate> start();  // What comes before the first item.
//     static constexpr tree grouping;
//     static constexpr int aggregate_bits;     // As for `tile_states`.
//     static constexpr bool overwrites_input;  // A later tile may write where this one has read.
//     static constexpr bool is_heavy;          // It needs many registers beside its items.
//     template <class Shape> struct storage;
//     template <class Subtile> struct held;    // What a thread keeps of a subtile.
//
//     // All threads call. One lane of each warp that has items calls `put(its warp's aggregate)`.
//     void reduce(const subtile& part, storage& shared, held_copy<held>& kept, Put put);
//     void write(const subtile& part, storage& shared, held& kept, const subtile_prefixes& before);
//
//     // One thread of the grid calls one of these.
//     void finish(const aggregate& all, std::int64_t length);
//     void finish_empty();
//   };
#pragma once

#include "waveprim/engine/grid/look_back.hpp"
#include "waveprim/engine/grid/tuning.hpp"

namespace waveprim::detail {

/// Room for a `T` that may have no default constructor and no assignment, as a view's function.
template <class T>
union held_copy {
  T value;

  WAVEPRIM_DEVICE held_copy() {}
  WAVEPRIM_DEVICE ~held_copy() {}

  /// Copied as a whole, its padding would stay in private memory.
  WAVEPRIM_DEVICE void set(const T& from) {
    constexpr std::size_t unit = min_of<std::size_t>(alignof(T), sizeof(unsigned));
    WAVEPRIM_UNROLL
    for (std::size_t i = 0; i < sizeof(T); i += unit) {
      __builtin_memcpy(reinterpret_cast<unsigned char*>(&value) + i,
                       reinterpret_cast<const unsigned char*>(&from) + i, unit);
    }
  }
};

/// The `count` items from `items[start]` on, of `length` in all. Each warp holds consecutive ones.
template <class Shape, class Warps, class Iterator, class Count = int>
struct subtile {
  using shape = Shape;
  using warps = Warps;
  using iterator = Iterator;

  Iterator items;
  std::int64_t start;
  Count count;
  std::int64_t length;

  /// Calls `work` with this subtile, whose count is `full_tile` if it can be.
  template <class Work>
  WAVEPRIM_DEVICE void with_count(Work work) const {
    Shape::with_count(count, [&](auto present) {
      work(subtile<Shape, Warps, Iterator, decltype(present)>{items, start, present, length});
    });
  }
};

/// The aggregates of all items before some points of a subtile. Where there are none, and no
/// `start`, the aggregate is unspecified.
template <class Aggregate, class Warps, class Prefixes>
struct subtile_prefixes {
  const Prefixes& prefixes;
  unsigned first;

  WAVEPRIM_DEVICE Aggregate start() const { return detail::uniform(prefixes.get(first)); }
  WAVEPRIM_DEVICE Aggregate my_warp() const { return prefixes.get(first + Warps::slot()); }
  WAVEPRIM_DEVICE Aggregate end() const {
    return detail::uniform(prefixes.get(first + Warps::count));
  }
};

template <class Shape, class Input, class Job>
struct single_pass_kernel {
  using shape = Shape;
  using aggregate = typename Job::aggregate;
  using look_back_type = tile_look_back<Shape, aggregate, Job::grouping, Job::aggregate_bits>;
  using states = typename look_back_type::states;
  static constexpr int max_subtiles = Shape::max_subtiles;
  static constexpr int resident_blocks = min_of(Shape::resident_blocks, Job::is_heavy ? 2 : 3);

  struct storage {
    typename Job::template storage<Shape> job;
    // Entry w + 1 first has the aggregate of warp w of the tile, and then its inclusive prefix.
    shared_array<aggregate, max_subtiles * divide_up(Shape::threads, common_width) + 1> prefixes;
    typename look_back_type::storage ticket;
  };

  Input input;
  Job job;
  unsigned few_tiles =
      min_of(current_limits.few_tiles, Job::grouping == tree::fixed ? few_reproducible_tiles : ~0U);

  struct tile_plan {
    unsigned subtiles;  // In each tile but the last.
    unsigned tiles;
  };

  /// Tiles grow only as far as it takes to keep them few. That follows the length and not the
  /// capacity, so that equal sequences get equal trees.
  WAVEPRIM_HOST_DEVICE tile_plan plan_for(unsigned subtiles) const {
    tile_plan plan{1, subtiles};
    WAVEPRIM_UNROLL
    for (unsigned each = 2; each <= max_subtiles; ++each) {
      if (subtiles > (each - 1) * few_tiles) {
        plan = {each, divide_up(subtiles, each)};
      }
    }
    return plan;
  }

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const auto items = input.begin();
    const tiling subtiles = Shape::tiling_of(grid, input);
    const std::int64_t length = std::int64_t{subtiles.full_tiles} * Shape::size + subtiles.rest;
    const tile_plan plan = plan_for(subtiles.tiles);
    const look_back_type look_back = look_back_type::join(grid, shared.ticket, plan.tiles);
    if (look_back.tile() >= plan.tiles) {
      look_back.finish_past_end([&](const aggregate& all) { job.finish(all, length); },
                                [&] { job.finish_empty(); });
      return;
    }
    const unsigned first = look_back.tile() * plan.subtiles;
    const unsigned last = max_subtiles == 1 ? 0 : min_of(plan.subtiles, subtiles.tiles - first) - 1;
    const auto subtile_at = [&](unsigned index) -> part_type {
      return {items, std::int64_t{first + index} * Shape::size,
              first + index < subtiles.full_tiles ? static_cast<int>(Shape::size) : subtiles.rest,
              length};
    };

    // The loops are not unrolled, so that a job's code exists once. Registers cannot be indexed, so
    // they form a stack, whose top the job works on.
    held_copy<held> stack[max_subtiles];
    WAVEPRIM_NO_UNROLL
    for (unsigned index = 0;; ++index) {
      job.reduce(subtile_at(index), shared.job, stack[0], [&](const aggregate& total) {
        shared.prefixes.set(index * warps::count + warps::slot() + 1, total);
      });
      if (index == last) {
        break;
      }
      WAVEPRIM_UNROLL
      for (int i = max_subtiles - 1; i > 0; --i) {
        stack[i].set(stack[i - 1].value);
      }
    }

    const bool hands_over = Job::overwrites_input && grid.may_alias != 0;
    if (hands_over) {
      platform::finish_loads();
    }
    platform::block_barrier();
    if (platform::thread_rank() < wave::width) {
      const unsigned in_last = divide_up<unsigned>(subtile_at(last).count, warp_items);
      find_prefixes(shared, look_back, last * warps::count + in_last, length, hands_over);
    }

    WAVEPRIM_NO_UNROLL
    for (unsigned index = last + 1; index-- > 0;) {
      platform::block_barrier();
      job.write(subtile_at(index), shared.job, stack[0].value,
                subtile_prefixes<aggregate, warps, decltype(shared.prefixes)>{
                    shared.prefixes, index * warps::count});
      WAVEPRIM_UNROLL
      for (int i = 1; i < max_subtiles; ++i) {
        stack[i - 1].set(stack[i].value);
      }
    }
  }

 private:
  using warps =
      std::conditional_t<Job::grouping == tree::fixed, block_warps<Shape::threads, common_width>,
                         typename Shape::warps>;
  using wave = typename look_back_type::warp;
  using part_type = subtile<Shape, warps, iterator_t<Input>>;
  using held = typename Job::template held<part_type>;
  static constexpr unsigned warp_items = warps::warp::width * Shape::items;

  /// The first wave scans the aggregates of the `count` warps that have items, one to a lane.
  WAVEPRIM_DEVICE void find_prefixes(storage& shared, const look_back_type& look_back,
                                     unsigned count, std::int64_t length, bool hands_over) {
    constexpr int most = max_subtiles * warps::count;
    static_assert(most <= common_width);
    auto&& add = job.adder();
    const unsigned lane = wave::lane();
    auto own = zeroed<aggregate>();
    if (const wave holders{count}; holders.has_me()) {
      own = detail::scan_lanes<lane_scan::whole, most>(holders, shared.prefixes.get(lane + 1), add);
    }
    const aggregate total = detail::from_one_lane(wave{}, own, count - 1);
    const optional_total<aggregate> before = look_back.prefix(
        total, add, [&] { return job.start(); },
        [&](const aggregate& all) { job.finish(all, length); }, hands_over);
    if (lane == 0) {
      shared.prefixes.set(0, before.value);
    }
    if (lane < most) {
      shared.prefixes.set(lane + 1, before.before(detail::choose(lane < count, own, total), add));
    }
  }
};

/// Launches `job` on `input`, in tiles of `Shape::max_subtiles` or fewer.
template <class Shape, class Input, class Job>
WAVEPRIM_LOCAL void launch_single_pass(workspace& work, [[maybe_unused]] const Input& input,
                                       [[maybe_unused]] const Job& job) {
  using kernel_type = single_pass_kernel<Shape, Input, Job>;
  if constexpr (runnable<kernel_type>::value) {
    const kernel_type kernel{input, job};
    const tiling capacity = tiling_of_capacity<Shape>(work, input.size());
    const unsigned tiles = kernel.plan_for(capacity.tiles).tiles;
    // A shorter input may have more tiles. The scratch must serve it, and so must the grid if only
    // the device knows the length.
    const unsigned most = max_of(tiles, min_of(capacity.tiles, kernel.few_tiles));
    detail::launch(work, kernel, has_device_length<Input> ? most : tiles,
                   kernel_type::states::words_for(most), capacity);
  } else {
    runnable<kernel_type>::refuse(work);
  }
}

/// The same for a call that is that one launch.
template <class Shape, class Input, class Job>
WAVEPRIM_LOCAL status launch_single_pass(call& algorithm, const Input& input, const Job& job) {
  return algorithm.run(
      [&](workspace& work) { detail::launch_single_pass<Shape>(work, input, job); });
}

}  // namespace waveprim::detail
