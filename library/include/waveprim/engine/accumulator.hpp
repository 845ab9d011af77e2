// The type in which a device algorithm combines items, and its initial value.
#pragma once

#include "waveprim/core/iterators.hpp"
#include "waveprim/core/options.hpp"
#include "waveprim/warp/scan.hpp"

namespace waveprim::detail {

/// The type of an initial value, or void if there is none.
template <class Initial>
struct initial_item : type_tag<Initial> {};
template <>
struct initial_item<no_initial> : type_tag<void> {};
template <class Pointer>
struct initial_item<device_operand<Pointer>> : item_of<Pointer> {};

/// For numbers, the common type of input, output and initial value, so that a literal 0 never
/// truncates a float sum. For records, the initial value's type, else the input's.
template <class Item, class Stored, class Initial>
constexpr auto default_accumulator() {
  using start = std::conditional_t<std::is_void_v<Initial>, Item, Initial>;
  if constexpr (is_number<Item> && is_number<start>) {
    using result = std::conditional_t<is_number<Stored>, Stored, Item>;
    return type_tag<std::common_type_t<widened_t<Item>, widened_t<result>, widened_t<start>>>{};
  } else {
    return type_tag<start>{};
  }
}

template <class Input, class Output, class Initial, class... Options>
using accumulator_t =
    typename option_t<accumulator_kind,
                      decltype(default_accumulator<item_t<Input>, stored_t<Output>,
                                                   typename initial_item<Initial>::type>()),
                      Options...>::type;

/// The fold before any item. An `on_device` value is read here.
template <class T, class Initial, class Operator>
WAVEPRIM_DEVICE running<T> load_initial(const Initial& initial, Operator& op) {
  if constexpr (is_instance<device_operand, Initial>) {
    return starting_from<T>(read(initial.source, 0), op);
  } else {
    return starting_from<T>(initial, op);
  }
}

/// Whether a call must keep to the reproducible tree, which only inexact operators need.
template <class T, class Operator, class... Options>
constexpr bool needs_fixed_tree() {
  static_assert(
      !has_option<reproducible_option, Options...> || !has_option<tuning_kind, Options...>,
      "waveprim: reproducible fixes the tile, so it cannot be combined with tuning");
  if constexpr (is_exact<Operator, T>) {
    return false;
  } else {
    return wants_reproducible<Options...>::value;
  }
}

}  // namespace waveprim::detail
