// Asks the compiler which bytes of a type are padding.
#pragma once

#include "waveprim/platform/target.hpp"

namespace waveprim::detail::platform {

/// Which bytes of a type hold its members. Unless `is_known`, any of them may be padding.
template <std::size_t Size>
struct byte_map {
  bool is_known;
  bool is_data[Size];
};

template <class T, class = void>
inline constexpr byte_map<sizeof(T)> bytes_of{};

#if !WAVEPRIM_NVIDIA

// A constant's bytes are cast to a `T` and back. Those that were padding in between are no longer
// constant. That fails for a type that holds a pointer, a union or a bit field, or has no constexpr
// constructor, and its map stays unknown.

template <std::size_t Size>
struct raw_bytes {
  unsigned char at[Size];
};

template <class T>
constexpr byte_map<sizeof(T)> probe_bytes() {
  byte_map<sizeof(T)> map{};
  if constexpr (std::is_trivially_copyable_v<T>) {
    using raw = raw_bytes<sizeof(T)>;
    const raw bytes = __builtin_bit_cast(raw, __builtin_bit_cast(T, raw{}));
    map.is_known = true;
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      map.is_data[i] = __builtin_constant_p(bytes.at[i] + 0);
    }
  }
  return map;
}

template <class T>
inline constexpr byte_map<sizeof(T)> bytes_of<T, std::enable_if_t<probe_bytes<T>().is_known>> =
    probe_bytes<T>();

#endif

}  // namespace waveprim::detail::platform
