// What the library needs to know about item types.
#pragma once

#include <type_traits>
#include <utility>

#include "waveprim/core/math.hpp"
#include "waveprim/platform/float8.hpp"
#include "waveprim/platform/numbers.hpp"

namespace waveprim {

/// The largest item or accumulator, in bytes, that a device-wide algorithm takes.
inline constexpr std::size_t max_item_bytes = 1024;

namespace detail {

template <class T>
using plain_t = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T>
struct type_tag {
  using type = T;
};

// The standard traits leave out 128-bit integers in strict modes.
template <class T>
inline constexpr bool is_integer = std::is_integral_v<T>;
template <std::size_t Bytes>
struct unsigned_of_size;
template <>
struct unsigned_of_size<1> : type_tag<std::uint8_t> {};
template <>
struct unsigned_of_size<2> : type_tag<std::uint16_t> {};
template <>
struct unsigned_of_size<4> : type_tag<std::uint32_t> {};
template <>
struct unsigned_of_size<8> : type_tag<std::uint64_t> {};
#if defined(__SIZEOF_INT128__)
template <>
inline constexpr bool is_integer<__int128_t> = true;
template <>
inline constexpr bool is_integer<__uint128_t> = true;
template <>
struct unsigned_of_size<16> : type_tag<__uint128_t> {};
using longest_integer = __int128_t;
#else
using longest_integer = std::int64_t;
#endif

template <class T>
using bits_t = typename unsigned_of_size<sizeof(T)>::type;

template <class T>
inline constexpr bool is_float8 = platform::float8_form_of<T> != platform::float8_form::none;

/// HIP keeps even the default constructor of an 8-bit float from GPUs that lack its form.
template <class T>
inline constexpr bool holds_float8 = is_float8<T>;

template <class T>
inline constexpr bool is_short_float =
    std::is_same_v<T, half> || platform::is_bfloat16<T> || is_float8<T>;

template <class T>
inline constexpr bool is_float = std::is_floating_point_v<T> || is_short_float<T>;

template <class T>
inline constexpr bool is_number = is_integer<T> || is_float<T>;

template <class Integer>
inline constexpr bool is_signed_integer =
    static_cast<Integer>(-1) < static_cast<Integer>(1) && !std::is_same_v<Integer, bool>;

/// Whether a copy of the bytes is a copy of the value. The standard's trait would refuse HIP 5's
/// vector types, and records that hold one, for their assignment operator alone.
template <class T>
inline constexpr bool is_plain_data =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// `std::is_copy_constructible` fails on a `__device__`-only constructor under hipcc.
template <class T>
struct can_copy {
  template <class U>
  WAVEPRIM_HOST_DEVICE static auto test(const U* item)
      -> decltype(void(U(*item)), std::true_type{});
  WAVEPRIM_HOST_DEVICE static std::false_type test(const void* item);

  static constexpr bool value = decltype(test(static_cast<const T*>(nullptr)))::value;
};

/// Items move between lanes, through LDS and in vectors as bytes, which no constructor sees. That
/// is safe if they own nothing, so a hand-written copy constructor is fine but a destructor is not.
template <class T, class = void>
inline constexpr bool is_item =
    std::disjunction_v<std::bool_constant<is_plain_data<T>>,
                       std::conjunction<std::is_trivially_destructible<T>, can_copy<T>>>;

template <class T>
WAVEPRIM_HOST_DEVICE void expect_item() {
  static_assert(is_item<T>, "waveprim: an item must be copyable and have a trivial destructor");
}

/// Names the first type that is no item, however many are not.
template <class First = int, class... Rest>
WAVEPRIM_HOST_DEVICE void require_item_types() {
  if constexpr (!is_item<First>) {
    expect_item<std::remove_cv_t<First>>();
  } else if constexpr (sizeof...(Rest) > 0) {
    require_item_types<Rest...>();
  }
}

template <class A, class B, class = void>
inline constexpr bool has_less = false;
template <class A, class B>
inline constexpr bool
    has_less<A, B, std::void_t<decltype(std::declval<const A&>() < std::declval<const B&>())>> =
        true;

// Checks like this one are keyed by their verdict, so a mistake is told once however many types and
// functions it reaches. Whatever follows them still compiles, so that nothing buries the message.
template <bool HasLess>
WAVEPRIM_HOST_DEVICE void expect_less() {
  static_assert(HasLess,
                "waveprim: this type has no order: give it an operator<, or pass a comparator or "
                "decomposer(f) to a call that takes one");
}

/// `a < b` on the user's types.
template <class A, class B>
WAVEPRIM_HOST_DEVICE bool is_less([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
  if constexpr (has_less<A, B>) {
    return static_cast<bool>(a < b);
  } else {
    expect_less<has_less<A, B>>();
    return false;
  }
}

/// Floats of 8 and 16 bits compute as `float`.
template <class T>
using widened_t = std::conditional_t<is_short_float<T>, float, T>;

/// A functor's result type. `std::invoke_result` fails on a `__device__`-only functor under hipcc.
template <class Function, class... Arguments>
struct result_of {
  static_assert(!platform::hides_result_type<Function>,
                "nvcc hides a __device__ lambda's result type from the host: give the lambda a "
                "trailing return type, as in [] __device__ (int x) -> int { ... }");
  using type = plain_t<decltype(std::declval<Function&>()(std::declval<Arguments>()...))>;
  static_assert(
      !std::is_void_v<type>,
      "waveprim: this functor must return a value; under nvcc, a __device__ function must "
      "also name its return type instead of using auto");
};

/// Whether a functor takes these arguments. `std::is_invocable` has the same fault.
template <class Function, class... Arguments>
struct can_call {
  template <class F>
  WAVEPRIM_HOST_DEVICE static auto test(F* function)
      -> decltype(void((*function)(std::declval<Arguments>()...)), std::true_type{}) {
    return {};
  }
  WAVEPRIM_HOST_DEVICE static std::false_type test(const void* /*function*/) { return {}; }

  static constexpr bool value = decltype(test(static_cast<Function*>(nullptr)))::value;
};

}  // namespace detail
}  // namespace waveprim
