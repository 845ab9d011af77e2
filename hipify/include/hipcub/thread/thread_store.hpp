// Stores with a cache modifier.
#pragma once

#include "hipcub/thread/thread_load.hpp"

BEGIN_HIPCUB_NAMESPACE

enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };

/// `STORE_CG`, `STORE_WT` and `STORE_VOLATILE` reach other blocks. The rest store plainly.
template <CacheStoreModifier Modifier = STORE_DEFAULT, class Iterator, class T>
WAVEPRIM_DEVICE void ThreadStore(Iterator target, T value) {
  if constexpr (std::is_pointer_v<Iterator> &&
                (Modifier == STORE_CG || Modifier == STORE_WT || Modifier == STORE_VOLATILE)) {
    using stored = detail::native::item_t<Iterator>;
    using words = detail::volatile_words<stored>;
    const auto item = detail::native::copy_bits<words>(detail::native::convert<stored>(value));
    WAVEPRIM_UNROLL
    for (int i = 0; i < words::count; ++i) {
      reinterpret_cast<volatile typename words::word*>(target)[i] = item.at[i];
    }
  } else {
    *target = value;
  }
}

template <int Modifier, class Iterator, class T, bool IsPointer>
WAVEPRIM_DEVICE void ThreadStore(Iterator target, T value,
                                 detail::int_constant_t<Modifier> /*modifier*/,
                                 std::bool_constant<IsPointer> /*is_pointer*/) {
  hipcub::ThreadStore<static_cast<CacheStoreModifier>(Modifier)>(target, value);
}

template <class T, class IsPrimitive>
WAVEPRIM_DEVICE void ThreadStoreVolatilePtr(T* target, T value, IsPrimitive /*is_primitive*/) {
  hipcub::ThreadStore<STORE_VOLATILE>(target, value);
}

/// Stores the items from `First` up to `End`.
template <int First, int End>
struct IterateThreadStore {
  template <CacheStoreModifier Modifier, class T>
  static WAVEPRIM_DEVICE void Store(T* target, T* values) {
    WAVEPRIM_UNROLL
    for (int i = First; i < End; ++i) {
      hipcub::ThreadStore<Modifier>(target + i, values[i]);
    }
  }

  template <class Iterator, class T>
  static WAVEPRIM_DEVICE void Dereference(Iterator target, T* values) {
    WAVEPRIM_UNROLL
    for (int i = First; i < End; ++i) {
      target[i] = values[i];
    }
  }
};

END_HIPCUB_NAMESPACE
