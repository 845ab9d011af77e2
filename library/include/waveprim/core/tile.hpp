// One thread's share of a tile. Which items those are is part of the type.
#pragma once

#include "waveprim/core/traits.hpp"

namespace waveprim {
namespace detail {

enum class layout { none, blocked, striped, warp_striped };

template <layout Layout, class T, int Items>
struct tile {
  static_assert(Items > 0, "waveprim: a tile needs at least one item per thread");

  // In a union, so that T needs no default constructor.
  union {
    T items[Items];
  };

  WAVEPRIM_HOST_DEVICE tile() {}
  WAVEPRIM_HOST_DEVICE T& operator[](int index) { return items[index]; }
  WAVEPRIM_HOST_DEVICE const T& operator[](int index) const { return items[index]; }
};

template <class Tile>
struct tile_traits {
  static constexpr layout arrangement = layout::none;
  static constexpr int items = 1;
  using item = Tile;
};

template <layout Layout, class T, int Items>
struct tile_traits<tile<Layout, T, Items>> {
  static constexpr layout arrangement = Layout;
  static constexpr int items = Items;
  using item = T;
};

template <class T, std::size_t Items>
struct tile_traits<T[Items]> : tile_traits<tile<layout::blocked, std::remove_cv_t<T>, Items>> {};

template <class Tile>
inline constexpr layout layout_of = tile_traits<Tile>::arrangement;
template <class Tile>
inline constexpr int items_of = tile_traits<Tile>::items;
template <class Tile>
using tile_item_t = typename tile_traits<Tile>::item;

template <class Tile>
inline constexpr bool is_tile = layout_of<Tile> != layout::none;
template <class Tile>
using if_tile = std::enable_if_t<is_tile<Tile>, int>;

template <class Tile, class T, int Items>
WAVEPRIM_HOST_DEVICE constexpr void require_tile() {
  static_assert(is_tile<Tile> && items_of<Tile> == Items && std::is_same_v<tile_item_t<Tile>, T>,
                "waveprim: pass an array or tile with this collective's item type and count");
}

template <class Tile>
WAVEPRIM_HOST_DEVICE constexpr void require_blocked() {
  static_assert(layout_of<Tile> == layout::blocked,
                "waveprim: this collective needs a blocked tile; block_exchange converts others");
}

}  // namespace detail

/// Thread t holds items t * Items and on, like a plain `T[Items]`.
template <class T, int Items>
using blocked = detail::tile<detail::layout::blocked, T, Items>;

/// Thread t holds items t, t + threads, t + 2 * threads and so on.
template <class T, int Items>
using striped = detail::tile<detail::layout::striped, T, Items>;

/// Each wave holds consecutive items, striped across its lanes.
template <class T, int Items>
using warp_striped = detail::tile<detail::layout::warp_striped, T, Items>;

}  // namespace waveprim
