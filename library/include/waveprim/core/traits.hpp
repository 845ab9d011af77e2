// What the library needs to know about item types.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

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
#endif

template <class T>
using bits_t = typename unsigned_of_size<sizeof(T)>::type;

template <class T>
inline constexpr bool is_short_float = std::is_same_v<T, half> || platform::is_bfloat16<T>;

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

// Checks like this one are keyed by their verdict, so a mistake is told once however many types and
// functions it reaches. Whatever follows them still compiles, so that nothing buries the message.
template <bool IsPlainData>
WAVEPRIM_HOST_DEVICE void expect_plain_data() {
  static_assert(IsPlainData, "waveprim: items must be trivially copyable");
}

template <class... Items>
WAVEPRIM_HOST_DEVICE void require_plain_data() {
  expect_plain_data<(is_plain_data<Items> && ...)>();
}

template <class A, class B, class = void>
inline constexpr bool has_less = false;
template <class A, class B>
inline constexpr bool
    has_less<A, B, std::void_t<decltype(std::declval<const A&>() < std::declval<const B&>())>> =
        true;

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

/// 16-bit floats compute as `float`.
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

template <class T>
WAVEPRIM_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WAVEPRIM_HOST_DEVICE constexpr T greater_of(T a, T b) {
  return a < b ? b : a;
}

template <class T>
WAVEPRIM_HOST_DEVICE constexpr T clamp(T value, T low, T high) {
  return lesser(greater_of(value, low), high);
}

template <class T>
WAVEPRIM_HOST_DEVICE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
WAVEPRIM_HOST_DEVICE constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

/// The largest power of two that divides `bytes`, up to the widest access.
WAVEPRIM_HOST_DEVICE constexpr std::size_t widest_unit(std::size_t bytes) {
  return lesser<std::size_t>(bytes & (~bytes + 1), 16);
}

/// Room for a value whose type may have no default constructor.
template <class T, bool = is_plain_data<T>>
union uninitialized {
  T value;
  WAVEPRIM_HOST_DEVICE uninitialized() {}
};

template <class T>
union uninitialized<T, false> {
  T value;
  WAVEPRIM_HOST_DEVICE uninitialized() { require_plain_data<T>(); }
  WAVEPRIM_HOST_DEVICE uninitialized(const uninitialized& /*other*/) {}
  WAVEPRIM_HOST_DEVICE ~uninitialized() {}
};

/// Whether `T` may have padding that the compiler poisons; a C struct's padding it leaves implicit.
/// Two rules keep it from spreading: such a value becomes words only through `copy_data`, and a
/// struct that holds one is either returned in memory or holds it in a `member`.
template <class T>
inline constexpr bool has_hazardous_padding =
    platform::poisons_padding && std::is_class_v<T> && is_plain_data<T> &&
    !std::has_unique_object_representations_v<T> &&
    !(std::is_trivial_v<T> && std::is_aggregate_v<T>) && !is_number<T> &&
    platform::vector_type<T>::size == 0;

/// Copies the bytes of `Item`s, hiding each from the compiler if some may be poison.
template <class Item, std::size_t Bytes>
WAVEPRIM_HOST_DEVICE void copy_data(void* target, const void* source) {
#if WAVEPRIM_DEVICE_PASS
  if constexpr (has_hazardous_padding<Item>) {
    WAVEPRIM_UNROLL
    for (std::size_t i = 0; i < Bytes; ++i) {
      static_cast<unsigned char*>(target)[i] =
          platform::opaque(static_cast<const unsigned char*>(source)[i]);
    }
    return;
  }
#endif
  __builtin_memcpy(target, source, Bytes);
}

/// Holds a `T` within a struct that is returned in registers. Padding that travels as part of a
/// wider integer is never poisoned. A `T` of over 8 bytes travels member by member anyway.
template <class T, bool = has_hazardous_padding<T> && sizeof(T) <= 8>
struct member {
  T value;
};

template <class T>
struct member<T, true> {
  union {
    typename unsigned_of_size<alignof(T)>::type units[sizeof(T) / alignof(T)];
    T value;
  };

  member() = default;

  WAVEPRIM_HOST_DEVICE constexpr member(const T& item) : value(item) {}
};

/// As a base, makes functions return a struct that holds a hazardous `T` in memory.
template <class T, bool = has_hazardous_padding<T>>
struct padding_guard {};

template <class T>
struct padding_guard<T, true> {
  WAVEPRIM_HOST_DEVICE ~padding_guard() {}
};

/// Copies as many bytes as both have; any that `To` has beyond those are zero.
template <class To, class From>
WAVEPRIM_HOST_DEVICE To copy_bits(const From& from) {
  uninitialized<To> to;
  if constexpr (sizeof(To) > sizeof(From)) {
    __builtin_memset(static_cast<void*>(&to.value), 0, sizeof(To));
  }
  copy_data<From, lesser(sizeof(To), sizeof(From))>(&to.value, &from);
  return to.value;
}

