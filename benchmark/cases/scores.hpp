// The keys that the top-k cases select from.
#pragma once

#include "case.hpp"

namespace comparison {

/// A bell curve, as scores have. Few of its exponents differ.
inline std::vector<float> scores(std::size_t size) {
  support::random_bits random{1};
  std::vector<float> keys(size);
  for (float& key : keys) {
    for (int i = 0; i < 4; ++i) {
      key += static_cast<float>(random.below(1 << 22)) / (1 << 21) - 1;
    }
  }
  return keys;
}

}  // namespace comparison
