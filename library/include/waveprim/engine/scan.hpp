// The kernel that scans a whole sequence in one pass.
#pragma once

#include "waveprim/block/load.hpp"
#include "waveprim/block/scan.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/engine/accumulator.hpp"
#include "waveprim/engine/look_back.hpp"

namespace waveprim::detail {

inline constexpr int scan_threads = 256;

template <class T, class... Options>
using scan_shape = typename chosen_shape<scan_threads, staged_items(sizeof(T)), Options...>::type;

template <class Shape, class T, bool Inclusive, bool Reproducible, class Input, class Output,
          class Initial, class Operator, class TotalOutput>
struct scan_kernel {
  using shape = Shape;
  using chain = tile_chain<Shape, T, Reproducible>;
  using slots = typename chain::slots;

  struct storage {
    transfer_storage<T, Shape::threads, Shape::items> image;
    scan_storage<T, Shape::threads> scan;
    typename chain::storage ticket;
  };

  Input input;
  Output output;
  Initial initial;
  Operator op;
  TotalOutput total_output;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const auto items = input.begin();
    const chain tiles = chain::join(grid, shared.ticket, Shape::cut(grid, input));
    const auto start = [&] { return detail::load_initial<T>(initial, op); };
    const auto finish = [&](const T& total) { detail::write(total_output, 0, total); };
    auto link = [&](const T& total) {
      const running<T> before = tiles.link(total, op, start, finish);
      if constexpr (std::is_same_v<Initial, no_initial> && !has_identity<Operator, T>) {
        return before;
      } else {
        return before.value;
      }
    };

    tiles.run(
        [&](int count) {
          scan_one_tile(shared, items + tiles.start(), output.begin() + tiles.start(), count, link);
        },
        finish,
        [&] {
          if constexpr (std::is_same_v<Initial, no_initial>) {
            detail::write_identity<T>(total_output, op);
          } else {
            finish(start().value);
          }
        });
  }

 private:
  template <class Link>
  WAVEPRIM_DEVICE void scan_one_tile(storage& shared, iterator_t<Input> source,
                                     iterator_t<Output> target, int present, Link& link) {
    constexpr unsigned room = tile_image<T, Shape::items>::bytes_per_thread;
    dense_tile<T, Shape::items> tile;
    const auto load = [&](auto count) {
      detail::load_blocked<Shape::threads, room>(shared.image.bytes, source, tile, count);
      detail::pad_with_identity(tile, count, op);
    };
    const auto scan = [&](auto count) {
      detail::scan_tile<Inclusive, Reproducible>(shared.scan, tile, tile, count,
                                                 waveprim::running_prefix(link), op);
    };
    const auto store = [&](auto count) {
      detail::store_blocked<Shape::threads, room>(shared.image.bytes, target, tile, count);
    };

    if constexpr (has_identity<Operator, T>) {
      // Padded with the identity, a short tile needs no scan of its own.
      Shape::with_count(present, load);
      scan(whole_tile{});
      Shape::with_count(present, store);
    } else {
      Shape::with_count(present, [&](auto count) {
        load(count);
        scan(count);
        store(count);
      });
    }
  }
};

}  // namespace waveprim::detail
