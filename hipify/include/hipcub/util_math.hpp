// Integer arithmetic that cannot overflow on the way.
#pragma once

#include "hipcub/config.hpp"

BEGIN_HIPCUB_NAMESPACE

template <class Numerator, class Denominator>
WAVEPRIM_HOST_DEVICE constexpr Numerator DivideAndRoundUp(Numerator n, Denominator d) {
  return static_cast<Numerator>(n / d + (n % d == 0 ? 0 : 1));
}

template <class T>
WAVEPRIM_HOST_DEVICE constexpr T MidPoint(T begin, T end) {
  return begin + (end - begin) / 2;
}

END_HIPCUB_NAMESPACE
