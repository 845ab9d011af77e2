// The one pass behind selections, partitions and the calls on runs.
//
// A tile marks some of its items (selectors.hpp), ranks them (marks.hpp), learns by look-back how
// many came before it, and writes its share of each output (columns.hpp). A job says what is marked
// and what is written.
#pragma once

#include "waveprim/engine/columns.hpp"
#include "waveprim/engine/look_back.hpp"
#include "waveprim/engine/marks.hpp"
#include "waveprim/engine/selectors.hpp"
#include "waveprim/platform/tuning.hpp"

namespace waveprim::detail {

inline constexpr int compaction_threads = 256;

/// Fills LDS with the widest column, within 128 bytes of registers and 48 items per thread.
template <class Iterator>
constexpr int compaction_items(unsigned staged_bytes, std::size_t most_bytes) {
  constexpr unsigned loaded = fetch_traits<Iterator>::bytes;
  constexpr int neighbours = fetch_traits<Iterator>::neighbours;
  const unsigned staged = greater_of(staged_bytes, 1U);
  const int fitting = items_in(most_bytes, staged, staged_items(staged));
  const int items = lesser(fitting, items_in(128, greater_of(loaded, 1U), 48));
  return neighbours == 1 ? lesser(items, 16)
                         : (items < neighbours ? items : items / neighbours * neighbours);
}

template <class Iterator, unsigned StagedBytes,
          std::size_t MostBytes = platform::most_compacted_bytes, class... Options>
using compaction_shape =
    typename chosen_shape<compaction_threads, compaction_items<Iterator>(StagedBytes, MostBytes),
                          Options...>::type;

/// The `count` items from `items[start]` on, of `length` in all. Each warp holds consecutive items
/// as rows of neighbours, so the input needs no trip through LDS.
template <class Shape, class Iterator, class Count>
struct compaction_tile {
  using shape = Shape;
  using layout = warp_rows<Shape, Iterator>;
  using rows = typename layout::items;
  using marks = row_marks<layout, item_flags<Shape::items, Count>>;

  Iterator items;
  std::int64_t start;
  Count count;
  std::int64_t length;
  bool may_alias;

  /// `room` has `ItemBytes` for each item of the tile.
  template <unsigned ItemBytes>
  WAVEPRIM_DEVICE rows load(unsigned char* room) const {
    return layout::load(items + start, count,
                        warp_staging<ItemBytes>{room + layout::warp_offset() * ItemBytes});
  }

  template <class Marks, class Selector>
  WAVEPRIM_DEVICE void mark(Marks& chosen, const rows& loaded, Selector& selector) const {
    selector.template apply<layout>(
        [&](int row, int i) { return loaded.at(row, i); }, items, start, count,
        [&](int row, int i, bool is_marked) { chosen.mark(row, i, is_marked); });
  }

  /// Follows the marking, so that narrow items do not stay unpacked until they are written.
  WAVEPRIM_DEVICE static void repack(rows& loaded) {
    WAVEPRIM_UNROLL
    for (int row = 0; layout::length > 4 && row < layout::count; ++row) {
      loaded.repack(row);
    }
  }

  /// A job that may work in place calls this, passes a barrier and gives `may_alias` to its link:
  /// once this tile's count is out, later tiles may overwrite its input.
  WAVEPRIM_DEVICE void release_input() const {
    if (may_alias) {
      platform::finish_loads();
    }
  }
};

template <class Shape, unsigned ItemBytes, unsigned Pieces = 1, class Total = unsigned>
struct ranking_storage {
  packed_storage<Shape, ItemBytes, Pieces> packed;
  warp_totals<Total, Shape::threads> totals;
};

/// The base of a job whose tiles pass on one count.
struct counting_job {
  using tally = std::uint64_t;
  static constexpr bool is_reproducible = false;
  static constexpr bool pads_short_tile = false;

  WAVEPRIM_DEVICE static plus adder() { return {}; }
};

struct two_counts {
  std::uint64_t first;
  std::uint64_t second;
};

template <>
inline constexpr int leading_counts<two_counts> = 2;

/// The base of a job whose tiles pass on a count, and a second number that `Operator` combines.
template <class Operator>
struct double_counting_job {
  using tally = two_counts;
  static constexpr bool is_reproducible = false;
  static constexpr bool pads_short_tile = false;

