// A whole tile of work in which output i comes from input i. A thread loads all its items before it
// stores any, so the output may be the input.
#pragma once

#include "waveprim/engine/portions.hpp"
#include "waveprim/engine/row_writer.hpp"
#include "waveprim/warp/shuffle.hpp"

namespace waveprim::detail {

inline constexpr int elementwise_threads = 256;

/// Four accesses to the widest array, unless the inputs together would pass 128 bytes.
template <class Input, class Output>
constexpr int elementwise_items(int most) {
  const std::size_t widest =
      greater_of(array_traits<Input>::widest_item, array_traits<Output>::widest_item);
  const std::size_t bytes = greater_of<std::size_t>(2 * widest, fetch_traits<Input>::bytes);
  int items = bytes == 0 ? lesser(most, 8) : most;
  while (items > 1 && items * bytes > 128) {
    items /= 2;
  }
  return items;
}

template <class Input, class Output, int MostItems, class... Options>
using elementwise_shape =
    typename chosen_shape<elementwise_threads, elementwise_items<Input, Output>(MostItems),
                          Options...>::type;

/// `Input` and `Output` are iterators. A row is as long as the widest array allows.
template <class Shape, class Input, class Output, unsigned MostNeighbours = wide_bytes>
struct elementwise_tile {
  using rows = warp_rows<Shape, Input, typename Shape::warps,
                         widest_unit(fetch_traits<Input>::neighbours |
                                     array_traits<Output>::neighbours | MostNeighbours)>;
  using writer = row_writer<Output, rows::count, rows::length, rows::stride>;

  /// The largest item whose rows are too short for a wide access, and whose tile fits 16 KB of LDS.
  static constexpr unsigned staged_bytes = [] {
    const unsigned sizes = array_traits<Input>::packed_sizes | array_traits<Output>::packed_sizes;
    unsigned size = wide_bytes / rows::length / 2;
    while (size > 0 && ((sizes & size) == 0 || size * Shape::size > 16 * 1024)) {
      size /= 2;
    }
    return size;
  }();

  using storage = shared_array<unsigned char, greater_of(staged_bytes* Shape::size, 1U)>;

  WAVEPRIM_DEVICE static warp_staging<staged_bytes> staging(storage& shared) {
    return {shared.bytes + rows::warp_offset() * staged_bytes};
  }

  WAVEPRIM_DEVICE static typename rows::items load(storage& shared, Input tile) {
    return rows::load(tile, whole_tile{}, staging(shared));
  }

  /// Calls `visit(row, i)` for each of the caller's items, in order.
  template <class Visit>
  WAVEPRIM_DEVICE static void for_each(Visit visit) {
    WAVEPRIM_UNROLL
    for (int item = 0; item < Shape::items; ++item) {
      visit(item / rows::length, item % rows::length);
    }
  }

  /// `set(results, row, i)` gives the writer each of the caller's results.
  template <class Set>
  WAVEPRIM_DEVICE static void store(storage& shared, Output tile, Set set) {
    writer results{tile + rows::warp_offset() + rows::lane_offset()};
    for_each([&](int row, int i) { set(results, row, i); });
    results.store(staging(shared));
  }

  /// The item after that one if `Ahead`, or else before it. `beyond` is the one that borders on the
  /// warp's items. The whole warp calls.
  template <bool Ahead>
  WAVEPRIM_DEVICE static item_t<Input> neighbour(const typename rows::items& items, int row, int i,
                                                 const item_t<Input>& beyond) {
    constexpr int step = Ahead ? 1 : -1;
    if (i != (Ahead ? rows::length - 1 : 0)) {
      return items.at(row, i + step);
    }
    // The lanes pass items round in a ring, and the one that closes it passes the next row's.
    const typename rows::warps::warp warp{};
    const int passed = rows::length - 1 - i;
    const bool is_outermost = row == (Ahead ? rows::count - 1 : 0);
    const item_t<Input> from_next_row = is_outermost ? beyond : items.at(row + step, passed);
    const bool closes = warp.lane() == (Ahead ? 0 : rows::width - 1);
    return detail::from_lane(warp, detail::choose(closes, from_next_row, items.at(row, passed)),
                             (warp.lane() + (rows::width + step)) % rows::width);
  }
};

}  // namespace waveprim::detail
