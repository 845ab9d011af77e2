// What a stream's handle stands for: which device, and whether each thread has its own.
#pragma once

#include "waveprim/platform/target.hpp"

namespace waveprim::detail::platform {

inline bool is_per_thread(hipStream_t stream) {
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) || defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  return stream == hipStreamPerThread || stream == nullptr;
#else
  return stream == hipStreamPerThread;
#endif
}

inline constexpr int unknown_device = -1;

/// The stream's device, or `unknown_device` if the runtime cannot tell. The default and per-thread
/// streams are `current`'s.
inline int device_of(hipStream_t stream, int current) {
  // Those streams are small numbers, which older HIP would take for addresses.
  if (reinterpret_cast<std::uintptr_t>(stream) <= 2) {
    return current;
  }
  // This question also finds out whether the stream exists.
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  if (hipStreamIsCapturing(stream, &capture) != hipSuccess) {
    return unknown_device;
  }
#if !WAVEPRIM_NVIDIA
  return hipGetStreamDeviceId(stream);
#elif CUDART_VERSION >= 12080
  // CUDA does not allow the question during a capture. It fails a launch on a foreign stream.
  int device = unknown_device;
  const bool is_known =
      capture == hipStreamCaptureStatusNone && cudaStreamGetDevice(stream, &device) == cudaSuccess;
  return is_known ? device : unknown_device;
#else
  return unknown_device;
#endif
}

}  // namespace waveprim::detail::platform
