// The type in which a device algorithm combines items, and its initial value.
#pragma once

#include "waveprim/core/counts.hpp"
#include "waveprim/core/iterators.hpp"
#include "waveprim/core/tile.hpp"
#include "waveprim/warp/scan.hpp"

namespace waveprim::detail {

/// The type of an initial value, or void if there is none.
template <class Initial>
struct initial_item : type_tag<Initial> {};
template <>
struct initial_item<no_initial> : type_tag<void> {};
template <class Pointer>
struct initial_item<device_operand<Pointer>> : item_of<Pointer> {};

/// For numbers, the common type of input, outputs and initial value, so that a literal 0 never
/// truncates a float sum. For records, the initial value's type, else the input's.
template <class Item, class Initial, class... Stored>
constexpr auto default_accumulator() {
  using start = std::conditional_t<std::is_void_v<Initial>, Item, Initial>;
  if constexpr (is_number<Item> && is_number<start>) {
    return type_tag<std::common_type_t<
        widened_t<Item>, widened_t<std::conditional_t<is_number<Stored>, Stored, Item>>...,
        widened_t<start>>>{};
  } else {
    return type_tag<start>{};
  }
}

template <class Input, class Output, class OtherOutput, class Initial, class... Options>
using accumulator_t = typename option_t<
    accumulator_kind,
    decltype(default_accumulator<item_t<Input>, typename initial_item<Initial>::type,
                                 stored_t<Output>, stored_t<OtherOutput>>()),
    Options...>::type;

/// The fold before any item. An `on_device` value is read here.
template <class T, class Initial, class Operator>
WAVEPRIM_DEVICE running<T> load_initial(const Initial& initial, Operator& op) {
  if constexpr (is_instance<device_operand, Initial>) {
    return detail::starting_from<T>(detail::read(initial.source, 0), op);
  } else {
    return detail::starting_from<T>(initial, op);
  }
}

/// The result of no `T`s, if the operator has one. It is the output's own extreme, not a `T` cut
/// down.
template <class T, class Output, class Operator>
WAVEPRIM_DEVICE void write_identity([[maybe_unused]] Output output, [[maybe_unused]] Operator op,
                                    [[maybe_unused]] std::int64_t slot = 0) {
  if constexpr (has_identity<Operator, T>) {
    detail::write(
        output, slot,
        detail::identity<std::conditional_t<is_number<stored_t<Output>>, stored_t<Output>, T>>(op));
  }
}

/// Fills a blocked tile past `count`: with a stand-in if the operator has no identity.
template <class Tile, class Count, class Operator>
WAVEPRIM_DEVICE void pad_with_identity(Tile& items, Count count, Operator& op) {
  const auto mine = after(platform::thread_rank() * items_of<Tile>, count);
  WAVEPRIM_UNROLL
  for (int i = 0; i < items_of<Tile>; ++i) {
    if (!is_within(i, mine)) {
      items[i] = detail::empty_fold<tile_item_t<Tile>>(op).value;
    }
  }
}

/// Whether `Operator::in_order` is cheaper for a right operand that is known to come later.
template <class Operator>
inline constexpr bool has_in_order_form = false;

template <class Operator>
WAVEPRIM_DEVICE decltype(auto) in_order([[maybe_unused]] Operator& op) {
  if constexpr (has_in_order_form<Operator>) {
    return typename Operator::in_order{};
  } else {
    return op;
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
