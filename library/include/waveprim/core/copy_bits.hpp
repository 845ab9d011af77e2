// Copies values as bytes, and keeps their padding from harming the data beside it.
#pragma once

#include <cstring>

#include "waveprim/core/traits.hpp"

namespace waveprim::detail {

/// Room for a value whose type may have no default constructor.
template <class T, bool = is_plain_data<T>>
union uninitialized {
  T value;
  WAVEPRIM_HOST_DEVICE uninitialized() {}
};

template <class T>
union uninitialized<T, false> {
  T value;
  WAVEPRIM_HOST_DEVICE uninitialized() { require_plain_data<T>(); }
  WAVEPRIM_HOST_DEVICE uninitialized(const uninitialized& /*other*/) {}
  WAVEPRIM_HOST_DEVICE ~uninitialized() {}
};

/// Whether `T` may have padding that the compiler poisons; a C struct's padding it leaves implicit.
/// Two rules keep it from spreading: such a value becomes words only through `copy_data`, and a
/// struct that holds one is either returned in memory or holds it in a `member`.
template <class T>
inline constexpr bool has_hazardous_padding =
    platform::poisons_padding && std::is_class_v<T> && is_plain_data<T> &&
    !std::has_unique_object_representations_v<T> &&
    !(std::is_trivial_v<T> && std::is_aggregate_v<T>) && !is_number<T> &&
    platform::vector_type<T>::size == 0;

/// Copies the bytes of `Item`s, hiding each from the compiler if some may be poison.
template <class Item, std::size_t Bytes>
WAVEPRIM_HOST_DEVICE void copy_data(void* target, const void* source) {
#if WAVEPRIM_DEVICE_PASS
  if constexpr (has_hazardous_padding<Item>) {
    WAVEPRIM_UNROLL
    for (std::size_t i = 0; i < Bytes; ++i) {
      static_cast<unsigned char*>(target)[i] =
          platform::opaque(static_cast<const unsigned char*>(source)[i]);
    }
    return;
  }
#endif
  __builtin_memcpy(target, source, Bytes);
}

/// Holds a `T` within a struct that is returned in registers. Padding that travels as part of a
/// wider integer is never poisoned. A `T` of over 8 bytes travels member by member anyway.
template <class T, bool = has_hazardous_padding<T> && sizeof(T) <= 8>
struct member {
  T value;
};

template <class T>
struct member<T, true> {
  union {
    typename unsigned_of_size<alignof(T)>::type units[sizeof(T) / alignof(T)];
    T value;
  };

  member() = default;

  WAVEPRIM_HOST_DEVICE constexpr member(const T& item) : value(item) {}
};

/// As a base, makes functions return a struct that holds a hazardous `T` in memory.
template <class T, bool = has_hazardous_padding<T>>
struct padding_guard {};

template <class T>
struct padding_guard<T, true> {
  WAVEPRIM_HOST_DEVICE ~padding_guard() {}
};

/// Copies as many bytes as both have; any that `To` has beyond those are zero.
template <class To, class From>
WAVEPRIM_HOST_DEVICE To copy_bits(const From& from) {
  uninitialized<To> to;
  if constexpr (sizeof(To) > sizeof(From)) {
    __builtin_memset(static_cast<void*>(&to.value), 0, sizeof(To));
  }
  copy_data<From, lesser(sizeof(To), sizeof(From))>(&to.value, &from);
  return to.value;
}

/// An item in memory. A `bool` there is true if its byte is not zero, whichever bits are set.
template <class T>
WAVEPRIM_HOST_DEVICE decltype(auto) value_in_memory(const T& item) {
  if constexpr (std::is_same_v<T, bool>) {
    return *reinterpret_cast<const unsigned char*>(&item) != 0;
  } else {
    return item;
  }
}

/// A stand-in that no operator sees. Passing on an uninitialised value instead would let the
/// compiler assume that the path is never taken.
template <class T>
WAVEPRIM_HOST_DEVICE T zeroed() {
  return detail::copy_bits<T>(std::uint8_t{0});
}

}  // namespace waveprim::detail
