// Calls a user's function on an item. For a tuple, it may take the members as its arguments.
#pragma once

#include "waveprim/core/tuple.hpp"

namespace waveprim::detail {

enum class call_form { whole_item, members, neither };

template <class Function, class Item>
struct form_of_call {
  static constexpr call_form value = call_form::whole_item;
};

template <class Function, class... Members>
struct form_of_call<Function, tuple<Members...>> {
  static constexpr call_form find() {
    if constexpr (can_call<Function, const tuple<Members...>&>::value) {
      return call_form::whole_item;
    } else {
      return can_call<Function, const Members&...>::value ? call_form::members : call_form::neither;
    }
  }
  static constexpr call_form value = find();
};

template <bool Fits>
WAVEPRIM_HOST_DEVICE void expect_tuple_function() {
  static_assert(Fits,
                "waveprim: the items of a zip are tuples, so this function must take one "
                "waveprim::tuple, or one argument for each member, by value or const reference");
}

/// Stands for the result of a function that cannot be called, so that no other error follows.
using no_result = bool;

template <class Function, class Item, call_form = form_of_call<Function, Item>::value>
struct item_result : result_of<Function, const Item&> {};
template <class Function, class... Members>
struct item_result<Function, tuple<Members...>, call_form::members>
    : result_of<Function, const Members&...> {};
template <class Function, class Item>
struct item_result<Function, Item, call_form::neither> : type_tag<no_result> {};

template <class Function, class Tuple, std::size_t... Indices>
WAVEPRIM_DEVICE auto invoke_on_members(Function& function, const Tuple& item,
                                       std::index_sequence<Indices...>) {
  return function(waveprim::get<Indices>(item)...);
}

template <class Function, class Item>
WAVEPRIM_DEVICE auto invoke([[maybe_unused]] Function& function,
                            [[maybe_unused]] const Item& item) {
  constexpr call_form form = form_of_call<Function, Item>::value;
  if constexpr (form == call_form::whole_item) {
    return function(item);
  } else if constexpr (form == call_form::members) {
    return detail::invoke_on_members(function, item,
                                     std::make_index_sequence<member_count<Item>>{});
  } else {
    expect_tuple_function<form != call_form::neither>();
    return no_result{};
  }
}

}  // namespace waveprim::detail
