// The peer's segmented sort. Include this before any other of the peer's algorithms.
#pragma once

#include "peer.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/device/device_segmented_sort.cuh>
#else
// For long segments on wave32, ROCm 5.3 scans 256 threads in storage for 128, and so reads past its
// LDS. A GPU gives zeros there, but the simulator stops, so these launches get a little more LDS.
#pragma push_macro("hipLaunchKernelGGL")
#undef hipLaunchKernelGGL
#define hipLaunchKernelGGL(kernel, blocks, threads, lds, stream, ...) \
  (kernel)<<<(blocks), (threads), (lds) + 32, (stream)>>>(__VA_ARGS__)
#include <rocprim/device/device_segmented_radix_sort.hpp>
#pragma pop_macro("hipLaunchKernelGGL")
#endif
