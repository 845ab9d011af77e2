// Moves items as plain bytes, in accesses as wide as their alignment allows.
#pragma once

#include "waveprim/core/convert.hpp"

namespace waveprim::detail {

inline constexpr unsigned wide_bytes = 16;

/// `Bytes` bytes, a power of two, that move in one instruction and may stand for any type.
template <std::size_t Bytes, std::size_t Alignment = Bytes>
struct __attribute__((may_alias, aligned(Alignment))) packet {
  using word = typename unsigned_of_size<lesser<std::size_t>(Bytes, 4)>::type;
  typename platform::word_vector<word, Bytes / sizeof(word), Alignment>::type words;
};

// The compiler cannot say which bytes of a vector are padding. None is.
template <std::size_t Bytes, std::size_t Alignment>
inline constexpr bool has_hazardous_padding<packet<Bytes, Alignment>> = false;

/// Accesses memory that is aligned like `Packet`.
template <class Packet>
WAVEPRIM_DEVICE packet<sizeof(Packet)> load_packet(const void* source) {
  packet<sizeof(Packet)> piece;
  platform::copy_words(piece, *static_cast<const Packet*>(source));
  return piece;
}

template <class Packet>
WAVEPRIM_DEVICE void store_packet(void* target, const packet<sizeof(Packet)>& piece) {
  platform::copy_words(*static_cast<Packet*>(target), piece);
}

/// Copies between memory of that alignment and registers.
template <std::size_t Alignment, std::size_t Bytes>
WAVEPRIM_DEVICE void load_bytes(const void* source, void* registers) {
  constexpr std::size_t unit = widest_unit(Bytes | Alignment);
  WAVEPRIM_UNROLL
  for (std::size_t i = 0; i < Bytes / unit; ++i) {
    const auto piece = load_packet<packet<unit>>(static_cast<const char*>(source) + i * unit);
    __builtin_memcpy(static_cast<char*>(registers) + i * unit, &piece, unit);
  }
}

template <std::size_t Alignment, std::size_t Bytes, class Item>
WAVEPRIM_DEVICE void store_bytes(void* target, const void* registers) {
  constexpr std::size_t unit = widest_unit(Bytes | Alignment);
  [[maybe_unused]] packet<unit> cleared[Bytes / unit];
  if constexpr (has_hazardous_padding<Item>) {
    copy_data<Item, Bytes>(cleared, registers);
    registers = cleared;
  }
  WAVEPRIM_UNROLL
  for (std::size_t i = 0; i < Bytes / unit; ++i) {
    packet<unit> piece;
    __builtin_memcpy(&piece, static_cast<const char*>(registers) + i * unit, unit);
    store_packet<packet<unit>>(static_cast<char*>(target) + i * unit, piece);
  }
}

/// One item in an array whose start is aligned to `wide_bytes`.
template <class T>
WAVEPRIM_DEVICE T load_item(const void* source) {
  uninitialized<T> item;
  load_bytes<sizeof(T), sizeof(T)>(source, &item.value);
  return item.value;
}

template <class T>
WAVEPRIM_DEVICE void store_item(void* target, const T& item) {
  store_bytes<sizeof(T), sizeof(T), T>(target, &item);
}

/// The piece in which `T`s move to and from global memory, where `takes_packets` allows.
template <class T, std::size_t Bytes = wide_bytes>
using global_packet =
    packet<Bytes, platform::wide_access_needs_alignment ? Bytes : lesser(alignof(T), Bytes)>;

template <std::size_t Bytes = wide_bytes>
WAVEPRIM_DEVICE bool takes_packets(const void* global) {
  return !platform::wide_access_needs_alignment ||
         reinterpret_cast<std::uintptr_t>(global) % Bytes == 0;
}

/// Trivial LDS room for `Count` items.
template <class T, std::size_t Count>
struct shared_array {
  alignas(wide_bytes) unsigned char bytes[round_up<std::size_t>(sizeof(T) * Count, wide_bytes)];

  WAVEPRIM_DEVICE T get(unsigned index) const { return load_item<T>(bytes + index * sizeof(T)); }
  WAVEPRIM_DEVICE void set(unsigned index, const T& item) {
    detail::store_item(bytes + index * sizeof(T), item);
  }
};

}  // namespace waveprim::detail
