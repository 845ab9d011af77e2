// Reduces a sequence in one launch. Each block folds a run of tiles and publishes its total; the
// last block to finish folds those in order, so the result does not depend on the schedule.
#pragma once

#include "waveprim/block/load.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/engine/accumulator.hpp"
#include "waveprim/engine/kernel.hpp"
#include "waveprim/engine/published.hpp"
#include "waveprim/engine/rows.hpp"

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

/// `minimum` or `maximum` of several floats. Three integer extremes of their bits show any NaN and
/// order the zeros, in half the instructions that floats would take.
template <bool Greatest, int Count, class At>
WAVEPRIM_DEVICE float extreme_of_floats(At at) {
  int most_positive = lowest<int>();
  unsigned most_negative = 0;
  unsigned nearest_zero = highest<unsigned>();
  WAVEPRIM_UNROLL
  for (int i = 0; i < Count; ++i) {
    const auto bits = detail::copy_bits<unsigned>(at(i));
    most_positive = greater_of(most_positive, static_cast<int>(bits));
    most_negative = greater_of(most_negative, bits);
    nearest_zero = lesser(nearest_zero, bits);
  }
  if (most_positive > detail::copy_bits<int>(highest<float>()) ||
      most_negative > detail::copy_bits<unsigned>(lowest<float>())) {
    return quiet_nan<float>();
  }
  const unsigned farthest = Greatest ? static_cast<unsigned>(most_positive) : most_negative;
  const bool is_on_wanted_side = (static_cast<int>(farthest) >= 0) == Greatest;
  return detail::copy_bits<float>(is_on_wanted_side ? farthest : nearest_zero);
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
  static constexpr std::size_t signal_words(std::size_t blocks) { return slots::words_for(blocks); }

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
      shared.drawn = grid.blocks > 1 ? draw_ticket(grid) : ticket{0, 0};
    }
    total = fold_threads(shared, total, first < end ? threads : rows::threads_holding(rest));
    const bool is_last = detail::uniform(shared.drawn.number) == grid.blocks - 1;
    if (!is_last && !leads) {
      return;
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
  /// The block's total, when the first `holders` threads have items. Always passes a barrier.
  WAVEPRIM_DEVICE running<T> fold_threads(storage& shared, const running<T>& total,
                                          [[maybe_unused]] int holders) {
    if constexpr (Ordered) {
      platform::block_barrier();
      return total;
    } else if constexpr (has_identity<Operator, T>) {
      return detail::reduce_threads<threads, Reproducible>(shared.totals, total.value, whole_tile{},
                                                           op);
    } else {
      return detail::reduce_threads<threads, Reproducible>(shared.totals, total.value, holders, op);
    }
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
      [[maybe_unused]] const auto mine = after(rows::offset(), count);
      auto loaded = rows::load(items, count, warp_staging<0>{});
      const auto at = [&](int i) {
        return detail::convert<T>(loaded.at(i / rows::length, i % rows::length));
      };
      if constexpr (std::is_same_v<Count, whole_tile>) {
        // Apart from the total, so that no item needs to ask whether it is the first.
        append_later(total, fold_items(loaded, at));
      } else {
        WAVEPRIM_UNROLL
        for (int i = 0; i < Shape::items; ++i) {
          pace(loaded, total, i);
          if (is_within(i / rows::length * rows::stride + i % rows::length, mine)) {
            append_later(total, at(i));
          }
        }
      }
    }
  }

  template <class At>
  WAVEPRIM_DEVICE T fold_items([[maybe_unused]] typename rows::items& loaded, At at) {
    if constexpr (is_float_extreme<Operator, T>) {
      return detail::extreme_of_floats<std::is_same_v<Operator, maximum>, Shape::items>(at);
    } else {
      running<T> total{at(0), true};
      WAVEPRIM_UNROLL
      for (int i = 1; i < Shape::items; ++i) {
        pace(loaded, total, i);
        append_later(total, at(i));
      }
      return total.value;
    }
  }

  /// Comes before item `i`. The compiler would otherwise unpack or convert all items before adding
  /// any.
  WAVEPRIM_DEVICE static void pace(typename rows::items& loaded, running<T>& total, int i) {
    if ((rows::length > 4 || sizeof(T) > 8) && rows::length > 1 && i % rows::length == 0) {
      total.value = detail::opaque(total.value);
      loaded.repack(i / rows::length);
    }
  }

  WAVEPRIM_DEVICE void append_later(running<T>& total, const T& item) {
    auto&& cheaper = detail::in_order(op); total.append(item, cheaper);
  }
};

/// Reduces `input`, whose items convert to `T`. The caller has declared the arguments.
template <class T, class Input, class Operator, class Finish, class... Options>
WAVEPRIM_LOCAL status launch_reduction(call& algorithm, const Input& input, Operator op,
                                       Finish finish, Options... /*options*/) {
  constexpr bool reproducible = needs_fixed_tree<T, Operator, Options...>();
  constexpr bool ordered = !is_commutative<Operator, T>;
  using shape =
      typename chosen_shape<reduction_threads,
                            reduction_items<iterator_t<Input>, T, ordered, reproducible>(),
                            Options...>::type;
  return detail::launch(algorithm,
                        reduction_kernel<shape, T, ordered, reproducible, Input, Operator, Finish>{
                            input, op, finish});
}

}  // namespace waveprim::detail
