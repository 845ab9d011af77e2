// Operators and predicates. They take 16-bit floats like any number. On vector types and tuples the
// operators work on each component; on other types they use that type's own C++ operator.
#pragma once

#include "waveprim/core/tuple.hpp"

namespace waveprim {
namespace detail {

/// A vector type seen as an array.
template <class Vector>
struct components {
  static constexpr int size = platform::vector_type<Vector>::size;
  typename platform::vector_type<Vector>::component at[size];
};

/// Brings any two operands to `Rule::apply`, which sees two of one scalar or record type.
template <class Rule>
struct library_operator {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE auto operator()(const A& a, const B& b) const {
    if constexpr (!std::is_same_v<A, B>) {
      using common = std::common_type_t<widened_t<A>, widened_t<B>>;
      return (*this)(detail::convert<common>(a), detail::convert<common>(b));
    } else if constexpr (is_short_float<A>) {
      return detail::convert<A>(Rule::apply(detail::convert<float>(a), detail::convert<float>(b)));
    } else if constexpr (platform::vector_type<A>::size > 0) {
      auto left = detail::copy_bits<components<A>>(a);
      const auto right = detail::copy_bits<components<A>>(b);
      WAVEPRIM_UNROLL
      for (int i = 0; i < components<A>::size; ++i) {
        left.at[i] = (*this)(left.at[i], right.at[i]);
      }
      return detail::copy_bits<A>(left);
    } else if constexpr (is_tuple<A>) {
      return on_members(a, b, std::make_index_sequence<std::tuple_size<A>::value>{});
    } else {
      return static_cast<A>(Rule::apply(a, b));
    }
  }

 private:
  template <class Tuple, std::size_t... Indices>
  WAVEPRIM_HOST_DEVICE Tuple on_members(const Tuple& a, const Tuple& b,
                                        std::index_sequence<Indices...>) const {
    return {(*this)(waveprim::get<Indices>(a), waveprim::get<Indices>(b))...};
  }
};

template <class Rule>
struct library_predicate {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    return platform::compare<Rule>(detail::convert<widened_t<A>>(a),
                                   detail::convert<widened_t<B>>(b));
  }
};

// An operator's rule also gives its identity for number types.
namespace rules {

/// Integers compute unsigned: regrouping a signed sum may overflow where the plain loop does not.
template <class Integer>
using wrapping_t = std::common_type_t<bits_t<Integer>, unsigned>;

struct add {
  template <class T>
  WAVEPRIM_HOST_DEVICE static auto apply(const T& a, const T& b) {
    if constexpr (std::is_floating_point_v<T>) {
      return platform::rounded_sum(a, b);
    } else if constexpr (is_integer<T>) {
      return platform::wrapping_sum<wrapping_t<T>>(a, b);
    } else {
      return a + b;
    }
  }

  template <class T>
  WAVEPRIM_HOST_DEVICE static T identity() {
    if constexpr (is_float<T>) {
      return detail::convert<T>(-0.0F);  // +0 would turn -0 into +0.
    } else {
      return T{0};
    }
  }
};

struct subtract {
  template <class T>
  WAVEPRIM_HOST_DEVICE static auto apply(const T& a, const T& b) {
    if constexpr (std::is_floating_point_v<T>) {
      return platform::rounded_sum(a, -b);
    } else if constexpr (is_integer<T>) {
      return static_cast<wrapping_t<T>>(a) - static_cast<wrapping_t<T>>(b);
    } else {
      return a - b;
    }
  }
};

struct multiply {
  template <class T>
  WAVEPRIM_HOST_DEVICE static auto apply(const T& a, const T& b) {
    if constexpr (std::is_floating_point_v<T>) {
      return platform::rounded_product(a, b);
    } else if constexpr (std::is_same_v<T, bool>) {
      return a && b;
    } else if constexpr (is_integer<T>) {
      return static_cast<wrapping_t<T>>(a) * static_cast<wrapping_t<T>>(b);
    } else {
      return a * b;
    }
  }

  template <class T>
  WAVEPRIM_HOST_DEVICE static T identity() {
    return detail::convert<T>(1);
  }
};

template <bool Greatest, bool SkipsNan>
struct extreme {
  template <class T>
  WAVEPRIM_HOST_DEVICE static T apply(const T& a, const T& b) {
    if constexpr (std::is_floating_point_v<T>) {
      const T number = platform::extreme_number<Greatest>(a, b);
      return !SkipsNan && (a != a || b != b) ? quiet_nan<T>() : number;
    } else if (Greatest ? detail::is_less(a, b) : detail::is_less(b, a)) {
      return b;
    } else {
      return a;
    }
  }

  template <class T>
  WAVEPRIM_HOST_DEVICE static T identity() {
    if constexpr (SkipsNan && is_float<T>) {
      return quiet_nan<T>();
    } else {
      return Greatest ? lowest<T>() : highest<T>();
    }
  }
};

template <char Symbol>
struct bitwise {
  template <class T>
  WAVEPRIM_HOST_DEVICE static auto apply(const T& a, const T& b) {
    if constexpr (Symbol == '&') {
      return a & b;
    } else if constexpr (Symbol == '|') {
      return a | b;
    } else {
      return a ^ b;
    }
  }

