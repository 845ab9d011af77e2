// Integer arithmetic as macros, and `min` and `max`.
#pragma once

#include "hipcub/config.hpp"

#define HIPCUB_MAX(a, b) ((a) < (b) ? (b) : (a))
#define HIPCUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define HIPCUB_QUOTIENT_FLOOR(x, y) ((x) / (y))
#define HIPCUB_QUOTIENT_CEILING(x, y) (((x) + (y) - 1) / (y))
#define HIPCUB_ROUND_DOWN_NEAREST(x, y) (HIPCUB_QUOTIENT_FLOOR(x, y) * (y))
#define HIPCUB_ROUND_UP_NEAREST(x, y) (HIPCUB_QUOTIENT_CEILING(x, y) * (y))

// hipify-perl leaves these names as they are.
#if !defined(CUB_MAX)
#define CUB_MAX HIPCUB_MAX
#define CUB_MIN HIPCUB_MIN
#endif
#if !defined(CUB_QUOTIENT_FLOOR)
#define CUB_QUOTIENT_FLOOR HIPCUB_QUOTIENT_FLOOR
#define CUB_QUOTIENT_CEILING HIPCUB_QUOTIENT_CEILING
#define CUB_ROUND_DOWN_NEAREST HIPCUB_ROUND_DOWN_NEAREST
#define CUB_ROUND_UP_NEAREST HIPCUB_ROUND_UP_NEAREST
#endif

#include "waveprim/platform/hide_macros.hpp"

BEGIN_HIPCUB_NAMESPACE

template <class A, class B>
WAVEPRIM_HOST_DEVICE constexpr std::common_type_t<A, B> min(A&& a, B&& b) {
  return HIPCUB_MIN(a, b);
}

template <class A, class B>
WAVEPRIM_HOST_DEVICE constexpr std::common_type_t<A, B> max(A&& a, B&& b) {
  return HIPCUB_MAX(a, b);
}

END_HIPCUB_NAMESPACE

#include "waveprim/platform/restore_macros.hpp"
