// What the library needs of stream capture: to allocate during one, and to outlive its graph.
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

struct capture_info {
  unsigned long long id;  // No two captures of a process have the same.
  hipGraph_t graph;
};

/// Gives false unless the stream has a capture that is still valid.
inline bool describe_capture(hipStream_t stream, capture_info& info) {
  hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
#if WAVEPRIM_NVIDIA
  const bool is_answered =
      cudaStreamGetCaptureInfo(stream, &state, &info.id, &info.graph) == cudaSuccess;
#elif HIP_VERSION_MAJOR >= 6
  const bool is_answered = hipStreamGetCaptureInfo_v2(stream, &state, &info.id, &info.graph,
                                                      nullptr, nullptr) == hipSuccess;
#else
  const bool is_answered = hipStreamGetCaptureInfo(stream, &state, &info.id) == hipSuccess;
#endif
  return is_answered && state == hipStreamCaptureStatusActive;
}

/// Has the runtime call `notify(data)`, from any thread, once the graph, its copies and executable
/// forms and their launches have all gone, or soon if this fails. HIP 5 never calls it.
inline hipError_t call_after_graph([[maybe_unused]] const capture_info& capture,
                                   [[maybe_unused]] void (*notify)(void*),
                                   [[maybe_unused]] void* data) {
#if WAVEPRIM_NVIDIA
  cudaUserObject_t object = nullptr;
  cudaError_t error =
      cudaUserObjectCreate(&object, data, notify, 1, cudaUserObjectNoDestructorSync);
  if (error != cudaSuccess) {
    notify(data);
    return hipErrorUnknown;
  }
  error = cudaGraphRetainUserObject(capture.graph, object, 1, cudaGraphUserObjectMove);
  if (error != cudaSuccess) {
    static_cast<void>(cudaUserObjectRelease(object, 1));
  }
  return error == cudaSuccess ? hipSuccess : hipErrorUnknown;
#elif HIP_VERSION_MAJOR >= 6
  hipUserObject_t object = nullptr;
  hipError_t error = hipUserObjectCreate(&object, data, notify, 1, hipUserObjectNoDestructorSync);
  if (error != hipSuccess) {
    notify(data);
    return error;
  }
  error = hipGraphRetainUserObject(capture.graph, object, 1, hipGraphUserObjectMove);
  if (error != hipSuccess) {
    static_cast<void>(hipUserObjectRelease(object, 1));
  }
  return error;
#else
  return hipSuccess;
#endif
}

}  // namespace waveprim::detail::platform
