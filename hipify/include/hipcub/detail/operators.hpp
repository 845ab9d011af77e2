// Turns hipCUB's operators into waveprim's, and finds the type in which hipCUB would apply them.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <functional>

#include "waveprim/platform/restore_macros.hpp"

#include "hipcub/thread/thread_operators.hpp"
#include "waveprim/core/operators.hpp"

BEGIN_HIPCUB_NAMESPACE
namespace detail {

/// waveprim's own operators take faster paths. With NaNs, `Min` and `Max` depend on the grouping,
/// and these give what a loop from a number onwards would.
template <class Operator>
struct twin : native::type_tag<void> {
  using operand = void;
};

/// `Operand` is the type that the operator converts to, or void if it takes any.
template <class Twin, class Operand = void>
struct twin_is : native::type_tag<Twin> {
  using operand = Operand;
};

template <>
struct twin<Sum> : twin_is<waveprim::plus> {};
template <>
struct twin<Min> : twin_is<waveprim::min_number> {};
template <>
struct twin<Max> : twin_is<waveprim::max_number> {};
template <class T>
struct twin<std::plus<T>> : twin_is<waveprim::plus, T> {};

template <class Operator, class T, class Operand = typename twin<Operator>::operand>
inline constexpr bool has_twin =
    native::is_number<T> && !std::is_void_v<typename twin<Operator>::type> &&
    (std::is_void_v<Operand> || std::is_same_v<Operand, T>);

template <class Function>
struct with_copies {
  Function function;

  template <class... Items>
  WAVEPRIM_DEVICE auto operator()(const Items&... items) {
    if constexpr (native::can_call<Function, const Items&...>::value) {
      return function(items...);
    } else {
      return call_with(items...);
    }
  }

  template <class... Items>
  WAVEPRIM_DEVICE auto call_with(Items... copies) {
    return function(copies...);
  }
};

/// CUB's functors may take their items by mutable reference, and waveprim gives const ones.
template <class Function>
WAVEPRIM_HOST_DEVICE with_copies<Function> on_copies(Function function) {
  return {function};
}

// waveprim knows its own, and takes faster paths.
WAVEPRIM_HOST_DEVICE waveprim::less on_copies(waveprim::less compare) { return compare; }
WAVEPRIM_HOST_DEVICE waveprim::equal_to on_copies(waveprim::equal_to equal) { return equal; }

/// Collectives hold 16-bit floats as `float`, which a program's functor must not notice.
template <class T, class Function>
struct on_short_floats {
  Function function;

  template <class... Floats>
  WAVEPRIM_DEVICE float operator()(const Floats&... floats) {
    return native::convert<float>(native::convert<T>(function(native::convert<T>(floats)...)));
  }
};

/// The operator that waveprim gets for combining `T`s.
template <class T, class Operator>
WAVEPRIM_HOST_DEVICE auto operator_for([[maybe_unused]] Operator op) {
  using native_operator = typename twin<Operator>::type;
  if constexpr (has_twin<Operator, T> && native::is_integer<T> &&
                !std::is_same_v<native_operator, waveprim::plus>) {
    return std::conditional_t<std::is_same_v<native_operator, waveprim::min_number>,
                              waveprim::minimum, waveprim::maximum>{};
  } else if constexpr (has_twin<Operator, T>) {
    return native_operator{};
  } else if constexpr (native::is_short_float<T>) {
    return on_short_floats<T, with_copies<Operator>>{{op}};
  } else if constexpr (native::is_commutative<Operator, T>) {
    return op;  // It is waveprim's own.
  } else {
    return detail::on_copies(op);
  }
}

/// hipCUB combines in the type that the operator gives for the first value and an item.
template <class Operator, class First, class Item, class = void>
struct accumulator : native::result_of<Operator, First&, Item&> {};

// The operators of 16-bit floats are missing on HIP 5's host side, and ambiguous beside other
// types.
template <class Operator, class First, class Item>
struct accumulator<
    Operator, First, Item,
    std::enable_if_t<has_twin<Operator, First> && has_twin<Operator, Item> &&
                     (native::is_short_float<First> || native::is_short_float<Item>)>>
    : std::conditional<std::is_same_v<First, Item>, Item,
                       std::common_type_t<native::widened_t<First>, native::widened_t<Item>>> {};

template <class Operator, class First, class Item>
using accumulator_t = typename accumulator<Operator, First, Item>::type;

/// Tells an operator from an initial value in its place. A lambda converts to `bool`.
template <class Operator, class T>
using if_operator = std::enable_if_t<std::is_same_v<T, bool> ? !native::is_number<Operator>
                                                             : !std::is_convertible_v<Operator, T>,
                                     int>;

/// What a sum starts from.
template <class T>
WAVEPRIM_HOST_DEVICE T zero() {
  if constexpr (native::is_number<T>) {
    return native::zeroed<T>();
  } else if constexpr (std::is_constructible_v<T, int> && !std::is_aggregate_v<T>) {
    return T(0);
  } else {
    return T{};
  }
}

}  // namespace detail
END_HIPCUB_NAMESPACE
