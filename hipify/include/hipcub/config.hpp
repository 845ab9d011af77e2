// The macros that every hipCUB header brings.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "hipcub/hipcub_version.hpp"
#include "waveprim/runtime/context.hpp"

// The inner namespace keeps these symbols apart from a real hipCUB's in the same program.
#define HIPCUB_NAMESPACE hipcub
#define BEGIN_HIPCUB_NAMESPACE \
  namespace hipcub {           \
  inline namespace on_waveprim {
#define END_HIPCUB_NAMESPACE \
  }                          \
  }

#define HIPCUB_HOST __host__
#define HIPCUB_DEVICE __device__
#define HIPCUB_HOST_DEVICE __host__ __device__
#define HIPCUB_FORCEINLINE __forceinline__
#define HIPCUB_SHARED_MEMORY __shared__
#define HIPCUB_RUNTIME_FUNCTION __host__

/// Templates take an architecture, and ignore it.
#define HIPCUB_ARCH 1

#define HIPCUB_WARP_SIZE_32 32u
#define HIPCUB_WARP_SIZE_64 64u
#define HIPCUB_MAX_WARP_SIZE HIPCUB_WARP_SIZE_64

/// Constants in device code. In host code they are the platform's widest wave.
#define HIPCUB_DEVICE_WARP_THREADS static_cast<unsigned>(::waveprim::detail::platform::wave_lanes)
#define HIPCUB_WARP_THREADS HIPCUB_DEVICE_WARP_THREADS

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
