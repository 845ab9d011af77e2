// The part of libcu++ that programs hand to CUB 3: functors, limits, tuples and type traits.
// waveprim-hipify puts this header in the place of libcu++'s.
//
// It includes libcu++ or libhipcxx where one is installed. The stand-ins here reach `cuda` and
// `cuda::std` through using-directives, so any name that the real library declares hides ours.
#pragma once

#include "hipcub/detail/operators.hpp"
#include "hipcub/detail/stand_in_iterators.hpp"

#include "waveprim/platform/hide_macros.hpp"

#if __has_include(<cuda/std/version>)
#define WAVEPRIM_HAS_LIBCUDACXX 1
#include <cuda/functional>
#include <cuda/std/array>
#include <cuda/std/cassert>
#include <cuda/std/cfloat>
#include <cuda/std/climits>
#include <cuda/std/cmath>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/functional>
#include <cuda/std/iterator>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#if __has_include(<cuda/cmath>)
#include <cuda/cmath>
#endif
#if __has_include(<cuda/iterator>)
#include <cuda/iterator>
#endif
#else
#define WAVEPRIM_HAS_LIBCUDACXX 0
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <tuple>

#define _CCCL_HOST __host__
#define _CCCL_DEVICE __device__
#define _CCCL_HOST_DEVICE __host__ __device__
#define _CCCL_FORCEINLINE __forceinline__
#define _CCCL_STD_VER (__cplusplus / 100)
#define _LIBCUDACXX_BEGIN_NAMESPACE_STD namespace cuda::std {
#define _LIBCUDACXX_END_NAMESPACE_STD }
#endif

#if __has_include(<nv/target>)
#include <nv/target>
#else
#include "hipcub/detail/targets.hpp"
#endif

BEGIN_HIPCUB_NAMESPACE
namespace detail::cuda_stand_ins {

template <class T = void>
struct maximum {
  WAVEPRIM_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const { return Max{}(a, b); }
};
template <>
struct maximum<void> : Max {};

template <class T = void>
struct minimum {
  WAVEPRIM_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const { return Min{}(a, b); }
};
template <>
struct minimum<void> : Min {};

template <class A, class B>
WAVEPRIM_HOST_DEVICE constexpr auto ceil_div(A a, B b) {
  return hipcub::DivideAndRoundUp<decltype(a / b), decltype(a / b)>(a, b);
}

template <class A, class B>
WAVEPRIM_HOST_DEVICE constexpr auto round_up(A a, B b) {
  return cuda_stand_ins::ceil_div(a, b) * b;
}

template <class A, class B>
WAVEPRIM_HOST_DEVICE constexpr auto round_down(A a, B b) {
  return a / b * b;
}

using iterator_stand_ins::constant_iterator;
using iterator_stand_ins::counting_iterator;
using iterator_stand_ins::make_constant_iterator;
using iterator_stand_ins::make_counting_iterator;
using iterator_stand_ins::make_discard_iterator;
using iterator_stand_ins::make_transform_iterator;
using iterator_stand_ins::transform_iterator;
using discard_iterator = iterator_stand_ins::discard_iterator<>;

}  // namespace detail::cuda_stand_ins

namespace detail {

/// The limits of a float of 16 bits, of which `std::numeric_limits` would give zeros.
template <class T>
struct short_float_limits : std::numeric_limits<float> {
  static constexpr bool is_half = std::is_same_v<T, waveprim::half>;
  static constexpr bool is_iec559 = is_half;
  static constexpr int digits = is_half ? 11 : 8;
  static constexpr int digits10 = is_half ? 3 : 2;
  static constexpr int max_digits10 = is_half ? 5 : 4;
  static constexpr int min_exponent = is_half ? -13 : -125;
  static constexpr int min_exponent10 = is_half ? -4 : -37;
  static constexpr int max_exponent = is_half ? 16 : 128;
  static constexpr int max_exponent10 = is_half ? 4 : 38;

  WAVEPRIM_HOST_DEVICE static T min() { return with_bits(1 << (digits - 1)); }
  WAVEPRIM_HOST_DEVICE static T max() { return FpLimits<T>::Max(); }
  WAVEPRIM_HOST_DEVICE static T lowest() { return FpLimits<T>::Lowest(); }
  WAVEPRIM_HOST_DEVICE static T epsilon() { return native::convert<T>(1.0F / (1 << (digits - 1))); }
  WAVEPRIM_HOST_DEVICE static T round_error() { return native::convert<T>(0.5F); }
  WAVEPRIM_HOST_DEVICE static T denorm_min() { return with_bits(1); }
  WAVEPRIM_HOST_DEVICE static T infinity() { return native::highest<T>(); }
  WAVEPRIM_HOST_DEVICE static T quiet_NaN() { return native::quiet_nan<T>(); }
  WAVEPRIM_HOST_DEVICE static T signaling_NaN() {
    return with_bits(native::copy_bits<std::uint16_t>(infinity()) | 1 << (digits - 3));
  }

 private:
  WAVEPRIM_HOST_DEVICE static T with_bits(int bits) {
    return native::copy_bits<T>(static_cast<std::uint16_t>(bits));
  }
};

}  // namespace detail
END_HIPCUB_NAMESPACE

namespace cuda {

using namespace ::hipcub::detail::cuda_stand_ins;  // NOLINT(google-build-using-namespace)

#if !WAVEPRIM_HAS_LIBCUDACXX
// Under clang, whatever is constexpr in the standard library runs on the GPU too.
namespace std {

using namespace ::std;  // NOLINT(google-build-using-namespace)

template <class T>
class numeric_limits
    : public ::std::conditional_t<
          ::waveprim::detail::is_short_float<remove_cv_t<T>> && sizeof(T) == 2,
          ::hipcub::detail::short_float_limits<remove_cv_t<T>>, ::std::numeric_limits<T>> {};

struct identity {
  template <class T>
  WAVEPRIM_HOST_DEVICE constexpr T&& operator()(T&& item) const {
    return static_cast<T&&>(item);
  }
};

template <class T>
WAVEPRIM_HOST_DEVICE constexpr void swap(T& a, T& b) {
  T first = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(first);
}

}  // namespace std
#endif

}  // namespace cuda

#include "waveprim/platform/restore_macros.hpp"

BEGIN_HIPCUB_NAMESPACE
namespace detail {

template <class T>
struct twin<::cuda::maximum<T>> : twin_is<waveprim::max_number, T> {};
template <class T>
struct twin<::cuda::minimum<T>> : twin_is<waveprim::min_number, T> {};
#if WAVEPRIM_HAS_LIBCUDACXX
template <class T>
struct twin<::cuda::std::plus<T>> : twin_is<waveprim::plus, T> {};
#endif

}  // namespace detail
END_HIPCUB_NAMESPACE
