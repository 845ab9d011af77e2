// Loads with a cache modifier.
#pragma once

#include "hipcub/util_type.hpp"
#include "waveprim/core/iterators.hpp"

BEGIN_HIPCUB_NAMESPACE

enum CacheLoadModifier : std::int32_t {
  LOAD_DEFAULT,
  LOAD_CA,
  LOAD_CG,
  LOAD_CS,
  LOAD_CV,
  LOAD_LDG,
  LOAD_VOLATILE,
};

namespace detail {

/// These must see other blocks' stores. The rest are only hints, and load plainly.
template <CacheLoadModifier Modifier>
inline constexpr bool loads_past_caches =
    Modifier == LOAD_CG || Modifier == LOAD_CV || Modifier == LOAD_VOLATILE;

/// An item as the widest words that a volatile access moves.
template <class T>
struct volatile_words {
  using word = typename UnitWord<T>::VolatileWord;
  static constexpr int count = sizeof(T) / sizeof(word);
  word at[count];
};

}  // namespace detail

template <CacheLoadModifier Modifier = LOAD_DEFAULT, class Iterator>
WAVEPRIM_DEVICE detail::native::item_t<Iterator> ThreadLoad(Iterator source) {
  if constexpr (std::is_pointer_v<Iterator> && detail::loads_past_caches<Modifier>) {
    using words = detail::volatile_words<detail::native::item_t<Iterator>>;
    words item;
    WAVEPRIM_UNROLL
    for (int i = 0; i < words::count; ++i) {
      item.at[i] = reinterpret_cast<const volatile typename words::word*>(source)[i];
    }
    return detail::native::copy_bits<detail::native::item_t<Iterator>>(item);
  } else {
    return *source;
  }
}

template <int Modifier, class Iterator, bool IsPointer>
WAVEPRIM_DEVICE auto ThreadLoad(Iterator source, detail::int_constant_t<Modifier> /*modifier*/,
                                std::bool_constant<IsPointer> /*is_pointer*/) {
  return hipcub::ThreadLoad<static_cast<CacheLoadModifier>(Modifier)>(source);
}

template <class T, class IsPrimitive>
WAVEPRIM_DEVICE T ThreadLoadVolatilePointer(T* source, IsPrimitive /*is_primitive*/) {
  return hipcub::ThreadLoad<LOAD_VOLATILE>(source);
}

template <int Count, CacheLoadModifier Modifier, class T>
WAVEPRIM_DEVICE void UnrolledThreadLoad(const T* source, T* items) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < Count; ++i) {
    items[i] = hipcub::ThreadLoad<Modifier>(source + i);
  }
}

template <int Count, class Iterator, class T>
WAVEPRIM_DEVICE void UnrolledCopy(Iterator source, T* items) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < Count; ++i) {
    items[i] = source[i];
  }
}

END_HIPCUB_NAMESPACE
