#pragma once

#include "hipcub/config.hpp"
#include "waveprim/platform/memory.hpp"
#include "waveprim/platform/threads.hpp"

BEGIN_HIPCUB_NAMESPACE

/// A barrier across the blocks of a kernel, all of which must be running at once.
class GridBarrier {
 public:
  WAVEPRIM_DEVICE void Sync() const {
    namespace platform = detail::native::platform;
    __threadfence();
    platform::full_barrier();
    if (platform::thread_rank() == 0) {
      // Block 0 adds whatever makes a round of arrivals flip the top bit and restore the others.
      constexpr unsigned top_bit = 1U << 31;
      const unsigned blocks = gridDim.x * gridDim.y * gridDim.z;
      const bool is_first = blockIdx.x == 0 && blockIdx.y == 0 && blockIdx.z == 0;
      const unsigned before =
          platform::fetch_add_relaxed(arrivals_, is_first ? top_bit - (blocks - 1) : 1);
      while (((platform::load_relaxed(arrivals_) ^ before) & top_bit) == 0) {
        platform::back_off();
      }
      __threadfence();
    }
    platform::full_barrier();
  }

 protected:
  unsigned* arrivals_ = nullptr;
};

/// Owns the memory of a barrier. Kernels take it as a `GridBarrier`.
class GridBarrierLifetime : public GridBarrier {
 public:
  GridBarrierLifetime() = default;
  GridBarrierLifetime(const GridBarrierLifetime&) = delete;
  GridBarrierLifetime& operator=(const GridBarrierLifetime&) = delete;
  ~GridBarrierLifetime() { static_cast<void>(HostReset()); }

  hipError_t Setup(int /*blocks*/) {
    if (arrivals_ != nullptr) {
      return hipSuccess;
    }
    const hipError_t error = hipMalloc(&arrivals_, sizeof(unsigned));
    return error != hipSuccess ? error : hipMemset(arrivals_, 0, sizeof(unsigned));
  }

  hipError_t HostReset() {
    return arrivals_ == nullptr ? hipSuccess : hipFree(std::exchange(arrivals_, nullptr));
  }
};

END_HIPCUB_NAMESPACE
