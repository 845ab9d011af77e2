// Exact arithmetic, on the host, with the differences of integers of any types.
#pragma once

#include "waveprim/core/convert.hpp"

namespace waveprim::detail {

/// A signed integer of 160 bits, lowest word first.
struct long_integer {
  static constexpr int size = 5;
  std::uint32_t words[size];

  template <class Integer>
  static long_integer from(Integer value) {
    const auto bits = static_cast<bits_t<decltype(+value)>>(+value);
    const bool is_negative =
        is_signed_integer<decltype(+value)> && bits >> (8 * sizeof bits - 1) != 0;
    long_integer result{};
    for (std::size_t i = 0; i < size; ++i) {
      result.words[i] = 4 * i < sizeof bits ? static_cast<std::uint32_t>(bits >> 32 * i)
                                            : (is_negative ? ~0U : 0);
    }
    return result;
  }

  /// Wraps around.
  template <class Unsigned>
  Unsigned to() const {
    return detail::copy_bits<Unsigned>(words);
  }

  long_integer operator+(const long_integer& other) const { return sum(other, 0); }
  long_integer operator-(const long_integer& other) const { return sum(other, ~0U); }
  bool operator<(const long_integer& other) const {
    return (*this - other).words[size - 1] >> 31 != 0;
  }

 private:
  long_integer sum(const long_integer& other, std::uint32_t flip) const {
    long_integer result{};
    std::uint64_t carry = flip & 1;
    for (int i = 0; i < size; ++i, carry >>= 32) {
      carry += std::uint64_t{words[i]} + (other.words[i] ^ flip);
      result.words[i] = static_cast<std::uint32_t>(carry);
    }
    return result;
  }
};

/// `factor * part / whole`, rounded up. The last word is its integer part and the others are its
/// fraction. `part` must be 0 to `whole`.
template <int Words>
void write_ratio(std::uint32_t factor, long_integer part, long_integer whole,
                 std::uint32_t (&ratio)[Words]) {
  // Long multiplication and division at once, so that the rest stays short.
  long_integer rest{};
  for (int word = Words - 1; word >= 0; --word) {
    ratio[word] = 0;
    for (int bit = 31; bit >= 0; --bit) {
      rest = rest + rest;
      if (word == Words - 1 && (factor >> bit & 1) != 0) {
        rest = rest + part;
      }
      for (; !(rest < whole); rest = rest - whole) {
        ratio[word] += 1U << bit;
      }
    }
  }
  bool carries = long_integer{} < rest;
  for (int word = 0; word < Words && carries; ++word) {
    carries = ++ratio[word] == 0;
  }
}

}  // namespace waveprim::detail
