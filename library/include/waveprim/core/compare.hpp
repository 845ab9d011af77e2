// Compares numbers of any two types by their values. C++ would first convert both to one type,
// which turns -1 into a great unsigned number and rounds a long integer to a float.
#pragma once

#include "waveprim/core/convert.hpp"

namespace waveprim::detail {

template <class Integer>
WAVEPRIM_HOST_DEVICE constexpr bool is_negative([[maybe_unused]] Integer value) {
  if constexpr (is_signed_integer<Integer>) {
    return value < 0;
  } else {
    return false;
  }
}

/// Gives `test(x, y)` for two values that stand to each other as `a` does to `b`. Anything but two
/// numbers goes to `test` as it is.
template <class A, class B, class Test>
WAVEPRIM_HOST_DEVICE bool compare_values(const A& a, const B& b, Test test) {
  if constexpr (is_short_float<A> || is_short_float<B>) {
    return detail::compare_values(detail::widen(a), detail::widen(b), test);
  } else if constexpr (!is_number<A> || !is_number<B> || (is_float<A> && is_float<B>)) {
    return test(a, b);
  } else if constexpr (is_integer<A> && is_integer<B>) {
    using common = std::common_type_t<A, B>;
    if constexpr (!is_signed_integer<common>) {
      if (detail::is_negative(a) || detail::is_negative(b)) {
        return test(detail::is_negative(a) ? -1 : 0, detail::is_negative(b) ? -1 : 0);
      }
    }
    return test(static_cast<common>(a), static_cast<common>(b));
  } else {
    using Float = std::conditional_t<is_float<A>, A, B>;
    using Integer = std::conditional_t<is_float<A>, B, A>;
    const auto x = detail::convert<Float>(a);
    const auto y = detail::convert<Float>(b);
    // Rounding keeps an order, but may make a tie. Integers of half a float's size are not rounded.
    if (2 * sizeof(Integer) <= sizeof(Float) || x != y) {
      return test(x, y);
    }
    // The greatest integer rounds up to a power of two that its type cannot hold.
    if (x >= detail::convert<Float>(highest<Integer>())) {
      return test(int{is_float<A>}, int{is_float<B>});
    }
    return test(detail::convert<Integer>(a), detail::convert<Integer>(b));
  }
}

struct test_less {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    return detail::is_less(a, b);
  }
};

struct test_equal {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    return static_cast<bool>(a == b);
  }
};

template <class A, class B>
WAVEPRIM_HOST_DEVICE bool is_less_by_value(const A& a, const B& b) {
  return detail::compare_values(a, b, test_less{});
}

template <class A, class B>
WAVEPRIM_HOST_DEVICE bool is_equal_by_value(const A& a, const B& b) {
  return detail::compare_values(a, b, test_equal{});
}

}  // namespace waveprim::detail
