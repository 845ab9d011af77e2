// Finds the lowest place that passes a test, in one launch that stops early.
//
// Blocks take portions in rising order from a queue, which closes when one of them has a match: all
// earlier portions are taken by then. The last block to leave picks the lowest of their matches.
#pragma once

#include "waveprim/engine/elementwise.hpp"
#include "waveprim/engine/signals.hpp"

namespace waveprim::detail {

/// The base of a test that `suspects` only what matches. It sees the item at each place, and if it
/// `looks_ahead` also the next, or the last again.
///
/// A test that `needs_proof` differs in three ways. One thread `share`s what it needs through LDS,
/// and all `fetch` that. A whole warp asks whether it `proves` its lanes' suspects. And it passes
/// at 0 if it `is_empty`.
template <bool LooksAhead>
struct plain_test {
  static constexpr bool looks_ahead = LooksAhead;
  static constexpr bool needs_proof = false;
  struct storage {};

  WAVEPRIM_DEVICE std::size_t places(std::size_t length) const {
    return LooksAhead && length > 0 ? length - 1 : length;
  }
};

template <class Shape, class Input, class Test, class IndexOutput>
struct first_match_kernel {
  using shape = Shape;
  using iterator = iterator_t<Input>;
  using tile = elementwise_tile<Shape, iterator, discard_iterator>;
  using rows = typename tile::rows;
  using warp = typename rows::warps::warp;
  using slots = signal_slots<std::uint64_t, 40>;
  static constexpr unsigned most_blocks = 1024;

  struct storage {
    typename tile::storage staging;
    typename Test::storage test;
    std::uint64_t lowest;
    unsigned number;
    ticket drawn;
  };

  Input input;
  Test test;
  IndexOutput index;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const iterator items = input.begin();
    const std::size_t length = detail::uniform(input.length());
    const tiling places = Shape::cut(test.places(length));
    const bool leads = platform::thread_rank() == 0;
    const bool is_alone = grid.blocks == 1;
    const work_queue queue{grid};
    if (leads) {
      shared.lowest = length;
      if constexpr (Test::needs_proof) {
        shared.lowest = test.is_empty() ? 0 : length;
        test.share(shared.test);
      }
    }
    do {
      if (leads) {
        shared.number = shared.lowest < length ? work_queue::closed : (is_alone ? 0 : queue.take());
      }
      platform::block_barrier();
      const auto part = portion<Shape>::at(detail::uniform(shared.number), places);
      if (part.count <= 0) {
        break;
      }
      if constexpr (Test::needs_proof) {
        test.fetch(shared.test);
      }
      if (part.is_tile) {
        try_tile(shared, items, length, part.start);
      } else {
        try_rest(shared, items, length, part);
      }
      platform::block_barrier();
    } while (!is_alone);

    if (!is_alone) {
      if (leads) {
        queue.leave();
        if (grid.may_alias) {
          platform::release_loads();  // The index may overwrite the length that this block read.
        }
        const ticket drawn = shared.drawn = draw_ticket(grid);
        slots{grid, grid.blocks, drawn.epoch}.publish(blockIdx.x, signal_status::inclusive,
                                                      shared.lowest);
      }
      platform::block_barrier();
      if (detail::uniform(shared.drawn.number) != grid.blocks - 1) {
        return;
      }
      gather_matches(grid, shared, length);
    }
    if (leads) {
      detail::write(index, 0, std::size_t{shared.lowest});
    }
  }

 private:
  WAVEPRIM_DEVICE void try_tile(storage& shared, iterator items,
                                [[maybe_unused]] std::size_t length, std::int64_t start) {
    auto loaded = tile::load(shared.staging, items + start);
    auto beyond = zeroed<item_t<iterator>>();
    if constexpr (Test::looks_ahead) {
      const std::size_t end = start + rows::warp_offset() + rows::count * rows::stride;
      beyond = detail::read(items, lesser(end, length - 1));
    }
    WAVEPRIM_UNROLL
    for (int first = 0; first < Shape::items; first += 32) {
      unsigned suspects = 0;
      WAVEPRIM_UNROLL
      for (int bit = lesser(Shape::items - first, 32) - 1; bit >= 0; --bit) {
        const int row = (first + bit) / rows::length;
        const int i = (first + bit) % rows::length;
        if (rows::length > 4 && i == rows::length - 1) {
          loaded.repack(row);
        }
        bool is_suspect;
        if constexpr (Test::looks_ahead) {
          is_suspect = test.suspects(loaded.at(row, i),
                                     tile::template neighbour<true>(loaded, row, i, beyond));
        } else {
          is_suspect = test.suspects(loaded.at(row, i));
        }
        // Hidden, or the compiler would keep a constant for each bit in a register.
        suspects = platform::opaque(2 * suspects + (is_suspect ? 1 : 0));
      }
      settle(shared, items, suspects, [&](unsigned bit) {
        return start + (rows::offset() + (first + bit) / rows::length * rows::stride +
                        (first + bit) % rows::length);
      });
    }
  }

