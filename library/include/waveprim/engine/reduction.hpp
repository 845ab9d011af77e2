// Reduces a sequence in one launch. Each block folds a run of tiles and publishes its total; the
// last block to finish folds those in order, so the result does not depend on the schedule.
#pragma once

#include "waveprim/block/load.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/engine/fold_rows.hpp"
#include "waveprim/engine/kernel.hpp"
#include "waveprim/engine/published.hpp"

namespace waveprim::detail {

inline constexpr int reduction_threads = 256;

/// Enough to fill the largest GPU, and few enough for one block to read their totals at once.
/// Like the ordered tile, it is part of the reproducible tree, so no GPU may differ in it.
inline constexpr unsigned most_reduction_blocks = 2048;

/// What sets the rows of an unordered tile. A reproducible tree depends on the accumulator alone.
template <class Iterator, class T, bool Reproducible>
using reduction_fetch = fetch_traits<std::conditional_t<Reproducible, const T*, Iterator>>;

/// In any order, a thread keeps 160 bytes of loads in flight. In order, a tile passes through LDS.
template <class Iterator, class T, bool Ordered, bool Reproducible>
constexpr int reduction_items() {
  using fetch = reduction_fetch<Iterator, T, Reproducible>;
  if (Ordered) {
    return staged_items(sizeof(T));
  }
  if (fetch::bytes == 0) {
    return items_in(128, sizeof(T), 32);
  }
  return items_in(160, fetch::bytes * fetch::neighbours, 10) * static_cast<int>(fetch::neighbours);
}

/// `finish(total, input)` gets a `running<T>`, absent if there were no items, in one thread.
template <class Shape, class T, bool Ordered, bool Reproducible, class Input, class Operator,
          class Finish>
struct reduction_kernel {
  using shape = Shape;
  using slots = signal_slots<T>;
  using rows = warp_rows<Shape, iterator_t<Input>,
                         std::conditional_t<Reproducible, block_warps<Shape::threads, common_width>,
                                            typename Shape::warps>,
                         reduction_fetch<iterator_t<Input>, T, Reproducible>::neighbours>;
  static constexpr int threads = Shape::threads;

  struct storage {
    transfer_storage<T, threads, (Ordered ? Shape::items : 1)> image;
    warp_totals<T, threads> totals;
    ticket drawn;
  };

  Input input;
  Operator op;
  Finish finish;

  static constexpr unsigned most_blocks = most_reduction_blocks;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const auto items = input.begin();
    // Shares follow the length, not the capacity, so that equal sequences get equal trees.
    const tiling cut = Shape::cut(grid, input);
    const unsigned share = divide_up(cut.tiles, most_blocks);
    const unsigned first = blockIdx.x * share;
    const unsigned end = lesser(first + share, cut.whole_tiles);

    running<T> total = detail::empty_fold<T>(op);
    WAVEPRIM_NO_UNROLL
    for (unsigned tile = first; tile < end; ++tile) {
      fold_tile(shared, total, items + std::int64_t{tile} * Shape::size, whole_tile{});
    }
    const int rest = cut.whole_tiles - first < share ? cut.rest : 0;
    if (rest > 0) {
      fold_tile(shared, total, items + std::int64_t{cut.whole_tiles} * Shape::size, rest);
    }

    // One barrier shares both the ticket and the warps' totals.
    const bool leads = platform::thread_rank() == 0;
    if (leads) {
      shared.drawn = draw_ticket(grid);
    }
    const int holding = first < end ? threads : rows::threads_holding(rest);
    if constexpr (!Ordered) {
      with_holders(holding, [&](auto count) {
        detail::reduce_each_warp<warps>(shared.totals, total.value, count, op);
      });
    }
    platform::block_barrier();
    const bool is_last = detail::uniform(shared.drawn.number) == grid.blocks - 1;
    if (!is_last && !leads) {
      return;
    }
    if constexpr (!Ordered) {
      with_holders(holding, [&](auto count) {
        total = detail::fold_warps<warps>(shared.totals, count, op, 0).all;
      });
    }

