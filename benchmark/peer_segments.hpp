// The peer's segmented radix sort. Include this before any other of the peer's algorithms.
#pragma once

#include "peer.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/device/device_segmented_radix_sort.cuh>
#else
// On wave32, ROCm 5.3 reads a few bytes past its LDS for long segments, at which the simulator
// stops. These launches therefore get a little more.
#pragma push_macro("hipLaunchKernelGGL")
#undef hipLaunchKernelGGL
#define hipLaunchKernelGGL(kernel, blocks, threads, lds, stream, ...) \
  (kernel)<<<(blocks), (threads), (lds) + 32, (stream)>>>(__VA_ARGS__)
#include <rocprim/device/device_segmented_radix_sort.hpp>
#pragma pop_macro("hipLaunchKernelGGL")
#endif
