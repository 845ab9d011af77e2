// The tiles and grids of the load-balanced kernels.
//
// None of these numbers has been timed on a GPU. They come from the simulator's predicted times
// and counts, and the compilers' use of registers, in benchmark/cases/segmented.cpp, batched.cpp
// and join.cpp.
#pragma once

#include "waveprim/engine/grid/tile_status.hpp"
#include "waveprim/engine/scan/tuning.hpp"

namespace waveprim::detail {

/// For reductions and scans. Every item passes through LDS: 80 bytes a thread leave room for the
/// subsegments' tables within 32 KB. Larger items take fewer threads.
template <class T, class... Options>
using segment_shape = typename chosen_shape<(sizeof(T) <= 80 ? 256 : (sizeof(T) <= 320 ? 64 : 32)),
                                            items_in(80, sizeof(T), 48), Options...>::type;

/// For copies and searches, in which each of a thread's items has addresses of its own in
/// registers. Loading the four needles of a search as one vector would touch 12% more cache lines.
template <class... Options>
using per_item_shape = typename chosen_shape<256, 4, Options...>::type;

/// For `for_each_in_segments`, whose function is inlined for each item.
template <class... Options>
using visit_shape = typename chosen_shape<256, 8, Options...>::type;

/// For the scan that turns lengths into offsets. A length comes from up to three words, so only a
/// few fit in registers.
using length_scan_shape = subtiled<tile_shape<scan_threads, 6>>;

/// A segment's end counts for at least this many steps, where an item is one. So a tile has at most
/// a quarter as many subsegments as items, which bounds their tables in LDS. In a batched copy an
/// item is a whole vector, beside which an end weighs less.
inline constexpr unsigned min_end_steps = 4;
inline constexpr unsigned copy_end_steps = 2;

/// In a reduction or scan, an end weighs about as much as the bytes that are moved for it. That
/// doubles for each of the `tables` that hold an address for every subsegment: one for listed
/// segments, and one for `output_offsets`.
template <class T>
constexpr unsigned end_steps(int tables) {
  return max_of<unsigned>(16 / sizeof(T), min_end_steps) << tables;
}

/// Where subsegments have this many items on average, warps reduce them straight from memory. With
/// 4-byte items, that is two vectors for each of 64 lanes.
inline constexpr unsigned long_subsegment = 512;

/// The steps of such a long tile: up to 8 tiles, whose positions must still fit in 16 bits.
WAVEPRIM_HOST_DEVICE constexpr unsigned long_tile_steps_for(unsigned tile_steps) {
  return tile_steps * clamp(60'000 / tile_steps, 1U, 8U);
}

/// Whether blocks should take twice their `share` of long segments. Among few ends, a block finds
/// its own tiles cheaply. It stops at 32 KB, and leaves at least 400 blocks, since the largest GPUs
/// have about 300 CUs.
constexpr bool doubles_share(std::size_t share, std::size_t items, std::size_t item_bytes,
                             std::size_t segments) {
  return segments <= items / 64 && share * item_bytes < 32 * 1024 && 2 * share <= items / 400;
}

/// The blocks that a grid is planned for. They are kept few, so that one block can reduce all their
/// partials, but not so few that each has many ends to search among. Overlapping segments may be
/// far longer than their input, so even a short input gets enough blocks to fill a GPU.
inline constexpr unsigned min_planned_blocks = 1024;
WAVEPRIM_HOST_DEVICE constexpr std::uint64_t max_planned_blocks(std::uint64_t segments) {
  return 8192 + segments / 256;
}

/// Up to this many segments, a warp finds its block's split in a round or two of loads, which costs
/// less than a launch that finds them all.
inline constexpr std::size_t max_self_splitting_segments = 2 * common_width;

/// So many blocks all run at once, so among any number of segments their searches take less time
/// than a launch. A launch that is mostly idle is worth sparing for more.
constexpr std::size_t max_self_splitting_blocks(works when) {
  return when == works::on_request ? 1024 : 128;
}

/// Where the host does not know how many items the segments have, it plans for this many, whose
/// grid fills any GPU.
inline constexpr std::size_t guessed_extent = std::size_t{1} << 21;

/// The partition kernel only waits for loads, so small blocks spread it over the most CUs.
using path_partition_shape = tile_shape<64, 1>;

using whole_segments_shape = tile_shape<256, 1>;

/// Whether a reduction first tries whole_segments.hpp, and how.
struct whole_segments_plan {
  bool is_tried;
  bool takes_blocks;         // Each segment has a block, and not a warp.
  unsigned longest_by_warp;  // All of a block's warps share a longer segment.
  unsigned longest;

  /// Up to this many listed segments, one block reads their bounds sooner than a scan is launched.
  static constexpr unsigned planned_segments = 4096;

  /// A warp is worth a segment from 1 KB on, or a shorter one while all warps run at once.
  static constexpr whole_segments_plan of(std::size_t items, std::size_t item_bytes,
                                          std::size_t segments) {
    const std::size_t mean = items / max_of<std::size_t>(segments, 1);
    const unsigned longest = longest_of(items, item_bytes);
    const bool is_spread = mean * item_bytes >= 1024 || segments <= resident_warps;
    return {segments > 0 && is_spread && mean <= longest / 4, mean * item_bytes > warp_bytes,
            static_cast<unsigned>(warp_bytes / item_bytes), longest};
  }

  /// The same where the host does not know how many items there are.
  static constexpr whole_segments_plan guessed(std::size_t item_bytes, std::size_t segments) {
    return {segments > 0 && segments <= 4 * resident_warps, segments <= resident_warps / 8,
            static_cast<unsigned>(warp_bytes / item_bytes), longest_of(0, item_bytes)};
  }

  /// The host does not know AMD's wave size, and plans for the fewest warps that a block may have.
  constexpr std::size_t blocks(std::size_t segments) const {
    constexpr int widest = platform::amd_or_nvidia(max_wave_size, common_width);
    return takes_blocks ? segments
                        : divide_up<std::size_t>(segments, whole_segments_shape::threads / widest);
  }

 private:
  static constexpr std::size_t resident_warps = 16384;
  static constexpr std::size_t warp_bytes = 8192;

  /// A block takes up to 256 KB, which is about 10 us of loads, or more where the whole input takes
  /// longer. A longer segment always gives the balanced kernel several blocks.
  static constexpr unsigned longest_of(std::size_t items, std::size_t item_bytes) {
    return static_cast<unsigned>(
        max_of(clamp<std::size_t>(items / 2048, 16384, 1U << 30), (256 << 10) / item_bytes));
  }
};

/// A block of whole_segment_scan.hpp is small, so that ten fit the LDS of a compute unit.
template <class T>
using whole_scan_shape = tile_shape<128, items_in(48, sizeof(T), 24)>;

/// Whether a scan first tries whole_segment_scan.hpp, and for segments of what length.
struct whole_scan_plan {
  bool is_tried;
  unsigned longest;

  /// A block is worth a segment from 2 KB on, or a shorter one while all blocks run at once. It
  /// takes up to 64 KB, for which it needs about as long as the balanced kernel does for any
  /// input, or more where the whole input takes longer. That is always several of that kernel's
  /// tiles.
  static constexpr whole_scan_plan of(std::size_t items, std::size_t item_bytes,
                                      std::size_t segments) {
    const std::size_t mean = items / max_of<std::size_t>(segments, 1);
    const std::size_t longest = clamp<std::size_t>(items / 2048, (64 << 10) / item_bytes, 1U << 30);
    const bool is_spread = mean * item_bytes >= 2048 || segments <= 2048;
    return {segments > 0 && is_spread && mean <= longest / 2, static_cast<unsigned>(longest)};
  }
};

}  // namespace waveprim::detail
