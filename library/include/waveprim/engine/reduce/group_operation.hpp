// An operation (reducer.hpp) on each group of items: a segment, or a run of equal keys. The engines
// see a view that starts each item, a binary operator on states, and an output that finishes them.
#pragma once

#include "waveprim/engine/reduce/reducer.hpp"
#include "waveprim/runtime/call.hpp"

namespace waveprim::detail {

/// Whether `Given` is more than a binary operator on `Item`s.
template <class Given, class Item>
struct is_operation
    : std::bool_constant<is_any_of<Given, op::sum, op::product, op::mean, op::min, op::max,
                                   op::max_abs, op::arg_min, op::arg_max, op::any, op::all,
                                   op::variance, op::l2_norm, op::log_sum_exp> ||
                         starts_with_item<Given, Item>::value ||
                         starts_with_index<Given, Item>::value> {};
template <class Given, class Item>
struct is_operation<tuple<Given>, tuple<Item>> : is_operation<Given, Item> {};
template <class Given, class... Others, class Item, class... Items>
struct is_operation<tuple<Given, Others...>, tuple<Item, Items...>>
    : std::disjunction<is_operation<Given, Item>, is_operation<tuple<Others...>, tuple<Items...>>> {
};

/// What the library knows about an operation beyond its members. Where `can_shift`, an item may be
/// started with an index that counts from anywhere, since `shifted` moves a state's origin.
template <class Operation, class Item>
struct group_traits {
  using state = own_state_t<Operation, Item>;
  using result = typename finishes<Operation, state>::result;
  static constexpr bool can_shift = !starts_with_index<Operation, Item>::value;
  static constexpr bool has_empty_result = gives_identity<Operation>::value;

  WAVEPRIM_DEVICE static state shifted(const state& all, std::int64_t /*distance*/) { return all; }

  /// An integer mean is not to divide by 0.
  WAVEPRIM_DEVICE static result of_no_items(Operation& operation) {
    combiner<Operation, state> whole{operation};
    return whole.finish(whole.identity(), says_needs_items<Operation>::value ? 1 : 0);
  }
};

template <class T, bool Greatest, bool GivesValue, bool IsNumber>
struct group_traits<arg_extreme_op<T, Greatest, GivesValue, IsNumber>, T> {
  using operation = arg_extreme_op<T, Greatest, GivesValue, IsNumber>;
  using state = typename operation::state;
  using result = typename operation::result;
  static constexpr bool can_shift = true;
  static constexpr bool has_empty_result = IsNumber || !GivesValue;

  WAVEPRIM_DEVICE static state shifted(const state& best, std::int64_t distance) {
    return {best.key, best.index + distance};
  }

  WAVEPRIM_DEVICE static result of_no_items(operation& /*unused*/) {
    if constexpr (GivesValue) {
      return {Greatest ? lowest<T>() : highest<T>(), UINT64_MAX};
    } else {
      return UINT64_MAX;
    }
  }
};

template <class Reducer>
struct member_traits;
template <class Operation, class Item, class Base>
struct member_traits<reducer<Operation, Item, Base>> : group_traits<Operation, Item> {};

template <class Item, bool UsesIndex, class... Reducers>
struct group_traits<members_op<Item, UsesIndex, Reducers...>, Item> {
  using operation = members_op<Item, UsesIndex, Reducers...>;
  using state = typename operation::state;
  using result = typename operation::result;
  // A member without an identity keeps its state in another form.
  static constexpr bool can_shift =
      ((!Reducers::uses_index ||
        (member_traits<Reducers>::can_shift && Reducers::has_own_identity)) &&
       ...);
  static constexpr bool has_empty_result = (member_traits<Reducers>::has_empty_result && ...);

  WAVEPRIM_DEVICE static state shifted(state all, [[maybe_unused]] std::int64_t distance) {
    detail::for_each_index<sizeof...(Reducers)>([&](auto index) {
      constexpr std::size_t which = decltype(index)::value;
      using member = member_t<which, tuple<Reducers...>>;
      if constexpr (member::has_own_identity) {
        waveprim::get<which>(all) =
            member_traits<member>::shifted(waveprim::get<which>(all), distance);
      }
    });
    return all;
  }

  WAVEPRIM_DEVICE static result of_no_items(operation& each) {
    return each.template from_each<result>([](auto& member, auto) {
      return member_traits<plain_t<decltype(member)>>::of_no_items(member.operation);
    });
  }
};

/// `Operation` as a function from an item and its index to a state, and as an operator on states.
template <class Operation, class Item>
struct group_operation : group_traits<Operation, Item> {
  using traits = group_traits<Operation, Item>;
  using typename traits::result;
  using typename traits::state;
  using item = Item;
  static constexpr bool uses_index = starts_with_index<Operation, Item>::value;
  static constexpr bool needs_length = !is_binary_op<Operation>;

