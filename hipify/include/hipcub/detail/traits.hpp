// The traits by which a program describes its own number types. None is specialised here for a
// named type, so a program may specialise them for any.
#pragma once

#include <limits>

#include "hipcub/config.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Stands for no value.
struct NullType {
  WAVEPRIM_HOST_DEVICE bool operator==(NullType /*other*/) const { return true; }
  WAVEPRIM_HOST_DEVICE bool operator!=(NullType /*other*/) const { return false; }
};

enum Category { NOT_A_NUMBER, SIGNED_INTEGER, UNSIGNED_INTEGER, FLOATING_POINT };

/// The greatest and least finite values.
template <class T>
struct FpLimits {
  static_assert(detail::native::is_float<T>, "waveprim: specialise FpLimits for your own float");

  WAVEPRIM_HOST_DEVICE static T Max() { return next_to(detail::native::highest<T>()); }
  WAVEPRIM_HOST_DEVICE static T Lowest() { return next_to(detail::native::lowest<T>()); }

 private:
  WAVEPRIM_HOST_DEVICE static T next_to(const T& infinity) {
    using bits = detail::native::bits_t<T>;
    return detail::native::copy_bits<T>(
        static_cast<bits>(detail::native::copy_bits<bits>(infinity) - 1));
  }
};

namespace detail {

template <Category Kind, class Bits, class T>
struct number_traits {
  using UnsignedBits = Bits;
  static constexpr Bits HIGH_BIT = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits MAX_KEY =
      static_cast<Bits>(Kind == UNSIGNED_INTEGER ? ~Bits{0} : HIGH_BIT - 1);
  static constexpr Bits LOWEST_KEY =
      static_cast<Bits>(Kind == FLOATING_POINT ? ~Bits{0} : ~MAX_KEY);

  /// Between a key's bits and an unsigned integer in the same order.
  WAVEPRIM_HOST_DEVICE static Bits TwiddleIn(Bits key) { return flip(key, key >= HIGH_BIT); }
  WAVEPRIM_HOST_DEVICE static Bits TwiddleOut(Bits code) { return flip(code, code < HIGH_BIT); }

  WAVEPRIM_HOST_DEVICE static T Max() {
    if constexpr (Kind == FLOATING_POINT) {
      return FpLimits<T>::Max();
    } else {
      return native::copy_bits<T>(static_cast<Bits>(std::is_same_v<T, bool> ? 1 : MAX_KEY));
    }
  }

  WAVEPRIM_HOST_DEVICE static T Lowest() {
    if constexpr (Kind == FLOATING_POINT) {
      return FpLimits<T>::Lowest();
    } else {
      return native::copy_bits<T>(Bits{LOWEST_KEY});
    }
  }

 private:
  WAVEPRIM_HOST_DEVICE static Bits flip(Bits bits, bool is_negative) {
    if (Kind == FLOATING_POINT && is_negative) {
      return static_cast<Bits>(~bits);
    }
    return static_cast<Bits>(Kind == UNSIGNED_INTEGER ? bits : bits ^ HIGH_BIT);
  }
};

template <class Bits, class T>
struct number_traits<NOT_A_NUMBER, Bits, T> {};

}  // namespace detail

template <Category Kind, bool Primitive, bool IsNull, class Bits, class T>
struct BaseTraits : detail::number_traits<Kind, Bits, T> {
  static constexpr Category CATEGORY = Kind;
  enum { PRIMITIVE = Primitive, NULL_TYPE = IsNull, nullptr_TYPE = IsNull };
};

namespace detail {

template <class T>
constexpr auto built_in_traits() {
  if constexpr (!native::is_number<T>) {
    return BaseTraits<NOT_A_NUMBER, false, std::is_same_v<T, NullType>, T, T>{};
  } else if constexpr (std::is_same_v<T, long> || std::is_same_v<T, unsigned long>) {
    return BaseTraits<std::is_signed_v<T> ? SIGNED_INTEGER : UNSIGNED_INTEGER, true, false,
                      unsigned long, T>{};
  } else {
    using bits = std::conditional_t<sizeof(T) == 8, unsigned long long, native::bits_t<T>>;
    if constexpr (native::is_float<T>) {
      return BaseTraits<FLOATING_POINT, true, false, bits, T>{};
    } else {
      return BaseTraits<native::is_signed_integer<T> ? SIGNED_INTEGER : UNSIGNED_INTEGER,
                        sizeof(T) <= 8, false, bits, T>{};
    }
  }
}

template <class T>
struct built_in : native::type_tag<decltype(built_in_traits<T>())> {};

}  // namespace detail

template <class T>
struct NumericTraits : detail::built_in<T>::type {};

template <class T>
struct Traits : NumericTraits<std::remove_cv_t<T>> {};

namespace detail {

template <class T>
inline constexpr bool has_traits = Traits<T>::CATEGORY != NOT_A_NUMBER;

/// What a minimum, or with `Greatest` a maximum, of no items is.
template <bool Greatest, class T>
T extreme_of_none() {
  if constexpr (has_traits<T>) {
    return Greatest ? Traits<T>::Lowest() : Traits<T>::Max();
  } else {
    return Greatest ? std::numeric_limits<T>::lowest() : (std::numeric_limits<T>::max)();
  }
}

/// waveprim's name for the values of a sort, if there are none.
template <class Value>
using value_or_void = std::conditional_t<std::is_same_v<Value, NullType>, void, Value>;

}  // namespace detail

END_HIPCUB_NAMESPACE
