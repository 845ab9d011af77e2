// What a top-k should give, worked out on the host.
#pragma once

#include <string_view>

#include "support/keys.hpp"

namespace support {

inline constexpr key_order greatest_first{true, true};
inline constexpr key_order least_first{false, true};

/// The indices of the first `k` of `size` keys in a stable sort, in that order or in their own.
template <class Key, class Before>
std::vector<std::uint32_t> best_indices(const Key* keys, std::size_t size, std::size_t k,
                                        Before before, bool is_sorted = true) {
  std::vector<std::uint32_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  const auto ranks_before = [&](std::uint32_t a, std::uint32_t b) {
    return a < b ? !before(keys[b], keys[a]) : before(keys[a], keys[b]);
  };
  std::nth_element(order.begin(), order.begin() + std::min(k, size), order.end(), ranks_before);
  order.resize(std::min(k, size));
  if (is_sorted) {
    std::sort(order.begin(), order.end(), ranks_before);
  } else {
    std::sort(order.begin(), order.end());
  }
  return order;
}

/// Whether `output` is a permutation of `input` that is split at its `nth` item.
template <class Key, class Before>
bool is_split_at(const std::vector<Key>& input, const std::vector<Key>& output, std::size_t nth,
                 Before before) {
  for (std::size_t i = 0; i < output.size(); ++i) {
    if (i < nth ? before(output[nth], output[i]) : before(output[i], output[nth])) {
      return false;
    }
  }
  // A sum of hashes tells a permutation without the time of two sorts.
  const auto digest = [](const std::vector<Key>& keys) {
    std::size_t sum = 0;
    for (const Key& key : keys) {
      sum += std::hash<std::string_view>{}({reinterpret_cast<const char*>(&key), sizeof key});
    }
    return sum;
  };
  return input.size() == output.size() && digest(input) == digest(output);
}

}  // namespace support