  struct add {
    WAVEPRIM_DEVICE tally operator()(const tally& a, const tally& b) const {
      return {a.first + b.first, Operator{}(a.second, b.second)};
    }
  };
  WAVEPRIM_DEVICE static add adder() { return {}; }
};

/// A job has a `tally`, which its `adder()` combines, and a `storage<Shape>`. All threads call
/// `compact(tile, storage, link)`, and in it `link(tile's tally)`, which passes a barrier and gives
/// the tally of all earlier tiles. One thread of the grid calls `finish(tally, length)`. The tally
/// of no items is all zeros. Unless the job `pads_short_tile`, a whole one gets code of its own.
template <class Shape, class Input, class Job>
struct compaction_kernel {
  using shape = Shape;
  using tally = typename Job::tally;
  using chain =
      tile_chain<Shape, tally, Job::is_reproducible, is_integer<tally> ? 40 : 8 * sizeof(tally)>;
  using slots = typename chain::slots;
  static_assert(max_length >> 40 == 0);

  // Larger items or tallies need registers that the tile's size does not tell.
  static constexpr bool is_light = sizeof(range_item_t<Input>) <= 16 && sizeof(tally) <= 16;
  static constexpr unsigned item_bytes = fetch_traits<iterator_t<Input>>::bytes;
  static constexpr int resident_blocks =
      is_light ? platform::resident_compactions(Shape::threads, Shape::items, item_bytes) : 0;

  struct storage {
    typename Job::template storage<Shape> job;
    shared_array<tally, 1> before;
    typename chain::storage ticket;
  };

  Input input;
  Job job;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const auto items = input.begin();
    const tiling cut = Shape::cut(grid, input);
    const std::int64_t length = std::int64_t{cut.whole_tiles} * Shape::size + cut.rest;
    const chain tiles = chain::join(grid, shared.ticket, cut);
    const auto finish = [&](const tally& all) { job.finish(all, length); };
    const tile_link link{*this, shared, tiles, length};
    const auto compact = [&](auto count) {
      const compaction_tile<Shape, iterator_t<Input>, decltype(count)> tile{
          items, tiles.start(), count, length, grid.may_alias != 0};
      job.compact(tile, shared.job, link);
    };
    tiles.run(
        [&](int present) {
          if constexpr (Job::pads_short_tile) {
            compact(present);
          } else {
            Shape::with_count(present, compact);
          }
        },
        finish, [&] { finish(zeroed<tally>()); });
  }

 private:
  struct tile_link {
    compaction_kernel& kernel;
    storage& shared;
    const chain& tiles;
    std::int64_t length;

    WAVEPRIM_DEVICE tally operator()(const tally& own, bool hand_over = false) const {
      if (block_warps<Shape::threads, platform::wave_lanes>::index() == 0) {
        look_back(own, hand_over);
      }
      platform::block_barrier();
      return answer();
    }

    /// The two halves of that. The first wave calls this one, and all may `answer` after a barrier.
    WAVEPRIM_DEVICE tally look_back(const tally& own, bool hand_over = false) const {
      auto&& add = kernel.job.adder();
      const auto none = [&] { return detail::empty_fold<tally>(add); };
      const auto finish = [&](const tally& all) { kernel.job.finish(all, length); };
      const tally before = tiles.link(own, add, none, finish, hand_over).value;
      if (platform::thread_rank() == 0) {
        shared.before.set(0, before);
      }
      return platform::copy_of(before);
    }
    WAVEPRIM_DEVICE tally answer() const { return detail::uniform(shared.before.get(0)); }
  };
};

/// Runs a job that needs `Job::item_bytes` of LDS for each item.
template <std::size_t MostBytes = platform::most_compacted_bytes, class Input, class Job,
          class... Options>
WAVEPRIM_LOCAL status launch_compaction(call& algorithm, const Input& input, const Job& job,
                                        Options... /*options*/) {
  using shape = compaction_shape<iterator_t<Input>, Job::item_bytes, MostBytes, Options...>;
  return detail::launch(algorithm, compaction_kernel<shape, Input, Job>{input, job});
}

}  // namespace waveprim::detail
