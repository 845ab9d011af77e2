// The distributions of lengths that segmented cases use.
#pragma once

#include "case.hpp"
#include "support/merging.hpp"

namespace comparison {

using bounds_for = std::vector<int> (*)(std::size_t items);

template <std::size_t Shortest, std::size_t Longest>
std::vector<int> lengths_between(std::size_t items) {
  return support::even_bounds(items, Shortest, Longest);
}

inline std::vector<int> one_huge(std::size_t items) {
  return support::even_bounds(items, items, items);
}

inline std::vector<int> power_law(std::size_t items) { return support::power_law_bounds(items, 8); }

}  // namespace comparison
