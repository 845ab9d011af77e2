// Shares segments of any lengths among blocks: a long one is cut into pieces of a power of two.
//
// The piece grows with the sum of the segments' lengths, so the number of pieces, and with it the
// scratch, has a bound that the host knows even if segments overlap.
#pragma once

#include "waveprim/engine/kernel.hpp"
#include "waveprim/warp/reduce.hpp"
#include "waveprim/warp/vote.hpp"

namespace waveprim::detail {

/// Stands for the segments of a call that has none.
struct one_segment {
  WAVEPRIM_HOST_DEVICE static std::size_t size(std::size_t /*items*/) { return 1; }
  WAVEPRIM_DEVICE static std::size_t count(std::size_t /*items*/) { return 1; }
  WAVEPRIM_DEVICE static segment at(std::int64_t /*index*/, std::uint64_t items) {
    return {0, items};
  }
};

/// A block's task: piece `index` of the `count` that a segment has. Only pieces of a segment that
/// has several are numbered across segments, as are those segments.
struct piece {
  std::uint64_t segment;
  unsigned index;
  unsigned count;
  unsigned first;  // The number of the segment's first piece.
  unsigned split;  // The number of the segment.
};

/// Cleared, and then counted up by the kernels that list segments and pieces.
struct piece_census {
  std::uint64_t listed;
  std::uint64_t listed_items;
  unsigned pieces;
  unsigned splits;
};

/// What a launch works on: one in 2^`step_shift` of each split segment's pieces, from its first on,
/// and perhaps the segments that are one piece.
struct piece_tasks {
  int step_shift;
  bool with_wholes;

  WAVEPRIM_HOST_DEVICE static constexpr piece_tasks all() { return {0, true}; }
  WAVEPRIM_HOST_DEVICE static constexpr piece_tasks split_pieces() { return {0, false}; }
  WAVEPRIM_HOST_DEVICE static constexpr piece_tasks first_pieces() { return {31, false}; }
};

struct piece_plan {
  int least_shift;
  unsigned spread;  // How many pieces of the full size there may be.
  unsigned most_pieces;
  unsigned most_splits;

  // Where the host knows the lengths, the plan is even: every segment has `pieces_each`.
  bool is_even;
  std::uint64_t segments;
  unsigned pieces_each;
  int even_shift;

  // Otherwise a kernel lists the segments that need a block: at most `segments`.
  piece_census* census;
  std::uint64_t* list;
  piece* table;

  WAVEPRIM_HOST_DEVICE int shift_for(std::uint64_t items) const {
    int shift = least_shift;
    while (items > 0 && (items - 1) >> shift >= spread) {
      ++shift;
    }
    return shift;
  }

  /// A piece has 2 to this many items.
  WAVEPRIM_DEVICE int shift(const piece_census& counts) const {
    return is_even ? even_shift : shift_for(counts.listed_items);
  }

  /// All threads call, once. Most blocks have no task, so one read serves them all.
  WAVEPRIM_DEVICE piece_census read_census() const {
    __shared__ piece_census shared;
    if (is_even) {
      return {};
    }
    if (platform::thread_rank() == 0) {
      shared = *census;
      shared.listed = lesser(shared.listed, segments);
    }
    platform::block_barrier();
    return detail::uniform(shared);
  }

  /// Whole waves call. Lanes with `is_listed` hand their segment to the blocks.
  WAVEPRIM_DEVICE void add(bool is_listed, std::uint64_t index, std::uint64_t length) const {
    const lane_mask adding = warp_ballot(is_listed);
    if (adding.any()) {
      const std::uint64_t items = warp_reduce(is_listed ? length : 0, plus{});
      std::uint64_t first = 0;
      if (lane_id() == 0) {
        platform::fetch_add_relaxed(&census->listed_items, items);
        first = platform::fetch_add_relaxed(&census->listed, adding.count());
      }
      // Only offsets that decrease could overfill the list.
      const std::uint64_t place = warp_broadcast(first, 0) + adding.rank();
      if (is_listed && place < segments) {
        list[place] = index;
      }
    }
  }

  /// Calls `work(piece, part, shift)` for this block's share of the tasks. `part` is what
  /// `problem.at` says of the piece's segment.
  template <class Problem, class Work>
  WAVEPRIM_DEVICE void for_my_pieces(const grid_state& grid, const Problem& problem,
                                     piece_tasks which, Work work) const {
    const piece_census counts = read_census();
    const int bits = shift(counts);
    const unsigned each = tasks_each(which);
    const unsigned pieces =
        !is_even ? counts.pieces : (pieces_each > 1 ? static_cast<unsigned>(segments) * each : 0);
    const std::uint64_t wholes = is_even ? (pieces > 0 ? 0 : segments) : counts.listed;
    const std::uint64_t tasks = pieces + (which.with_wholes ? wholes : 0);
    for (std::uint64_t task = platform::block_rank(); task < tasks; task += grid.blocks) {
      piece mine{task - pieces, 0, 1, 0, 0};
      if (task < pieces && is_even) {
        const unsigned split = static_cast<unsigned>(task) / each;
        mine = {split, (static_cast<unsigned>(task) - split * each) << which.step_shift,
                pieces_each, split * pieces_each, split};
      } else if (task < pieces) {
        mine = table[task];
      } else if (!is_even) {
        mine.segment = list[mine.segment];
      }
      mine = uniform(mine);
      if (mine.index % (1U << which.step_shift) != 0) {
        continue;
      }
      const auto part = uniform(problem.at(mine.segment));
      if (mine.count > 1 || part.length <= std::uint64_t{1} << bits) {
        work(mine, part, bits);
        platform::block_barrier();
      }
    }
  }

