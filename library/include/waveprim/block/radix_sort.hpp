// Sorts a tile by its keys' codes. The rules for all block collectives are in warps.hpp.
#pragma once

#include "waveprim/block/digits.hpp"
#include "waveprim/block/image.hpp"
#include "waveprim/core/ordering.hpp"

namespace waveprim {
namespace detail {

/// Keys and values, which are `no_values` if there are none, pass through LDS in turn.
template <class Key, class Value, int Threads, int Items>
struct tile_sorter {
  using ranker = digit_ranker<Threads, Items>;

  union storage {
    typename ranker::storage ranking;
    image_storage<Key, Threads, Items> keys;
    image_storage<Value, (has_values<Value> ? Threads : 1), Items> values;
  };

  /// Sorts the first `count` items by the bits of their codes from `begin` to before `end`. All
  /// threads are done with the storage on entry, and on return.
  template <class Rows, class Count, class Encoder>
  WAVEPRIM_DEVICE static void sort(storage& shared, striped_rows<Threads, Items, Rows> layout,
                                   warp_striped<Key, Items>& keys,
                                   [[maybe_unused]] warp_striped<Value, Items>& values, Count count,
                                   const Encoder& encoder, int begin, int end, unsigned flip) {
    WAVEPRIM_NO_UNROLL
    for (int shift = begin; shift < end; shift += radix_bits) {
      const digit_field field = digit_field::at(0, shift, end);
      unsigned digits[Items];
      unsigned ranks[Items] = {};
      WAVEPRIM_UNROLL
      for (unsigned& digit : digits) {
        digit = (radix_digits - 1) ^ flip;
      }
      layout.for_each(count, [&](int row) { digits[row] = field.of(encoder(keys[row])); });
      ranker::rank(shared.ranking, layout, digits, flip, ranks, [](int, unsigned, unsigned) {});
      platform::block_barrier();
      move(shared.keys.bytes, layout, keys, ranks);
      if constexpr (has_values<Value>) {
        move(shared.values.bytes, layout, values, ranks);
      }
    }
  }

 private:
  template <class Layout, class T>
  WAVEPRIM_DEVICE static void move(unsigned char* bytes, Layout layout,
                                   warp_striped<T, Items>& items, const unsigned (&ranks)[Items]) {
    const plain_image<T> image{bytes};
    layout.for_each(whole_tile{}, [&](int row) { image.set(ranks[row], items[row]); });
    platform::block_barrier();
    layout.for_each(whole_tile{}, [&](int row) { items[row] = image.get(layout.place(row)); });
    platform::block_barrier();
  }
};

}  // namespace detail

/// A stable sort of a tile in place. Tiles are arrays, or `blocked`, `striped` or `warp_striped`,
/// which is the fastest. Options: `descending`, `bits`, `decomposer`, `nans_greatest`, `valid(n)`,
/// past which items are kept, and `no_barrier`.
template <class Key, int Threads, int Items, class Value = void>
class block_radix_sort : detail::block_requirements<Key, Threads> {
  using value = std::conditional_t<std::is_void_v<Value>, detail::no_values, Value>;
  using sorter = detail::tile_sorter<Key, value, Threads, Items>;

 public:
  struct storage {
    typename sorter::storage sorting;
  };

  WAVEPRIM_DEVICE explicit block_radix_sort(storage& shared) : shared_(shared.sorting) {}

  template <class Keys, class... Options>
  WAVEPRIM_DEVICE void sort(Keys& keys, Options... options) const {
    using keys_only = detail::tile_sorter<Key, detail::no_values, Threads, Items>;
    detail::no_values none;
    sort_tiles<keys_only, detail::no_values>(keys, none, options...);
  }

  /// Each value goes with its key.
  template <class Keys, class Values, class... Options>
  WAVEPRIM_DEVICE void sort_by_key(Keys& keys, Values& values, Options... options) const {
    static_assert(!std::is_void_v<Value>, "waveprim: name the Value type in block_radix_sort");
    static_assert(detail::layout_of<Values> == detail::layout_of<Keys>,
                  "waveprim: keys and values need the same arrangement");
    detail::require_tile<Values, value, Items>();
    sort_tiles<sorter, value>(keys, values, options...);
  }

 private:
  template <class Sorter, class Carried, class Keys, class Values, class... Options>
  WAVEPRIM_DEVICE void sort_tiles(Keys& keys, [[maybe_unused]] Values& values,
                                  Options... options) const {
    using namespace detail;
    accepts<descending_option, bits, decomposer_kind, nans_kind, valid_option,
            no_barrier_option>::check(options...);
    require_tile<Keys, Key, Items>();
    const auto order = detail::make_radix_order<Key, false, false>(options...);
    const auto count = detail::valid_items<Threads * Items>(options...);

    warp_striped<Key, Items> key_rows;
    warp_striped<Carried, Items> value_rows;
    rearrange(keys, key_rows, count, true);
    if constexpr (has_values<Carried>) {
      rearrange(values, value_rows, count, true);
    }
    Sorter::sort(reinterpret_cast<typename Sorter::storage&>(shared_),
                 striped_rows<Threads, Items>{}, key_rows, value_rows, count, order.encoder,
                 order.begin(), order.end(),
                 has_option<descending_option, Options...> ? radix_digits - 1 : 0);
    // The sort has ended with a barrier, so only a rearrangement needs another.
    if constexpr (has_values<Carried>) {
      rearrange(key_rows, keys, count, false);
      rearrange(value_rows, values, count, false, options...);
    } else {
      rearrange(key_rows, keys, count, false, options...);
    }
  }

  /// Copies the first `count` items, and keeps or zeroes the other outputs.
  template <class Input, class Output, class Count, class... Options>
  WAVEPRIM_DEVICE void rearrange(const Input& input, Output& output, Count count, bool zeroes_rest,
                                 [[maybe_unused]] Options... options) const {
    using namespace detail;
    using T = tile_item_t<Input>;
    constexpr bool stays = Items == 1 || layout_of<Input> == layout_of<Output>;
    [[maybe_unused]] const tile_image<T, Items> image{shared_.keys.bytes};
    if constexpr (!stays) {
      WAVEPRIM_UNROLL
      for (int i = 0; i < Items; ++i) {
        const unsigned place = place_of<layout_of<Input>, Threads, Items>(i);
        if (is_within(place, count)) {
          image.set(place, input[i]);
        }
      }
      platform::block_barrier();
    }
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      const unsigned place = place_of<layout_of<Output>, Threads, Items>(i);
      if (is_within(place, count)) {
        output[i] = stays ? input[i] : image.get(place);
      } else if (zeroes_rest) {
        output[i] = zeroed<T>();
      }
    }
    if constexpr (!stays) {
      detail::closing_barrier(options...);
    }
  }

  typename sorter::storage& shared_;
};

}  // namespace waveprim
