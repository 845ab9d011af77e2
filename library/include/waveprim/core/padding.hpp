// Keeps the padding of a record from harming the data beside it.
//
// Clang before 17 turns unset bytes of a struct that a function returns in registers into poison,
// and any wider value that includes a poisoned byte is lost whole. Two rules contain that for every
// layout:
//
// - A record becomes words only through `copy_data`, which never reads its padding. Where the
//   compiler cannot say which bytes those are, it hides each byte from the optimiser instead.
// - A struct that holds a record is returned in memory (`padding_guard`), or holds it in a
// `member`.
#pragma once

#include "waveprim/core/traits.hpp"
#include "waveprim/platform/padding.hpp"

namespace waveprim::detail {

/// How many of the `length` bytes of a `T` from `first` on are known to hold its members.
template <class T>
WAVEPRIM_HOST_DEVICE constexpr std::size_t data_bytes(std::size_t first, std::size_t length) {
  constexpr auto map = platform::bytes_of<T>;
  std::size_t count = 0;
  for (std::size_t i = first; i < first + length; ++i) {
    count += map.is_data[i] ? 1 : 0;
  }
  return count;
}

template <class T>
WAVEPRIM_HOST_DEVICE constexpr bool may_poison() {
  if constexpr (platform::poisons_padding && (std::is_class_v<T> || std::is_union_v<T>)) {
    if constexpr (is_plain_data<T> && !std::has_unique_object_representations_v<T> &&
                  !is_number<T> && platform::vector_type<T>::size == 0) {
      return detail::data_bytes<T>(0, sizeof(T)) < sizeof(T);
    }
  }
  return false;
}

/// Whether `T` may have padding, and this compiler poisons it.
template <class T>
inline constexpr bool has_hazardous_padding = may_poison<T>();

/// What a `T` is an array of, or else itself.
template <class T>
struct element_of : type_tag<std::remove_all_extents_t<T>> {};

/// Copies `Length` bytes of a `T` from `First` on, with zeros for its padding.
template <class T, std::size_t First, std::size_t Length>
WAVEPRIM_DEVICE void copy_members(unsigned char* target, const unsigned char* source) {
  constexpr std::size_t data = detail::data_bytes<T>(First, Length);
  if constexpr (!platform::bytes_of<T>.is_known) {
    WAVEPRIM_UNROLL
    for (std::size_t i = First; i < First + Length; ++i) {
      target[i] = platform::opaque(source[i]);
    }
  } else if constexpr (data == 0) {
    __builtin_memset(target + First, 0, Length);
  } else if constexpr (data == Length) {
    __builtin_memcpy(target + First, source + First, Length);
  } else {
    // Cuts at powers of two fall between members. One within a member sends the record to memory.
    constexpr std::size_t half = power_up_to(Length - 1);
    detail::copy_members<T, First, half>(target, source);
    detail::copy_members<T, First + half, Length - half>(target, source);
  }
}

/// Copies the first `Bytes` bytes of an array of `Item`s, none of which is then poison.
template <class Item, std::size_t Bytes>
WAVEPRIM_HOST_DEVICE void copy_data(void* target, const void* source) {
#if WAVEPRIM_DEVICE_PASS
  using element = std::remove_cv_t<typename element_of<Item>::type>;
  if constexpr (has_hazardous_padding<element>) {
    constexpr std::size_t whole = Bytes / sizeof(element) * sizeof(element);
    auto* const to = static_cast<unsigned char*>(target);
    const auto* const from = static_cast<const unsigned char*>(source);
    WAVEPRIM_UNROLL
    for (std::size_t first = 0; first < whole; first += sizeof(element)) {
      detail::copy_members<element, 0, sizeof(element)>(to + first, from + first);
    }
    detail::copy_members<element, 0, Bytes - whole>(to + whole, from + whole);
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

}  // namespace waveprim::detail
