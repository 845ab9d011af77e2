// Copies values as bytes.
#pragma once

#include <cstring>

#include "waveprim/core/padding.hpp"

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
  WAVEPRIM_HOST_DEVICE uninitialized() {}
  WAVEPRIM_HOST_DEVICE uninitialized(const uninitialized& other) : value(other.value) {}
  WAVEPRIM_HOST_DEVICE ~uninitialized() {}
};

/// Copies as many bytes as both have; any that `To` has beyond those are zero.
template <class To, class From>
WAVEPRIM_HOST_DEVICE To copy_bits(const From& from) {
  uninitialized<To> to;
  if constexpr (sizeof(To) > sizeof(From)) {
    __builtin_memset(static_cast<void*>(&to.value), 0, sizeof(To));
  }
  copy_data<From, min_of(sizeof(To), sizeof(From))>(&to.value, &from);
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