  bool may_split() const { return is_even ? pieces_each > 1 : spread > 1; }

  std::size_t blocks(piece_tasks which) const {
    // Blocks take several tasks in turn, so that an empty list costs little.
    return is_even ? lesser<std::size_t>(segments * tasks_each(which), 1 << 24)
                   : lesser<std::size_t>(most_pieces + (which.with_wholes ? segments : 0),
                                         current_limits.filling_blocks);
  }

  WAVEPRIM_HOST_DEVICE unsigned tasks_each(piece_tasks which) const {
    return ((pieces_each - 1) >> which.step_shift) + 1;
  }
};

/// A plan for `segments` segments of `length` items each, in a sequence of `capacity`.
inline piece_plan even_pieces(std::size_t capacity, std::size_t item_bytes, std::size_t segments,
                              std::size_t length) {
  constexpr std::size_t most_spread = 2048;
  piece_plan plan{};
  // A piece has 32 KB of items at least, and more items than a block ever keeps.
  plan.least_shift = 11;
  while (item_bytes << plan.least_shift < 0x8000) {
    ++plan.least_shift;
  }
  plan.spread =
      clamp<std::size_t>(divide_up(capacity, std::size_t{1} << plan.least_shift), 1, most_spread);
  plan.most_splits = plan.spread > 1 ? lesser<std::size_t>(plan.spread, segments) : 0;
  // Each split segment adds at most one short piece; the last of equal ones may be mostly empty.
  plan.most_pieces = plan.most_splits > 1 ? 2 * plan.spread + 2 : plan.most_splits * plan.spread;
  plan.is_even = true;
  plan.segments = segments;
  plan.even_shift = plan.shift_for(capacity);
  plan.pieces_each = greater_of<std::size_t>(
      divide_up(lesser(length, capacity), std::size_t{1} << plan.even_shift), 1);
  return plan;
}

/// Makes it a plan for at most `most_listed` segments, which a kernel is then to `add`.
inline void prepare_list(workspace& work, piece_plan& plan, std::size_t most_listed) {
  plan.is_even = false;
  plan.segments = most_listed;
  plan.census = work.take<piece_census>(1);
  plan.list = work.take<std::uint64_t>(most_listed);
  plan.table = work.take<piece>(plan.most_pieces);
  work.clear(plan.census, 1);
}

/// Fills the table, a wave to each listed segment that is longer than a piece.
template <class Problem>
struct split_kernel {
  using shape = tile_shape<256, 1>;
  struct storage {};

  Problem problem;
  piece_plan plan;

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& /*shared*/) const {
    const std::uint64_t place =
        std::uint64_t{platform::block_rank()} * shape::threads + platform::thread_rank();
    const piece_census counts = plan.read_census();
    piece mine{};
    if (place < counts.listed) {
      mine.segment = plan.list[place];
      mine.count =
          static_cast<unsigned>((problem.at(mine.segment).length - 1) >> plan.shift(counts)) + 1;
    }
    if (mine.count > 1) {
      mine.first = platform::fetch_add_relaxed(&plan.census->pieces, mine.count);
      mine.split = platform::fetch_add_relaxed(&plan.census->splits, 1);
    }
    for (std::uint64_t left = warp_ballot(mine.count > 1).bits(); left != 0; left &= left - 1) {
      piece shared = warp_broadcast(mine, platform::lowest_bit(left));
      for (shared.index = lane_id(); shared.index < shared.count; shared.index += wave_size()) {
        plan.table[shared.first + shared.index] = shared;
      }
    }
  }
};

/// A segment, and how many of its items are to be selected.
struct selection {
  std::uint64_t begin;
  std::uint64_t length;
  std::uint64_t wanted;
};

/// The tile of the kernels that select: 16 codes of one word, and fewer where LDS would run out.
template <class Key, class Code, class... Options>
struct selection_shape {
  static constexpr std::size_t bytes = greater_of(sizeof(Key), sizeof(Code));
  static constexpr int items = items_in(bytes == 4 ? 64 : 48, bytes, 16);
  using type = typename chosen_shape<256, items, Options...>::type;
};

/// The items of a piece, counted from the start of their segment of `length` items.
WAVEPRIM_DEVICE segment items_of_piece(unsigned index, int shift, std::uint64_t length) {
  const std::uint64_t first = lesser(std::uint64_t{index} << shift, length);
  return {first, lesser(length - first, std::uint64_t{1} << shift)};
}

}  // namespace waveprim::detail
