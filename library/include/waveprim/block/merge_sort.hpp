// Sorts a tile with any comparator. The rules for all block collectives are in warps.hpp.
#pragma once

#include "waveprim/block/detail/lds_merge.hpp"

namespace waveprim {

/// Sorts a blocked tile, or one key per thread, stably and in place. The trailing arguments are
/// `[compare,] options...`: those of core/ordering.hpp; `valid(n)`, past which items are kept and
/// never compared; `no_barrier`. `storage` holds the keys and the values side by side.
template <class Key, int Threads, int Items, class Value = void>
class block_merge_sort : detail::block_requirements<Key, Threads> {
  using value = std::conditional_t<std::is_void_v<Value>, detail::no_values, Value>;
  using lds = detail::lds_merger<Key, value, Items, Threads * Items>;

 public:
  struct storage {
    lds items;
  };

  WAVEPRIM_DEVICE explicit block_merge_sort(storage& shared) : shared_(shared) {
    detail::require_item_types<value>();
  }

  template <class Keys, class... Arguments>
  WAVEPRIM_DEVICE void sort(Keys& keys, Arguments... arguments) const {
    blocked<detail::no_values, Items> none;
    // The keys lie first in both LDS tiles.
    using keys_image = detail::lds_merger<Key, detail::no_values, Items, Threads * Items>;
    sort_in(reinterpret_cast<keys_image&>(shared_.items), keys, none, arguments...);
  }

  /// Each value follows its key.
  template <class Keys, class Values, class... Arguments>
  WAVEPRIM_DEVICE void sort_by_key(Keys& keys, Values& values, Arguments... arguments) const {
    static_assert(!std::is_void_v<Value>, "waveprim: give block_merge_sort its Value type");
    sort_in(shared_.items, keys, values, arguments...);
  }

 private:
  template <class Image, class Keys, class Values, class... Arguments>
  WAVEPRIM_DEVICE static void sort_in(Image& shared, Keys& keys, Values& values,
                                      Arguments... arguments) {
    using namespace detail;
    accepts_order<valid_option, no_barrier_option>::check(arguments...);
    Key* const my_keys = items_in<Key>(keys);
    auto* const my_values = items_in<typename decltype(shared.values)::item>(values);
    const unsigned count = detail::valid_count(Threads * Items, arguments...);
    const unsigned rank = platform::thread_rank();

    typename Image::grain grain;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      grain.keys[i] = my_keys[i];
      grain.values[i] = my_values[i];
    }
    shared.sort(grain, rank, {0, count}, divide_up<unsigned>(count, Items),
                detail::make_order<Key>(arguments...));
    // Each thread reads back only what it wrote itself.
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (!has_option<valid_option, Arguments...> || rank * Items + i < count) {
        my_keys[i] = shared.keys.get(rank * Items + i);
        my_values[i] = shared.values.get(rank * Items + i);
      }
    }
    detail::closing_barrier(arguments...);
  }

  template <class T, class Tile>
  WAVEPRIM_DEVICE static T* items_in(Tile& items) {
    if constexpr (Items == 1 && std::is_same_v<Tile, T>) {
      return &items;
    } else {
      detail::require_blocked<Tile>();
      detail::require_tile<Tile, T, Items>();
      return &items[0];
    }
  }

  storage& shared_;
};

}  // namespace waveprim