/// An item in memory. A `bool` there is true if its byte is not zero, whichever bits are set.
template <class T>
WAVEPRIM_HOST_DEVICE decltype(auto) value_in_memory(const T& item) {
  if constexpr (std::is_same_v<T, bool>) {
    return *reinterpret_cast<const unsigned char*>(&item) != 0;
  } else {
    return item;
  }
}

/// A stand-in that no operator sees. Passing on an uninitialised value instead would let the
/// compiler assume that the path is never taken.
template <class T>
WAVEPRIM_HOST_DEVICE T zeroed() {
  return detail::copy_bits<T>(std::uint8_t{0});
}

/// A 128-bit integer, which GPU compilers can neither divide nor convert to or from a float.
template <class T>
inline constexpr bool is_long_integer = is_integer<T> && sizeof(T) == 16;

template <class Float, class Integer>
WAVEPRIM_HOST_DEVICE Float from_long_integer(Integer value) {
  const bool is_negative = is_signed_integer<Integer> && value >> 127 != 0;
  bits_t<Integer> size = is_negative ? 0 - static_cast<bits_t<Integer>>(value) : value;
  Float scale = is_negative ? -1 : 1;
  // The lowest bit remembers what is dropped, so the result is rounded only once.
  for (; size >> 64 != 0; scale *= 256) {
    size = size >> 8 | ((size & 255) != 0 ? 1 : 0);
  }
  return static_cast<Float>(static_cast<std::uint64_t>(size)) * scale;
}

template <class Integer>
WAVEPRIM_HOST_DEVICE Integer to_long_integer(double value) {
  const double size = value < 0 ? -value : value;
  const auto high = static_cast<std::uint64_t>(size * 0x1p-64);
  const auto low = static_cast<std::uint64_t>(size - static_cast<double>(high) * 0x1p64);
  const bits_t<Integer> whole = bits_t<Integer>{high} << 64 | low;
  return static_cast<Integer>(value < 0 ? 0 - whole : whole);
}

/// `static_cast` that also serves the 16-bit floats and the 128-bit integers.
template <class To, class From>
WAVEPRIM_HOST_DEVICE To convert(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (is_short_float<From> && is_number<To>) {
    return detail::convert<To>(platform::widen(from));
  } else if constexpr (is_short_float<To> && is_number<From>) {
    return platform::narrow<To>(detail::convert<float>(from));
  } else if constexpr (is_long_integer<From> && is_float<To>) {
    return detail::from_long_integer<To>(from);
  } else if constexpr (is_long_integer<To> && is_float<From>) {
    return detail::to_long_integer<To>(from);
  } else {
    return static_cast<To>(from);
  }
}

template <class T>
WAVEPRIM_HOST_DEVICE widened_t<T> widen(const T& value) {
  return detail::convert<widened_t<T>>(value);
}

/// The greatest value of a number type: +infinity for floats.
template <class T>
WAVEPRIM_HOST_DEVICE T highest() {
  if constexpr (is_float<T>) {
    return detail::convert<T>(detail::copy_bits<float>(0x7f80'0000U));
  } else if constexpr (std::is_same_v<T, bool>) {
    return true;
  } else {
    return static_cast<T>(static_cast<bits_t<T>>(~bits_t<T>{0}) >> (is_signed_integer<T> ? 1 : 0));
  }
}

/// The least value of a number type: -infinity for floats.
template <class T>
WAVEPRIM_HOST_DEVICE T lowest() {
  if constexpr (is_float<T>) {
    return detail::convert<T>(-highest<float>());
  } else if constexpr (std::is_same_v<T, bool>) {
    return false;
  } else {
    return static_cast<T>(~highest<T>());
  }
}

template <class T>
WAVEPRIM_HOST_DEVICE T quiet_nan() {
  return detail::convert<T>(detail::copy_bits<float>(0x7fc0'0000U));
}

/// An integer, or what stands for one: an enumerator, or HIP 5's `blockDim.x`.
template <class T>
WAVEPRIM_HOST_DEVICE constexpr auto to_integer(const T& value) {
  static_assert(is_integer<decltype(+value)>,
                "waveprim: a length, count or distance must be an integer");
  return +value;
}

/// Any integer as a length. Negative values stay negative, for calls to refuse.
template <class T>
WAVEPRIM_HOST_DEVICE constexpr std::int64_t to_length(const T& given) {
  const auto value = detail::to_integer(given);
  using Integer = plain_t<decltype(value)>;
  if constexpr (sizeof(Integer) > sizeof(std::int64_t)) {
    if (static_cast<Integer>(static_cast<std::int64_t>(value)) != value) {
      return -1;
    }
  }
  return static_cast<std::int64_t>(value);
}

/// Any integer, held to [0, limit].
template <class T>
WAVEPRIM_HOST_DEVICE constexpr std::uint64_t clamp_count(const T& given, std::uint64_t limit) {
  const auto value = detail::to_integer(given);
  if (!(value > 0)) {
    return 0;
  }
  return static_cast<bits_t<decltype(value)>>(value) < limit ? static_cast<std::uint64_t>(value)
                                                             : limit;
}

}  // namespace detail
}  // namespace waveprim
