// Asks the runtime who owns a pointer. The answer's form differs between versions.
#pragma once

#include "waveprim/platform/target.hpp"

namespace waveprim::detail::platform {

struct pointer_owner {
  enum { unknown, one_device, every_device } kind;
  int device;
};

inline pointer_owner owner_of(const void* pointer) {
#if WAVEPRIM_NVIDIA
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    return {pointer_owner::unknown, 0};
  }
  const bool known = attributes.type != cudaMemoryTypeUnregistered;
  const bool on_device = attributes.type == cudaMemoryTypeDevice;
#else
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, pointer) != hipSuccess) {
    static_cast<void>(hipGetLastError());  // The failure is our answer, not the caller's error.
    return {pointer_owner::unknown, 0};
  }
#if HIP_VERSION_MAJOR >= 6
  const bool known = attributes.type != hipMemoryTypeUnregistered;
  const bool on_device = attributes.type == hipMemoryTypeDevice && attributes.isManaged == 0;
#else
  const bool known = true;
  const bool on_device = attributes.memoryType == hipMemoryTypeDevice && attributes.isManaged == 0;
#endif
#endif
  if (!known) {
    return {pointer_owner::unknown, 0};
  }
  return {on_device ? pointer_owner::one_device : pointer_owner::every_device, attributes.device};
}

}  // namespace waveprim::detail::platform
