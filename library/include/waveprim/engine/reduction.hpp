// Reduces a sequence in one launch. Each block folds a run of tiles and publishes its total; the
// last block to finish folds those in order, so the result does not depend on the schedule.
#pragma once

#include "waveprim/block/load.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/engine/accumulator.hpp"
#include "waveprim/engine/kernel.hpp"
#include "waveprim/engine/rows.hpp"
#include "waveprim/engine/signals.hpp"

namespace waveprim::detail {

inline constexpr int reduction_threads = 256;

/// Enough to fill the largest GPU, and few enough for one block to read their totals at once.
/// Like the ordered tile, it is part of the reproducible tree, so no GPU may differ in it.
inline constexpr unsigned most_reduction_blocks = 2048;

/// In any order, a thread keeps 128 bytes of loads in flight. In order, a tile passes through LDS.
template <class Iterator, class T, bool Ordered>
constexpr int reduction_items() {
  using fetch = fetch_traits<Iterator>;
  if (Ordered) {
    return items_in(80, sizeof(T), 48);
  }
  if (fetch::bytes == 0) {
    return items_in(128, sizeof(T), 32);
  }
  return items_in(128, fetch::bytes * fetch::neighbours, 8) * static_cast<int>(fetch::neighbours);
}

/// Whether `Operator::in_order` is cheaper for a right operand that is known to come later.
template <class Operator>
inline constexpr bool has_in_order_form = false;

/// `finish(total, input)` gets a `running<T>`, absent if there were no items, in one thread.
template <class Shape, class T, bool Ordered, bool Reproducible, class Input, class Operator,
          class Finish>
struct reduction_kernel {
  using shape = Shape;
  using slots = signal_slots<T>;
  static constexpr int threads = Shape::threads;

  struct storage {
    transfer_storage<T, threads, (Ordered ? Shape::items : 1)> image;
    warp_totals<T, threads> totals;
    ticket drawn;
  };

  Input input;
  Operator op;
  Finish finish;

  std::size_t blocks() const {
    return lesser<std::size_t>(Shape::tiles_in(input.size()), most_reduction_blocks);
  }
  static constexpr std::size_t signal_words(std::size_t blocks) { return slots::words_for(blocks); }

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    // Shares follow the length, not the capacity, so that equal sequences get equal trees.
    const std::size_t length = input.length();
    const auto items = input.begin();
    const std::size_t share =
        divide_up<std::size_t>(length, std::size_t{Shape::size} * most_reduction_blocks) *
        Shape::size;
    const std::size_t start = blockIdx.x * share;
    const bool has_items = start < length;

    running<T> total{zeroed<T>(), false};
    if (has_items) {
      const std::size_t count = lesser(share, length - start);
      total = {fold_share(shared, items + static_cast<std::int64_t>(start), count), true};
    } else {
      // The result may overwrite the word that other threads are still reading the length from.
      platform::block_barrier();
    }

    if (grid.blocks > 1) {
      if (platform::thread_rank() == 0) {
        shared.drawn = draw_ticket(grid);
        if (has_items) {
          slots{grid, blocks_with_items(length, share), shared.drawn.epoch}.publish(
              blockIdx.x, signal_status::inclusive, total.value);
        }
      }
      platform::block_barrier();
      if (uniform(shared.drawn.number) != grid.blocks - 1) {
        return;
      }
      total = fold_blocks(grid, shared, blocks_with_items(length, share));
    }
    if (platform::thread_rank() == 0) {
      finish(total, items);
    }
  }

 private:
  WAVEPRIM_DEVICE static unsigned blocks_with_items(std::size_t length, std::size_t share) {
    const auto tiles = static_cast<unsigned>(Shape::tiles_in(length));
    const auto tiles_each = static_cast<unsigned>(share / Shape::size);
    return tiles_each <= 1 ? tiles : divide_up(tiles, tiles_each);
  }