  template <class T>
  WAVEPRIM_HOST_DEVICE static T identity() {
    return static_cast<T>(Symbol == '&' ? -1 : 0);
  }
};

template <bool Wanted>
struct equality {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE static bool apply(const A& a, const B& b) {
    // CUDA's vector types have no operators of their own.
    if constexpr (platform::vector_type<A>::size > 0) {
      bool equal = true;
      for (int i = 0; i < components<A>::size; ++i) {
        equal &=
            detail::copy_bits<components<A>>(a).at[i] == detail::copy_bits<components<B>>(b).at[i];
      }
      return equal == Wanted;
    } else {
      return static_cast<bool>(a == b) == Wanted;
    }
  }
};

template <bool Ascending>
struct order {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE static bool apply(const A& a, const B& b) {
    if constexpr (Ascending) {
      return detail::is_less(a, b);
    } else {
      return detail::is_less(b, a);
    }
  }
};

}  // namespace rules

template <class Operator>
struct commutative_operator {
  Operator op;

  template <class T>
  WAVEPRIM_DEVICE T operator()(const T& a, const T& b) {
    return op(a, b);
  }
};

/// Numbers, and vectors and tuples of them.
template <class T>
inline constexpr bool is_made_of_numbers = is_number<T> || platform::vector_type<T>::size > 0;
template <class... Types>
inline constexpr bool is_made_of_numbers<tuple<Types...>> = (is_made_of_numbers<Types> && ...);

template <class Operator, class T>
inline constexpr bool is_commutative = false;
template <class Rule, class T>
inline constexpr bool is_commutative<library_operator<Rule>, T> = is_made_of_numbers<T>;
template <class T>
inline constexpr bool is_commutative<library_operator<rules::subtract>, T> = false;
template <class Operator, class T>
inline constexpr bool is_commutative<commutative_operator<Operator>, T> = true;

/// Whether some value, `identity<T>(op)`, leaves every `T` as it is.
template <class Operator, class T>
inline constexpr bool has_identity = false;
template <class Rule, class T>
inline constexpr bool has_identity<library_operator<Rule>, T> = is_number<T>;
template <class T>
inline constexpr bool has_identity<library_operator<rules::subtract>, T> = false;

template <class T, class Rule>
WAVEPRIM_HOST_DEVICE T identity(library_operator<Rule> /*op*/) {
  return Rule::template identity<T>();
}

/// Whether every grouping gives the same bits.
template <class Operator, class T>
inline constexpr bool is_exact = has_identity<Operator, T> && is_integer<T>;

/// Applies an operator, whose result may be of a wider type.
template <class T, class Operator>
WAVEPRIM_DEVICE T combine(Operator& op, const T& left, const T& right) {
  return detail::convert<T>(op(left, right));
}

}  // namespace detail

/// a + b. Integers wrap around. Floats are rounded, never fused with a neighbour.
using plus = detail::library_operator<detail::rules::add>;

/// a * b, under the same rules.
using multiplies = detail::library_operator<detail::rules::multiply>;

/// a - b, under the same rules. It is not associative, so it serves no reduction or scan.
using minus = detail::library_operator<detail::rules::subtract>;

/// The lesser operand; the left one on a tie. Any NaN gives NaN, and -0 is below +0.
using minimum = detail::library_operator<detail::rules::extreme<false, false>>;

/// The greater operand, under the same rules.
using maximum = detail::library_operator<detail::rules::extreme<true, false>>;

/// `minimum`, but a NaN counts as missing.
using min_number = detail::library_operator<detail::rules::extreme<false, true>>;

/// `maximum`, but a NaN counts as missing.
using max_number = detail::library_operator<detail::rules::extreme<true, true>>;

/// a & b.
using bit_and = detail::library_operator<detail::rules::bitwise<'&'>>;

/// a | b.
using bit_or = detail::library_operator<detail::rules::bitwise<'|'>>;

/// a ^ b.
using bit_xor = detail::library_operator<detail::rules::bitwise<'^'>>;

/// a == b. The comparisons need only the type's `==` and `<`.
using equal_to = detail::library_predicate<detail::rules::equality<true>>;

/// !(a == b).
using not_equal_to = detail::library_predicate<detail::rules::equality<false>>;

/// a < b.
using less = detail::library_predicate<detail::rules::order<true>>;

/// b < a.
using greater = detail::library_predicate<detail::rules::order<false>>;

/// Promises that `op(a, b)` equals `op(b, a)`, which lets reductions take faster paths.
template <class Operator>
WAVEPRIM_HOST_DEVICE constexpr detail::commutative_operator<Operator> commutative(Operator op) {
  return {op};
}

}  // namespace waveprim
