// The item type of zipped ranges.
#pragma once

#include <utility>

#include "waveprim/core/convert.hpp"

namespace waveprim {
namespace detail {

template <std::size_t Index, class T>
struct tuple_member : member<T> {};

template <class Indices, class... Types>
struct tuple_members;

template <std::size_t... Indices, class... Types>
struct tuple_members<std::index_sequence<Indices...>, Types...> : tuple_member<Indices, Types>... {
  tuple_members() = default;
  WAVEPRIM_HOST_DEVICE constexpr explicit tuple_members(const Types&... values)
      : tuple_member<Indices, Types>{{values}}... {}
};

}  // namespace detail

/// A tuple that is trivially copyable and usable in kernels. It supports `get<I>`, structured
/// bindings, `==` and `<` (lexicographic). Library operators work on each member.
template <class... Types>
struct tuple : detail::tuple_members<std::index_sequence_for<Types...>, Types...> {
  tuple() = default;
  WAVEPRIM_HOST_DEVICE constexpr tuple(const Types&... values)
      : detail::tuple_members<std::index_sequence_for<Types...>, Types...>(values...) {}
};

template <class... Types>
tuple(Types...) -> tuple<Types...>;

/// Member `Index` of a `tuple`.
template <std::size_t Index, class T>
WAVEPRIM_HOST_DEVICE constexpr T& get(detail::tuple_member<Index, T>& member) {
  return member.value;
}

template <std::size_t Index, class T>
WAVEPRIM_HOST_DEVICE constexpr const T& get(const detail::tuple_member<Index, T>& member) {
  return member.value;
}

template <std::size_t Index, class T>
WAVEPRIM_HOST_DEVICE constexpr T&& get(detail::tuple_member<Index, T>&& member) {
  return static_cast<T&&>(member.value);
}

namespace detail {

template <class... Types>
inline constexpr bool has_hazardous_padding<tuple<Types...>> =
    std::disjunction_v<std::bool_constant<has_hazardous_padding<Types>>...> ||
    (platform::poisons_padding && sizeof(tuple<Types...>) != (sizeof(Types) + ...));

template <class T>
inline constexpr bool is_tuple = false;
template <class... Types>
inline constexpr bool is_tuple<tuple<Types...>> = true;

template <std::size_t Index, class T>
WAVEPRIM_HOST_DEVICE type_tag<T> member_tag(const tuple_member<Index, T>*);

template <std::size_t Index, class Tuple>
using member_t = typename decltype(member_tag<Index>(static_cast<Tuple*>(nullptr)))::type;

template <class Function, std::size_t... Indices>
WAVEPRIM_DEVICE void for_each_index(Function function, std::index_sequence<Indices...>) {
  (function(std::integral_constant<std::size_t, Indices>{}), ...);
}

/// Calls `function` with a `std::integral_constant` for each index below `Count`, in order.
template <std::size_t Count, class Function>
WAVEPRIM_DEVICE void for_each_index(Function function) {
  detail::for_each_index(function, std::make_index_sequence<Count>{});
}

template <class Tuple, std::size_t... Indices>
WAVEPRIM_HOST_DEVICE bool tuples_equal(const Tuple& a, const Tuple& b,
                                       std::index_sequence<Indices...>) {
  return ((detail::convert<widened_t<member_t<Indices, Tuple>>>(waveprim::get<Indices>(a)) ==
           detail::convert<widened_t<member_t<Indices, Tuple>>>(waveprim::get<Indices>(b))) &&
          ...);
}

template <std::size_t Index, class... Types>
WAVEPRIM_HOST_DEVICE bool tuple_less(const tuple<Types...>& a, const tuple<Types...>& b) {
  if constexpr (Index == sizeof...(Types)) {
    return false;
  } else {
    using member = widened_t<member_t<Index, tuple<Types...>>>;
    const auto left = detail::convert<member>(waveprim::get<Index>(a));
    const auto right = detail::convert<member>(waveprim::get<Index>(b));
    return left < right || (!(right < left) && detail::tuple_less<Index + 1>(a, b));
  }
}

}  // namespace detail

/// Whether all members are equal.
template <class... Types>
WAVEPRIM_HOST_DEVICE bool operator==(const tuple<Types...>& a, const tuple<Types...>& b) {
  return detail::tuples_equal(a, b, std::index_sequence_for<Types...>{});
}

/// Whether any member differs.
template <class... Types>
WAVEPRIM_HOST_DEVICE bool operator!=(const tuple<Types...>& a, const tuple<Types...>& b) {
  return !(a == b);
}

/// The first member that differs decides.
template <class... Types>
WAVEPRIM_HOST_DEVICE bool operator<(const tuple<Types...>& a, const tuple<Types...>& b) {
  return detail::tuple_less<0>(a, b);
}

}  // namespace waveprim

/// @cond
template <class... Types>
struct std::tuple_size<waveprim::tuple<Types...>>
    : std::integral_constant<std::size_t, sizeof...(Types)> {};

template <std::size_t Index, class... Types>
struct std::tuple_element<Index, waveprim::tuple<Types...>> {
  using type = waveprim::detail::member_t<Index, waveprim::tuple<Types...>>;
};
/// @endcond
