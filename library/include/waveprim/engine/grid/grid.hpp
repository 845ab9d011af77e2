// The form that every kernel takes, and its launch. This folder is no algorithm, but holds what all
// families are built on:
//
//   tile_status.hpp  tickets, and the words through which blocks publish values
//   look_back.hpp    decoupled look-back
//   single_pass.hpp  the kernel around it that scans and compactions share
//   partials.hpp     the reduction of values that other blocks have published
//   block_range.hpp  a range of items for each block, where blocks need nothing from each other
//   tuning.hpp       the helpers with which each family's tuning.hpp chooses its tile
//
// A wave is the hardware's 32 or 64 lanes. A warp is a logical one, of a wave's lanes or fewer.
//
// A kernel is an object, whose members are its arguments. `run_kernel` is the only `__global__`
// function of the engines:
//
//   struct Kernel {
//     using shape = tile_shape<Threads, Items>;
//     struct storage { ... };                       // The block's LDS.
//     void run(const grid_state& grid, storage& shared);
//
//     // These are optional.
//     Input input;                                  // For `launch_tiles`: a block for each tile.
//     using states = tile_states<T>;                // Each block gets a state to publish.
//     static constexpr int resident_blocks;         // How many must find registers on an SM.
//     static constexpr bool indexes_itself = true;  // See that trait below.
//   };
#pragma once

#include "waveprim/block/warps.hpp"
#include "waveprim/platform/memory.hpp"
#include "waveprim/runtime/call.hpp"

namespace waveprim::detail {

/// A block's threads, and the items that each holds. Together they hold a tile.
template <int Threads, int Items>
struct tile_shape {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr unsigned size = static_cast<unsigned>(Threads) * static_cast<unsigned>(Items);

  /// The block's warps are whole waves, unless its threads are no multiple of the wave size.
  using warps = block_warps<Threads, (Threads % platform::wave_lanes == 0 ? platform::wave_lanes
                                                                          : common_width)>;

  // Dividing by the size in two steps avoids a 64-bit division, which takes a hundred instructions.
  static constexpr unsigned even_factor = size & (~size + 1);
  static constexpr std::size_t max_items = std::size_t{even_factor} << 31;

  WAVEPRIM_HOST_DEVICE static constexpr tiling tiling_of(std::size_t length) {
    const unsigned whole = static_cast<unsigned>(length / even_factor) / (size / even_factor);
    const unsigned rest = static_cast<unsigned>(length) - whole * size;
    return {whole + (rest > 0 ? 1 : 0), whole, static_cast<int>(rest)};
  }

  /// The tiles that `input` really has. All threads call, after `input.begin()` and before their
  /// block draws a ticket: whoever draws the last may overwrite the word that holds the length.
  template <class Input>
  WAVEPRIM_DEVICE static tiling tiling_of(const grid_state& grid,
                                          [[maybe_unused]] const Input& input) {
    if constexpr (has_device_length<Input>) {
      const tiling actual = tiling_of(input.length());
      if (grid.may_alias) {
        platform::finish_loads();
      }
      platform::block_barrier();
      if (grid.may_alias && grid.blocks > 1 && platform::thread_rank() == 0) {
        platform::release_loads();
      }
      return detail::uniform(actual);
    } else {
      return grid.capacity;
    }
  }

  /// Calls `work` with `full_tile` if it can, so that the common case has no guards.
  template <class Work>
  WAVEPRIM_DEVICE static void with_count(int count, Work work) {
    if (count == static_cast<int>(size)) {
      work(full_tile{});
    } else {
      work(count);
    }
  }
};

template <class... Items>
void require_items() {
  require_item_types<Items...>();
  static_assert(((sizeof(Items) <= max_item_bytes) && ...),
                "waveprim: an item may have at most max_item_bytes (1024) bytes; work on indices "
                "and use the permuted view instead");
}

/// The `storage` of a kernel that uses no LDS.
struct no_storage {};

/// Whether a GPU can run `Kernel`, which has a `shape` and a `storage`. If not, it must not be
/// instantiated, and `refuse` tells why.
template <class Kernel>
struct runnable {
  using shape = typename Kernel::shape;
  static constexpr int max_items = 256;
  static constexpr bool has_valid_shape =
      (shape::threads > 0) && (shape::threads <= platform::max_block_threads) &&
      (shape::threads % common_width == 0) && (shape::items > 0) && (shape::items <= max_items);

  static constexpr std::size_t shared_bytes() {
    if constexpr (has_valid_shape) {
      return sizeof(typename Kernel::storage);
    } else {
      return 0;
    }
  }

  static constexpr bool value =
      has_valid_shape && shared_bytes() <= platform::max_static_shared_bytes;