  WAVEPRIM_DEVICE void try_rest(storage& shared, iterator items,
                                [[maybe_unused]] std::size_t length, const portion<Shape>& part) {
    const std::int64_t place = part.my_index();
    bool is_suspect = false;
    if (part.has_me()) {
      if constexpr (Test::looks_ahead) {
        is_suspect = test.suspects(detail::read(items, place),
                                   detail::read(items, lesser<std::size_t>(place + 1, length - 1)));
      } else {
        is_suspect = test.suspects(detail::read(items, place));
      }
    }
    settle(shared, items, is_suspect ? 1 : 0, [&](unsigned /*bit*/) { return place; });
  }

  /// Notes the first match among the caller's suspects. The whole warp calls.
  template <class Place>
  WAVEPRIM_DEVICE void settle(storage& shared, [[maybe_unused]] iterator items, unsigned suspects,
                              Place place_of) {
    if constexpr (Test::needs_proof) {
      while (warp{}.ballot(suspects != 0) != 0) {
        const std::int64_t place = place_of(platform::lowest_bit(suspects | 1U << 31));
        const bool matches = test.proves(warp{}, items, place, suspects != 0);
        if (matches) {
          platform::lower_shared(&shared.lowest, place);
        }
        suspects = matches ? 0 : suspects & (suspects - 1);
      }
    } else if (suspects != 0) {
      platform::lower_shared(&shared.lowest, place_of(platform::lowest_bit(suspects)));
    }
  }

  /// Every block has drawn its ticket, so its match is published or about to be.
  WAVEPRIM_DEVICE static void gather_matches(const grid_state& grid, storage& shared,
                                             std::size_t none) {
    const slots matches{grid, grid.blocks, shared.drawn.epoch};
    matches.template sweep<Shape::threads>(grid);
    WAVEPRIM_NO_UNROLL
    for (unsigned block = platform::thread_rank(); block < grid.blocks; block += Shape::threads) {
      auto seen = matches.peek(block);
      while (seen.status == signal_status::empty) {
        platform::back_off();
        seen = matches.peek(block);
      }
      if (seen.payload.value() < none) {
        platform::lower_shared(&shared.lowest, seen.payload.value());
      }
    }
    platform::block_barrier();
  }
};

/// Twice the loads of a transform, since nothing is stored and each tile costs an atomic.
template <class Iterator, class... Options>
using first_match_shape =
    typename chosen_shape<elementwise_threads,
                          2 * elementwise_items<Iterator, discard_iterator>(32), Options...>::type;

/// Writes the lowest place that passes, or else the length. The caller has declared the inputs.
template <class Input, class IndexOutput, class Test, class... Options>
WAVEPRIM_LOCAL status launch_first_match(call& algorithm, const Input& input, IndexOutput index,
                                         [[maybe_unused]] Test test, Options... options) {
  accepts<tuning_kind>::check(options...);
  require_items<range_item_t<Input>>();
  algorithm.integer_result("index", index, input.size());
  using shape = first_match_shape<iterator_t<Input>, Options...>;
  using kernel = first_match_kernel<shape, Input, Test, IndexOutput>;
  return algorithm.run([&](workspace& work) {
    if constexpr (runnable<kernel>::value) {
      const std::size_t blocks =
          lesser<std::size_t>(portion<shape>::most(work, input.size()), kernel::most_blocks);
      detail::launch(work, kernel{input, test, index}, blocks, kernel::slots::words_for(blocks));
    } else {
      runnable<kernel>::refuse(work);
    }
  });
}

}  // namespace waveprim::detail
