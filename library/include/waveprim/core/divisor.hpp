// Division by a number that the host knows and the compiler does not. A GPU has no instruction for
// it.
#pragma once

#include "waveprim/core/traits.hpp"

namespace waveprim::detail {

/// Divides with a product, a sum and a shift, by Granlund and Montgomery's method. `Word` is
/// `std::uint32_t` or `std::uint64_t`, and neither divisor nor dividend may exceed `most`.
template <class Word>
class fast_divisor {
 public:
  static constexpr Word most = ~Word{0} >> 1;

  fast_divisor() = default;

  /// The divisor must not be 0.
  constexpr explicit fast_divisor(Word divisor) : divisor_(divisor) {
    while (Word{1} << shift_ < divisor) {
      ++shift_;
    }
    // The factor is the fraction of 2^shift / divisor, cut off after a word, plus one last place.
    Word rest = (Word{1} << shift_) - divisor;
    Word fraction = 0;
    for (std::size_t bit = 0; bit < 8 * sizeof(Word); ++bit) {
      const bool fits = 2 * rest >= divisor;
      rest = 2 * rest - (fits ? divisor : 0);
      fraction = 2 * fraction + (fits ? 1 : 0);
    }
    factor_ = fraction + 1;
  }

  struct division {
    Word quotient;
    Word remainder;
  };

  WAVEPRIM_DEVICE division divide(Word dividend) const {
    const Word quotient = (platform::high_product(dividend, factor_) + dividend) >> shift_;
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  Word divisor_ = 1;
  Word factor_ = 1;
  unsigned shift_ = 0;
};

}  // namespace waveprim::detail
