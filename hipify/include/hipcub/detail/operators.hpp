// Turns hipCUB's operators into waveprim's, and finds the type in which hipCUB would apply them.
#pragma once

#include "hipcub/thread/thread_operators.hpp"
#include "waveprim/core/operators.hpp"

BEGIN_HIPCUB_NAMESPACE
namespace detail {

/// waveprim's own operators take faster paths. With NaNs, `Min` and `Max` depend on the grouping,
/// and these give what a loop from a number onwards would.
template <class Operator>
struct twin : native::type_tag<void> {};
template <>
struct twin<Sum> : native::type_tag<waveprim::plus> {};
template <>
struct twin<Min> : native::type_tag<waveprim::min_number> {};
template <>
struct twin<Max> : native::type_tag<waveprim::max_number> {};

template <class Operator, class T>
inline constexpr bool has_twin =
    native::is_number<T> && !std::is_void_v<typename twin<Operator>::type>;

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
  if constexpr (has_twin<Operator, T> && native::is_integer<T> && !std::is_same_v<Operator, Sum>) {
    return std::conditional_t<std::is_same_v<Operator, Min>, waveprim::minimum,
                              waveprim::maximum>{};
  } else if constexpr (has_twin<Operator, T>) {
    return typename twin<Operator>::type{};
  } else if constexpr (native::is_short_float<T>) {
    return on_short_floats<T, Operator>{op};
  } else {
    return op;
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
