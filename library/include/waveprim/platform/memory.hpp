// Accesses that other blocks can observe while a kernel runs.
#pragma once

#include "waveprim/platform/target.hpp"

namespace waveprim::detail::platform {

// All are relaxed and at device scope. A word carries its own flag, so nothing needs a fence,
// which on MI300 would write back or invalidate a whole L2.

#if WAVEPRIM_NVIDIA

WAVEPRIM_DEVICE std::uint64_t load_relaxed(const std::uint64_t* word) {
  std::uint64_t value;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}

WAVEPRIM_DEVICE void store_relaxed(std::uint64_t* word, std::uint64_t value) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
}

WAVEPRIM_DEVICE std::uint64_t fetch_add_relaxed(std::uint64_t* word, std::uint64_t amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(word), amount);
}

#elif __has_builtin(__scoped_atomic_load_n)

WAVEPRIM_DEVICE std::uint64_t load_relaxed(const std::uint64_t* word) {
  return __scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

WAVEPRIM_DEVICE void store_relaxed(std::uint64_t* word, std::uint64_t value) {
  __scoped_atomic_store_n(word, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

WAVEPRIM_DEVICE std::uint64_t fetch_add_relaxed(std::uint64_t* word, std::uint64_t amount) {
  return __scoped_atomic_fetch_add(word, amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

#else

WAVEPRIM_DEVICE std::uint64_t load_relaxed(const std::uint64_t* word) {
  return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

WAVEPRIM_DEVICE void store_relaxed(std::uint64_t* word, std::uint64_t value) {
  __hip_atomic_store(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

WAVEPRIM_DEVICE std::uint64_t fetch_add_relaxed(std::uint64_t* word, std::uint64_t amount) {
  return __hip_atomic_fetch_add(word, amount, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

#endif

/// Returns once this thread's earlier loads have their values, so that another block may be told
/// that it can overwrite what they read.
WAVEPRIM_DEVICE void finish_loads() {
#if WAVEPRIM_NVIDIA
  __threadfence();
#elif defined(__GFX12__)
  asm volatile("s_wait_loadcnt 0\n\ts_wait_kmcnt 0" : : : "memory");
#elif WAVEPRIM_DEVICE_PASS
  asm volatile("s_waitcnt vmcnt(0) lgkmcnt(0)" : : : "memory");
#endif
}

}  // namespace waveprim::detail::platform
