// Keeps the library's allocations and waits from ending the captures of other streams.
#pragma once

#include "waveprim/platform/target.hpp"

namespace waveprim::detail::platform {

/// A capture in the global mode forbids every thread to allocate, free or wait, and is ruined by
/// one that tries. While this object lives, its thread is exempt.
class relaxed_capture_scope {
 public:
  relaxed_capture_scope() { exchange(); }
  relaxed_capture_scope(const relaxed_capture_scope&) = delete;
  relaxed_capture_scope& operator=(const relaxed_capture_scope&) = delete;
  ~relaxed_capture_scope() { exchange(); }

 private:
  // Older HIP headers for NVIDIA lack this call.
#if WAVEPRIM_NVIDIA
  void exchange() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
#else
  void exchange() { static_cast<void>(hipThreadExchangeStreamCaptureMode(&mode_)); }
  hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
#endif
};

}  // namespace waveprim::detail::platform