  Operation operation;

  WAVEPRIM_DEVICE state start(const Item& given, [[maybe_unused]] std::int64_t index) {
    if constexpr (uses_index) {
      return operation.start(given, index);
    } else {
      return operation.start(given);
    }
  }

  WAVEPRIM_DEVICE state operator()(const state& earlier, const state& later) {
    return detail::convert<state>(operation.combine(earlier, later));
  }

  WAVEPRIM_DEVICE result finish(const state& all, [[maybe_unused]] std::int64_t length) {
    if constexpr (finishes<Operation, state>::value) {
      return operation.finish(all, length);
    } else {
      return all;
    }
  }

  /// Writes the result of an empty group, if there is one.
  template <class Output>
  WAVEPRIM_DEVICE void write_empty([[maybe_unused]] Output output,
                                   [[maybe_unused]] std::int64_t slot) {
    if constexpr (is_binary_op<Operation> && is_number<state> &&
                  says_needs_items<Operation>::value) {
      detail::write_identity<state>(output, operation.op, slot);
    } else if constexpr (traits::has_empty_result) {
      detail::write(output, slot, traits::of_no_items(operation));
    }
  }
};

template <class Operation, class Item, class T>
inline constexpr bool is_commutative<group_operation<Operation, Item>, T> =
    says_commutative<Operation>::value;

template <class Item, class Output, class... Options, class Given>
auto bind_to_groups(const Given& given) {
  auto bound = detail::bind_for_output<Item, Output, Options...>(given);
  require_items<Item, own_state_t<decltype(bound), Item>>();
  return group_operation<decltype(bound), Item>{{}, bound};
}

/// The operator on a group's states. Engines have faster paths for the library's own, so it is
/// taken out of an operation that combines with one.
template <class Group, class T, class Operator>
Operator operator_of(const Group& /*group*/, const binary_op<T, Operator, false>* plain) {
  return plain->op;
}

template <class Group>
Group operator_of(const Group& group, const void* /*other*/) {
  return group;
}

template <class Group>
auto operator_of(const Group& group) {
  return detail::operator_of(group, &group.operation);
}

/// Starts each item of a sequence, or of one that is zipped with its indices.
template <class Group>
struct start_group_item {
  Group group;

  WAVEPRIM_DEVICE typename Group::state operator()(const typename Group::item& item) {
    return group.start(item, 0);
  }
  template <class Index>
  WAVEPRIM_DEVICE typename Group::state operator()(
      const tuple<typename Group::item, Index>& indexed) {
    return group.start(waveprim::get<0>(indexed),
                       static_cast<std::int64_t>(waveprim::get<1>(indexed)));
  }
};

/// Refuses an operation whose results may not fit, for groups of up to `longest` items.
template <class Given, class Item, class Output, class... Options>
void require_group_fits([[maybe_unused]] call& algorithm, [[maybe_unused]] std::size_t longest) {
  if constexpr (is_tuple<Given> && member_count<Given> == member_count<Item>) {
    using first = std::integral_constant<std::size_t, 0>;
    const auto each = [&](auto self, auto index) -> void {
      constexpr std::size_t which = decltype(index)::value;
      if constexpr (which < member_count<Item>) {
        detail::require_group_fits<member_t<which, Given>, member_t<which, Item>,
                                   typename member_output<which, Output>::type>(algorithm, longest);
        self(self, std::integral_constant<std::size_t, which + 1>{});
      }
    };
    each(each, first{});
  } else if constexpr (is_any_of<Given, op::arg_min, op::arg_max>) {
    algorithm.integers<
        std::conditional_t<takes_pairs<Output>, typename member_output<1, Output>::type, Output>>(
        "an index", max_of<std::size_t>(longest, 1) - 1, 1);
  } else if constexpr (std::is_same_v<Given, op::mean> &&
                       !has_option<accumulator_kind, Options...>) {
    using bound = decltype(detail::bind_for_output<Item, Output>(op::mean{}));
    algorithm.require(
        longest <= longest_exact_mean<bound, Item>, errc::length,
        "a mean of %zu integers may overflow its 64-bit sum; pass accumulate_as<__int128_t>",
        longest);
  }
}

}  // namespace waveprim::detail
