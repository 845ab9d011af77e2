// The lengths of up to eight axes, and the way from a linear index to its coordinates.
#pragma once

#include "waveprim/core/divisor.hpp"
#include "waveprim/core/ranges.hpp"

namespace waveprim {

/// `extents{a, b, c}` takes integers of any types. The last axis varies fastest.
template <int Rank>
class extents {
  static_assert(Rank >= 1 && Rank <= 8, "waveprim: extents have 1 to 8 axes");

 public:
  template <class... Integers, std::enable_if_t<sizeof...(Integers) == Rank, int> = 0>
  WAVEPRIM_HOST_DEVICE constexpr explicit extents(Integers... lengths)
      : lengths_{detail::to_length(lengths)...} {}

  WAVEPRIM_HOST_DEVICE static constexpr int rank() { return Rank; }

  /// Negative if it was given so, or does not fit.
  WAVEPRIM_HOST_DEVICE constexpr std::int64_t operator[](int axis) const { return lengths_[axis]; }

 private:
  std::int64_t lengths_[Rank];
};

template <class... Integers>
extents(Integers...) -> extents<sizeof...(Integers)>;

namespace detail {

/// The product of extents that are not negative, held to one past `max_length`.
template <int Rank>
constexpr std::size_t volume(const extents<Rank>& lengths) {
  std::size_t product = 1;
  for (int axis = 0; axis < Rank; ++axis) {
    product = bounded_product(product, static_cast<std::size_t>(lengths[axis]));
  }
  return product;
}

/// Splits indices into coordinates. The extents' volume must be 1 to `fast_divisor<Word>::most`.
template <class Word, int Rank>
class index_splitter {
 public:
  index_splitter() = default;

  constexpr explicit index_splitter(const extents<Rank>& lengths) {
    for (int axis = 1; axis < Rank; ++axis) {
      divisors_[axis - 1] = fast_divisor<Word>{static_cast<Word>(lengths[axis])};
    }
  }

  WAVEPRIM_DEVICE void split(Word index, std::size_t (&coordinates)[Rank]) const {
    WAVEPRIM_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      const auto parts = divisors_[axis - 1].divide(index);
      coordinates[axis] = parts.remainder;
      index = parts.quotient;
    }
    coordinates[0] = index;
  }

 private:
  fast_divisor<Word> divisors_[Rank > 1 ? Rank - 1 : 1];
};

}  // namespace detail
}  // namespace waveprim