    if (grid.blocks > 1) {
      const unsigned holders = share <= 1 ? cut.tiles : divide_up(cut.tiles, share);
      const slots totals{grid, holders, shared.drawn.epoch};
      if (leads && first < cut.tiles) {
        totals.publish(blockIdx.x, signal_status::inclusive, total.value);
      }
      if (!is_last) {
        return;
      }
      totals.template sweep<threads>(grid);
      // Every block has drawn its ticket, so its total is published or about to be.
      total = detail::fold_published<threads, Reproducible>(shared.totals, totals, 0, holders, op);
    }
    if (leads) {
      finish(running<T>{total.value, cut.tiles > 0}, items);
    }
  }

 private:
  using warps = warps_for<threads, Reproducible>;

  /// Calls `work` with how many threads' totals count, when the first `holders` have items.
  template <class Work>
  WAVEPRIM_DEVICE static void with_holders([[maybe_unused]] int holders, Work work) {
    if constexpr (!has_identity<Operator, T>) {
      if (holders < threads) {
        work(holders);
        return;
      }
    }
    work(whole_tile{});
  }

  template <class Iterator, class Count>
  WAVEPRIM_DEVICE void fold_whole_rows(running<T>& total, Iterator items, Count count) {
    auto loaded = rows::load(items, count, warp_staging<0>{});
    detail::fold_rows<rows::count, rows::length, rows::stride>(total, loaded,
                                                               after(rows::offset(), count), op);
  }

  /// In order, `total` is the block's; otherwise it is this thread's alone.
  template <class Iterator, class Count>
  WAVEPRIM_DEVICE void fold_tile([[maybe_unused]] storage& shared, running<T>& total,
                                 Iterator items, Count count) {
    if constexpr (Ordered) {
      dense_tile<T, Shape::items> tile;
      detail::load_blocked<threads, tile_image<T, Shape::items>::bytes_per_thread>(
          shared.image.bytes, items, tile, count);
      total.append(detail::reduce_tile<threads, Reproducible>(shared.totals, tile, count, op).value,
                   op);
      platform::block_barrier();
    } else {
      if constexpr (platform::wide_access_needs_alignment && !Reproducible && rows::length > 1 &&
                    std::is_same_v<Count, whole_tile>) {
        if (!detail::has_aligned_rows<rows::length>(items)) {
          running<T> fold = detail::empty_fold<T>(op);
          detail::copy_narrow<threads, Shape::items>(
              platform::thread_rank(), count,
              [&](unsigned place) { return detail::read(items, place); },
              [&](unsigned, const auto& item) { fold.append(detail::convert<T>(item), op); });
          total.append(fold.value, op);
          return;
        }
      }
      if constexpr (std::is_same_v<Count, whole_tile>) {
        fold_whole_rows(total, items, count);
      } else {
        // One thread has the row that is cut short, which spares the others a guard at each item.
        const whole_rows whole{count / rows::length * rows::length};
        fold_whole_rows(total, items, whole);
        if (rows::holds(whole)) {
          WAVEPRIM_NO_UNROLL
          for (int place = whole; place < count; ++place) {
            total.append(detail::convert<T>(detail::read(items, place)), op);
          }
        }
      }
    }
  }
};

template <class Iterator, class T, class Operator, class... Options>
using reduction_shape =
    typename chosen_shape<reduction_threads,
                          reduction_items<Iterator, T, !is_commutative<Operator, T>,
                                          needs_fixed_tree<T, Operator, Options...>()>(),
                          Options...>::type;

/// Reduces `input`, whose items convert to `T`. The caller has declared the arguments.
template <class T, class Input, class Operator, class Finish, class... Options>
WAVEPRIM_LOCAL status launch_reduction(call& algorithm, const Input& input, Operator op,
                                       Finish finish, Options... /*options*/) {
  constexpr bool reproducible = needs_fixed_tree<T, Operator, Options...>();
  constexpr bool ordered = !is_commutative<Operator, T>;
  using shape = reduction_shape<iterator_t<Input>, T, Operator, Options...>;
  return detail::launch(algorithm,
                        reduction_kernel<shape, T, ordered, reproducible, Input, Operator, Finish>{
                            input, op, finish});
}

}  // namespace waveprim::detail
