// Comparators that catch mistakes, and segments of every shape.
#pragma once

#include "support/keys.hpp"

namespace support {

/// Orders records by their top six bits, so that there are ties. It has no default constructor, its
/// call operator is not const, and it traps on a record that is not real.
struct by_top_bits {
  __host__ __device__ explicit by_top_bits(int /*unused*/) {}

  template <int Words>
  __host__ __device__ bool operator()(const record<Words>& a, const record<Words>& b) {
    if (!a.is_real() || !b.is_real()) {
      join::trap();
    }
    return a.number.value >> 26 < b.number.value >> 26;
  }
};

/// Not an order at all: it answers at random.
struct erratic {
  __host__ __device__ bool operator()(std::uint32_t a, std::uint32_t b) const {
    return (a * 0x9e37'79b9 + b) * 0x85eb'ca6b >> 31 != 0;
  }
};

/// Numbers of that shape, or random records.
template <class Key>
std::vector<Key> keys_of_shape(std::size_t size, key_shape shape, std::uint64_t seed = 1) {
  if constexpr (waveprim::detail::is_number<Key>) {
    return make_keys<Key>(size, shape, seed);
  } else {
    return random_items<Key>(size, seed);
  }
}

struct index_range {
  std::size_t begin;
  std::size_t end;
};

/// Where each item comes from once every range is sorted stably. Other items stay.
template <class Key, class Compare>
std::vector<std::uint32_t> stable_order_within(const std::vector<Key>& keys,
                                               const std::vector<index_range>& ranges,
                                               Compare compare) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  for (const index_range& range : ranges) {
    std::stable_sort(order.begin() + range.begin, order.begin() + range.end,
                     [&](std::uint32_t a, std::uint32_t b) { return compare(keys[a], keys[b]); });
  }
  return order;
}

/// Offsets that cover `items`, with lengths from `next_length()`.
template <class Length>
std::vector<int> bounds_covering(std::size_t items, Length next_length) {
  std::vector<int> bounds{0};
  while (static_cast<std::size_t>(bounds.back()) < items) {
    bounds.push_back(static_cast<int>(std::min<std::size_t>(bounds.back() + next_length(), items)));
  }
  return bounds;
}

inline std::vector<int> even_bounds(std::size_t items, std::size_t shortest, std::size_t longest,
                                    std::uint64_t seed = 1) {
  random_bits random{seed};
  return bounds_covering(items, [&] { return shortest + random.below(longest - shortest + 1); });
}

/// One segment in n is at least n times the shortest.
inline std::vector<int> power_law_bounds(std::size_t items, std::size_t shortest,
                                         std::uint64_t seed = 1) {
  constexpr std::size_t scale = std::size_t{1} << 24;
  random_bits random{seed};
  return bounds_covering(items, [&] { return shortest * scale / (random.below(scale) + 1); });
}

}  // namespace support