  static void refuse(workspace& work) {
    work.require(has_valid_shape, errc::configuration,
                 "tuning<%d, %d> needs threads in multiples of %d up to %d, and 1 to %d items",
                 shape::threads, shape::items, common_width, platform::max_block_threads,
                 max_items);
    work.require(false, errc::configuration,
                 "tuning<%d, %d> needs %zu bytes of LDS, but a block has %zu", shape::threads,
                 shape::items, shared_bytes(), platform::max_static_shared_bytes);
  }
};

/// A kernel whose `run` is const may set `indexes_itself`, if it loops over an array among its
/// members. A compiler might otherwise copy the whole kernel to private memory.
template <class Kernel, class = void>
struct indexes_itself : std::false_type {};
template <class Kernel>
struct indexes_itself<Kernel, std::enable_if_t<Kernel::indexes_itself>> : std::true_type {};

/// A kernel may set `resident_blocks`: how many should find registers on a multiprocessor at once.
template <class Kernel, class = void>
inline constexpr int resident_blocks = 0;
template <class Kernel>
inline constexpr int resident_blocks<Kernel, std::void_t<decltype(Kernel::resident_blocks)>> =
    Kernel::resident_blocks;

/// A kernel whose blocks publish values names its `states`, of which each block gets one.
template <class Kernel, class = void>
struct status_words_of {
  static constexpr std::size_t at(std::size_t /*blocks*/) { return 0; }
};
template <class Kernel>
struct status_words_of<Kernel, std::void_t<typename Kernel::states>> {
  static constexpr std::size_t at(std::size_t blocks) { return Kernel::states::words_for(blocks); }
};

/// Every kernel is an object whose `run` gets the block's LDS. Its members are the arguments.
template <class Kernel>
WAVEPRIM_KERNEL(Kernel::shape::threads, resident_blocks<Kernel>)
void run_kernel([[maybe_unused]] grid_state grid, [[maybe_unused]] Kernel kernel) {
#if WAVEPRIM_KERNEL_BODIES
  __shared__ typename Kernel::storage shared;
  platform::assume_block_is_1d<Kernel::shape::threads>();
  platform::follow_previous_grid(grid.has_next != 0);
  if constexpr (indexes_itself<Kernel>::value) {
    platform::second_argument<grid_state>(kernel).run(grid, shared);
  } else {
    kernel.run(grid, shared);
  }
#endif
}

/// Thread 0 calls `ask()`, and every thread gets the answer. A kernel does this before it sets
/// anything up, so that an idle launch ends at once.
template <class Question>
WAVEPRIM_DEVICE bool is_needed(bool& shared, Question ask) {
  if (platform::thread_rank() == 0) {
    shared = ask();
  }
  platform::block_barrier();
  return detail::uniform(shared);
}

/// Launches `kernel` on at least `blocks` blocks, and at least one. Each has its `block_rank()`.
template <class Kernel>
WAVEPRIM_LOCAL void launch(workspace& work, [[maybe_unused]] const Kernel& kernel,
                           [[maybe_unused]] std::size_t blocks,
                           [[maybe_unused]] std::size_t status_words = 0,
                           [[maybe_unused]] tiling capacity = {}) {
  if constexpr (runnable<Kernel>::value) {
    work.launch(run_kernel<Kernel>, kernel, capacity, blocks, Kernel::shape::threads, status_words);
  } else {
    runnable<Kernel>::refuse(work);
  }
}

/// The tiles that a sequence of this capacity has, unless they are too many.
template <class Shape>
tiling tiling_of_capacity(workspace& work, std::size_t capacity) {
  work.require(capacity <= Shape::max_items, errc::length,
               "the input has %zu items, but this tile allows %zu", capacity, Shape::max_items);
  return Shape::tiling_of(capacity);
}

/// Launches `kernel` with a block per tile of its `input`.
template <class Kernel>
WAVEPRIM_LOCAL void launch_tiles(workspace& work, [[maybe_unused]] const Kernel& kernel) {
  if constexpr (runnable<Kernel>::value) {
    const tiling capacity = tiling_of_capacity<typename Kernel::shape>(work, kernel.input.size());
    detail::launch(work, kernel, capacity.tiles, status_words_of<Kernel>::at(capacity.tiles),
                   capacity);
  } else {
    runnable<Kernel>::refuse(work);
  }
}

/// The same for a call that is that one launch.
template <class Kernel>
WAVEPRIM_LOCAL status launch(call& algorithm, const Kernel& kernel) {
  return algorithm.run([&](workspace& work) { detail::launch_tiles(work, kernel); });
}

}  // namespace waveprim::detail
