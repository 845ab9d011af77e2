// Host references, written apart from the library's own operators.
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "support/items.hpp"
#include "waveprim/core/operators.hpp"

namespace support {

/// What a library operator means on plain numbers without NaN. Any other operator is itself.
template <class T, class Operator>
T apply(const Operator& op, const T& a, const T& b) {
  namespace wp = waveprim;
  if constexpr (std::is_same_v<Operator, wp::plus> && std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else if constexpr (std::is_same_v<Operator, wp::multiplies> && std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  } else if constexpr (std::is_same_v<Operator, wp::plus>) {
    return a + b;
  } else if constexpr (std::is_same_v<Operator, wp::minimum>) {
    return std::min(a, b);
  } else if constexpr (std::is_same_v<Operator, wp::maximum>) {
    return std::max(a, b);
  } else if constexpr (std::is_same_v<Operator, wp::bit_xor>) {
    return a ^ b;
  } else if constexpr (std::is_same_v<Operator, wp::bit_and>) {
    return a & b;
  } else if constexpr (std::is_same_v<Operator, wp::bit_or>) {
    return a | b;
  } else {
    return op(a, b);
  }
}

/// `initial`, and then its combination with each longer run of items from `first` on.
template <class T, class Iterator, class Operator>
std::vector<T> prefixes(T initial, Iterator first, std::size_t count, const Operator& op) {
  std::vector<T> result{initial};
  result.reserve(count + 1);
  for (std::size_t i = 0; i < count; ++i) {
    result.push_back(support::apply<T>(op, result.back(), static_cast<T>(first[i])));
  }
  return result;
}

/// The inclusive scan with no initial value.
template <class T, class Iterator, class Operator>
std::vector<T> inclusive(Iterator first, std::size_t count, const Operator& op) {
  return count == 0 ? std::vector<T>{} : prefixes(static_cast<T>(*first), first + 1, count - 1, op);
}

template <class T>
std::vector<T> slice(const std::vector<T>& items, std::size_t first, std::size_t count) {
  return {items.begin() + first, items.begin() + first + count};
}

}  // namespace support
