// Questions to the runtime about devices, streams and kernels.
#pragma once

#include "hipcub/util_temporary_storage.hpp"
#include "hipcub/util_type.hpp"

BEGIN_HIPCUB_NAMESPACE

/// -1 if there is none.
inline int CurrentDevice() {
  int device = -1;
  return HipcubDebug(hipGetDevice(&device)) == hipSuccess ? device : -1;
}

/// -1 if the runtime fails.
inline int DeviceCount() {
  int count = -1;
  return HipcubDebug(hipGetDeviceCount(&count)) == hipSuccess ? count : -1;
}

inline int DeviceCountUncached() { return DeviceCount(); }

inline int DeviceCountCachedValue() { return DeviceCount(); }

inline hipError_t SyncStream(hipStream_t stream) {
  return HipcubDebug(hipStreamSynchronize(stream));
}

/// 100 times the device's major version plus 10 times its minor: 900 for sm_90, 940 for gfx942.
inline hipError_t SmVersion(int& version, int device = CurrentDevice()) {
  hipDeviceProp_t properties;
  const hipError_t error = HipcubDebug(hipGetDeviceProperties(&properties, device));
  if (error == hipSuccess) {
    version = 100 * properties.major + 10 * properties.minor;
  }
  return error;
}

/// The device's version, whichever its code was compiled for.
inline hipError_t PtxVersion(int& version, int device = CurrentDevice()) {
  return SmVersion(version, device);
}

inline hipError_t PtxVersionUncached(int& version, int device = CurrentDevice()) {
  return PtxVersion(version, device);
}

/// How many blocks of `kernel` fit on one compute unit.
template <class Kernel>
hipError_t MaxSmOccupancy(int& blocks, Kernel kernel, int threads, int dynamic_bytes = 0) {
  return HipcubDebug(
      hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, dynamic_bytes));
}

END_HIPCUB_NAMESPACE
