// Moves items as plain bytes, in accesses as wide as their alignment allows.
#pragma once

#include "waveprim/core/traits.hpp"

namespace waveprim::detail {

inline constexpr unsigned wide_bytes = 16;

/// `Bytes` bytes, a power of two, that move in one instruction and may stand for any type.
template <std::size_t Bytes, std::size_t Alignment = Bytes>
struct __attribute__((may_alias, aligned(Alignment))) packet {
  using word = typename unsigned_of_size<lesser<std::size_t>(Alignment, 4)>::type;
  word words[Bytes / sizeof(word)];
};

/// Accesses memory that is aligned like `Packet`.
template <class Packet>
WAVEPRIM_DEVICE packet<sizeof(Packet)> load_packet(const void* source) {
  const Packet piece = *static_cast<const Packet*>(source);
  return copy_bits<packet<sizeof(Packet)>>(piece);
}

template <class Packet>
WAVEPRIM_DEVICE void store_packet(void* target, const packet<sizeof(Packet)>& piece) {
  *static_cast<Packet*>(target) = copy_bits<Packet>(piece);
}

/// Copies `Count` items between memory of that alignment and registers.
template <std::size_t Alignment, int Count, class T>
WAVEPRIM_DEVICE void load_items(const void* source, T* items) {
  constexpr std::size_t unit = widest_unit(sizeof(T) * Count | Alignment);
  WAVEPRIM_UNROLL
  for (std::size_t i = 0; i < sizeof(T) * Count / unit; ++i) {
    const packet<unit> piece = static_cast<const packet<unit>*>(source)[i];
    __builtin_memcpy(reinterpret_cast<char*>(items) + i * unit, &piece, unit);
  }
}

template <std::size_t Alignment, int Count, class T>
WAVEPRIM_DEVICE void store_items(void* target, const T* items) {
  constexpr std::size_t unit = widest_unit(sizeof(T) * Count | Alignment);
  WAVEPRIM_UNROLL
  for (std::size_t i = 0; i < sizeof(T) * Count / unit; ++i) {
    packet<unit> piece;
    __builtin_memcpy(&piece, reinterpret_cast<const char*>(items) + i * unit, unit);
    static_cast<packet<unit>*>(target)[i] = piece;
  }
}

/// One item in an array whose start is aligned to `wide_bytes`.
template <class T>
WAVEPRIM_DEVICE T load_item(const void* source) {
  uninitialized<T> item;
  load_items<widest_unit(sizeof(T)), 1>(source, &item.value);
  return item.value;
}

template <class T>
WAVEPRIM_DEVICE void store_item(void* target, const T& item) {
  store_items<widest_unit(sizeof(T)), 1>(target, &item);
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
    store_item(bytes + index * sizeof(T), item);
  }
};

}  // namespace waveprim::detail
