// The macros that every hipCUB header brings.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>  // Programs count on hipCUB's headers to bring these.

#include "waveprim/platform/restore_macros.hpp"

#include "hipcub/hipcub_version.hpp"
#include "hipcub/util_deprecated.hpp"
#include "waveprim/runtime/context.hpp"

// hipCUB takes items with destructors, and moves them as bytes like any other.
template <class T>
inline constexpr bool
    waveprim::detail::is_item<T, std::enable_if_t<!std::is_trivially_destructible_v<T>>> =
        waveprim::detail::can_copy<T>::value;

// The inner namespace keeps these symbols apart from a real hipCUB's in the same program.
#define HIPCUB_NAMESPACE hipcub
#define BEGIN_HIPCUB_NAMESPACE \
  namespace hipcub {           \
  inline namespace on_waveprim {
#define END_HIPCUB_NAMESPACE \
  }                          \
  }

#define HIPCUB_NS_QUALIFIER ::hipcub
// Beside a real CUB, which needs this name for itself, waveprim-hipify renames it instead.
#if !WAVEPRIM_NVIDIA && !defined(CUB_NS_QUALIFIER)
#define CUB_NS_QUALIFIER HIPCUB_NS_QUALIFIER
#endif

#define HIPCUB_HOST __host__
#define HIPCUB_DEVICE __device__
#define HIPCUB_HOST_DEVICE __host__ __device__
#define HIPCUB_FORCEINLINE __forceinline__
#define HIPCUB_SHARED_MEMORY __shared__
#define HIPCUB_RUNTIME_FUNCTION __host__

#define HIPCUB_IF_CONSTEXPR constexpr

#if !defined(HIPCUB_IS_INT128_ENABLED) && defined(__SIZEOF_INT128__)
#define HIPCUB_IS_INT128_ENABLED 1
#endif

#if WAVEPRIM_NVIDIA
#define HIPCUB_CLANG_PRAGMA(words)
#else
#define HIPCUB_CLANG_PRAGMA(words) _Pragma(#words)
#endif
#define HIPCUB_CLANG_SUPPRESS_WARNING_PUSH HIPCUB_CLANG_PRAGMA(clang diagnostic push)
#define HIPCUB_CLANG_SUPPRESS_WARNING_POP HIPCUB_CLANG_PRAGMA(clang diagnostic pop)
#define HIPCUB_CLANG_SUPPRESS_WARNING(option) HIPCUB_CLANG_PRAGMA(clang diagnostic ignored option)
#define HIPCUB_CLANG_SUPPRESS_WARNING_WITH_PUSH(option) \
  HIPCUB_CLANG_SUPPRESS_WARNING_PUSH HIPCUB_CLANG_SUPPRESS_WARNING(option)
#define HIPCUB_CLANG_SUPPRESS_DEPRECATED_PUSH \
  HIPCUB_CLANG_SUPPRESS_WARNING_WITH_PUSH("-Wdeprecated-declarations")
#define HIPCUB_CLANG_SUPPRESS_DEPRECATED_POP HIPCUB_CLANG_SUPPRESS_WARNING_POP

/// Templates take an architecture, and ignore it.
#define HIPCUB_ARCH 1

#define HIPCUB_WARP_SIZE_32 32u
#define HIPCUB_WARP_SIZE_64 64u
#define HIPCUB_MAX_WARP_SIZE HIPCUB_WARP_SIZE_64

/// Constants in device code. In host code they are the platform's widest wave.
#define HIPCUB_DEVICE_WARP_THREADS static_cast<unsigned>(::waveprim::detail::platform::wave_lanes)
#define HIPCUB_WARP_THREADS HIPCUB_DEVICE_WARP_THREADS
#define HIPCUB_LOG_WARP_THREADS (HIPCUB_WARP_THREADS == 64 ? 6 : 5)

/// The current device's, asked at run time.
#define HIPCUB_HOST_WARP_THREADS static_cast<unsigned>(::waveprim::context{}.wave_size())

#if (defined(DEBUG) || defined(_DEBUG)) && !defined(HIPCUB_STDERR)
#define HIPCUB_STDERR
#endif

BEGIN_HIPCUB_NAMESPACE

namespace detail {

namespace native = ::waveprim::detail;

#if defined(HIPCUB_STDERR)
inline constexpr bool prints_errors = true;
#else
inline constexpr bool prints_errors = false;
#endif

#if defined(HIPCUB_DEBUG_SYNC) || defined(CUB_DEBUG_SYNC)
inline constexpr bool waits_after_calls = true;
#else
inline constexpr bool waits_after_calls = false;
#endif

template <int Value>
using int_constant_t = std::integral_constant<int, Value>;

}  // namespace detail

/// Returns `error`, and with `HIPCUB_STDERR` prints it.
inline hipError_t Debug(hipError_t error, const char* file, int line) {
  if (detail::prints_errors && error != hipSuccess) {
    std::fprintf(stderr, "%s:%d: %s\n", file, line, hipGetErrorString(error));
  }
  return error;
}

inline void Log(const char* message, const char* file, int line) {
  std::printf("%s:%d: %s\n", file, line, message);
}

END_HIPCUB_NAMESPACE

#if !defined(HipcubDebug)
#define HipcubDebug(error) ::hipcub::Debug(static_cast<hipError_t>(error), __FILE__, __LINE__)
#endif
#if !defined(HipcubLog)
#define HipcubLog(message) ::hipcub::Log(message, __FILE__, __LINE__)
#endif
#if !defined(_HipcubLog)
#define _HipcubLog(...) printf(__VA_ARGS__)
#endif

// hipify-perl leaves this name as it is. Programs use it with and without a semicolon.
#if !defined(CubDebugExit)
#define CubDebugExit(error)               \
  if (HipcubDebug(error) != hipSuccess) { \
    std::exit(1);                         \
  }
#endif