  template <class Iterator>
  WAVEPRIM_DEVICE T fold_share(storage& shared, Iterator items, std::size_t count) {
    running<T> total = empty_fold<T>(op);
    auto whole_tiles = static_cast<unsigned>(count / Shape::size);
    const int rest = static_cast<int>(count % Shape::size);
    [[maybe_unused]] const bool all_threads_hold_items = whole_tiles > 0;
    WAVEPRIM_NO_UNROLL
    for (; whole_tiles > 0; --whole_tiles) {
      fold_tile(shared, total, items, whole_tile{});
      items = items + Shape::size;
    }
    if (rest > 0) {
      fold_tile(shared, total, items, rest);
    }
    if constexpr (Ordered) {
      return total.value;
    } else if constexpr (has_identity<Operator, T>) {
      return reduce_threads<threads, false>(shared.totals, total.value, whole_tile{}, op).value;
    } else {
      constexpr int length = row_length<Iterator, Shape::items>;
      const int holders = all_threads_hold_items ? threads : threads_holding<length>(rest);
      return reduce_threads<threads, false>(shared.totals, total.value, holders, op).value;
    }
  }

  /// In order, `total` is the block's; otherwise it is this thread's alone.
  template <class Iterator, class Count>
  WAVEPRIM_DEVICE void fold_tile([[maybe_unused]] storage& shared, running<T>& total,
                                 Iterator items, Count count) {
    if constexpr (Ordered) {
      blocked<T, Shape::items> tile;
      load_blocked<threads, tile_image<T, Shape::items>::bytes_per_thread>(shared.image.bytes,
                                                                           items, tile, count);
      total.append(reduce_tile<threads, Reproducible>(shared.totals, tile, count, op).value, op);
      platform::block_barrier();
    } else {
      constexpr int length = row_length<Iterator, Shape::items>;
      constexpr unsigned stride = threads * length;
      const unsigned offset = platform::thread_rank() * length;
      const auto mine = after(offset, count);
      const item_rows<Iterator, Shape::items / length, length, stride> rows{items + offset, mine};
      WAVEPRIM_UNROLL
      for (int i = 0; i < Shape::items; ++i) {
        if (is_within(i / length * stride + i % length, mine)) {
          append_later(total, convert<T>(rows.at(i / length, i % length)));
        }
      }
    }
  }

  WAVEPRIM_DEVICE void append_later(running<T>& total, const T& item) {
    if constexpr (has_in_order_form<Operator>) {
      typename Operator::in_order cheaper;
      total.append(item, cheaper);
    } else {
      total.append(item, op);
    }
  }

  /// Every block has drawn its ticket, so its total is published or about to be.
  WAVEPRIM_DEVICE running<T> fold_blocks(const grid_state& grid, storage& shared, unsigned count) {
    constexpr int batch = items_in(32, sizeof(words_of<T>), 8);
    const slots totals{grid, count, shared.drawn.epoch};
    totals.template sweep<threads>(grid);
    running<T> total{zeroed<T>(), false};
    WAVEPRIM_NO_UNROLL
    for (unsigned first = 0; first < count; first += threads * batch) {
      blocked<T, batch> tile;
      for (;; platform::back_off()) {
        bool ready = true;
        WAVEPRIM_UNROLL
        for (int i = 0; i < batch; ++i) {
          // Repeating the last slot, unlike a branch, lets the loads go out together.
          const auto seen =
              totals.peek(lesser(first + platform::thread_rank() * batch + i, count - 1));
          tile[i] = seen.value;
          ready &= seen.status != signal_status::empty;
        }
        if (ready) {
          break;
        }
      }
      const int left = static_cast<int>(count - first);
      total.append(reduce_tile<threads, Reproducible>(shared.totals, tile, left, op).value, op);
      platform::block_barrier();
    }
    return total;
  }
};

/// Reduces `input`, whose items convert to `T`. The caller has declared the arguments.
template <class T, class Input, class Operator, class Finish, class... Options>
WAVEPRIM_LOCAL status launch_reduction(call& algorithm, const Input& input, Operator op,
                                       Finish finish, Options... /*options*/) {
  require_items<T>();
  constexpr bool reproducible = needs_fixed_tree<T, Operator, Options...>();
  constexpr bool ordered = reproducible || !is_commutative<Operator, T>;
  using shape = typename chosen_shape<reduction_threads,
                                      reduction_items<iterator_t<Input>, T, ordered>(),
                                      Options...>::type;
  return launch(algorithm, reduction_kernel<shape, T, ordered, reproducible, Input, Operator, Finish>{
                               input, op, finish});
}

}  // namespace waveprim::detail
