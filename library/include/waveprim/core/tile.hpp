// One thread's share of a tile. Which items those are is part of the type.
#pragma once

#include "waveprim/core/convert.hpp"

namespace waveprim {
namespace detail {

enum class layout { none, blocked, striped, warp_striped };

template <class T, int Items,
          bool IsTrivial = std::is_trivially_default_constructible_v<T> && !holds_float8<T>,
          bool IsPlainData = is_plain_data<T>>
struct tile_items {
  T items[Items];
};

// In a union, so that T needs no default constructor and none is run.
template <class T, int Items>
struct tile_items<T, Items, false, true> {
  union {
    T items[Items];
  };
  WAVEPRIM_HOST_DEVICE tile_items() {}
};

// Such a union has no copy or destructor unless it is given them.
template <class T, int Items>
struct tile_items<T, Items, false, false> {
  union {
    T items[Items];
  };
  WAVEPRIM_HOST_DEVICE tile_items() {}
  WAVEPRIM_HOST_DEVICE tile_items(const tile_items& other) {
    copy_data<T, sizeof(items)>(items, other.items);
  }
  WAVEPRIM_HOST_DEVICE tile_items& operator=(const tile_items& other) {
    if (this != &other) {
      copy_data<T, sizeof(items)>(items, other.items);
    }
    return *this;
  }
  WAVEPRIM_HOST_DEVICE ~tile_items() {}
};

/// Initialised like an array, if `T` is trivial.
template <layout Layout, class T, int Items>
struct tile : tile_items<T, Items> {
  static_assert(Items > 0, "waveprim: a tile needs at least one item per thread");

  WAVEPRIM_HOST_DEVICE static constexpr int size() { return Items; }
  WAVEPRIM_HOST_DEVICE T& operator[](int index) { return this->items[index]; }
  WAVEPRIM_HOST_DEVICE const T& operator[](int index) const { return this->items[index]; }
  WAVEPRIM_HOST_DEVICE T* begin() { return this->items; }
  WAVEPRIM_HOST_DEVICE T* end() { return this->items + Items; }
  WAVEPRIM_HOST_DEVICE const T* begin() const { return this->items; }
  WAVEPRIM_HOST_DEVICE const T* end() const { return this->items + Items; }
};

template <layout Layout, class T, int Items>
inline constexpr bool has_hazardous_padding<tile<Layout, T, Items>> = has_hazardous_padding<T>;
template <layout Layout, class T, int Items>
struct element_of<tile<Layout, T, Items>> : type_tag<T> {};

/// A blocked tile of 1- or 2-byte items that share registers. In an array each would take its own.
template <class T, int Items>
class packed_tile {
  static constexpr int per_word = 4 / sizeof(T);
  static constexpr int item_bits = 8 * sizeof(T);

 public:
  struct reference {
    packed_tile& owner;
    int index;

    WAVEPRIM_DEVICE void operator=(const T& item) const {
      const int shift = index % per_word * item_bits;
      unsigned& word = owner.words_[index / per_word];
      word = (word & ~(((1U << item_bits) - 1) << shift)) | detail::copy_bits<unsigned>(item)
                                                                << shift;
      // Tiles are worked through in order. Making the finished word and the next one opaque keeps
      // the compiler from unpacking all items at once.
      if (index % per_word == per_word - 1) {
        word = platform::opaque(word);
        if (index + 1 < Items) {
          unsigned& next = owner.words_[(index + 1) / per_word];
          next = platform::opaque(next);
        }
      }
    }
  };

  WAVEPRIM_DEVICE reference operator[](int index) { return {*this, index}; }
  WAVEPRIM_DEVICE T operator[](int index) const {
    using stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    return static_cast<T>(
        detail::copy_bits<stored>(words_[index / per_word] >> index % per_word * item_bits));
  }

 private:
  unsigned words_[Items / per_word] = {};
};

/// The blocked tile that takes the fewest registers. Read it through `item_at`.
template <class T, int Items>
using dense_tile = std::conditional_t<sizeof(T) <= 2 && sizeof(T) * Items % 4 == 0,
                                      packed_tile<T, Items>, tile<layout::blocked, T, Items>>;

template <class Tile>
WAVEPRIM_DEVICE decltype(auto) item_at(const Tile& items, int index) {
  if constexpr (std::is_reference_v<decltype(items[index])>) {
    return detail::value_in_memory(items[index]);
  } else {
    return items[index];
  }
}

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

template <class T, int Items>
struct tile_traits<packed_tile<T, Items>> : tile_traits<tile<layout::blocked, T, Items>> {};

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
