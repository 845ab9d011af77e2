#pragma once

#include "hipcub/config.hpp"
#include "waveprim/platform/memory.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Two counters in device memory: how far a queue has been filled, and how far drained. On the host
/// each call is queued on the stream; in a kernel it takes effect at once.
template <class Offset>
class GridQueue {
 public:
  WAVEPRIM_HOST_DEVICE static std::size_t AllocationSize() { return 2 * sizeof(Offset); }

  GridQueue() = default;
  WAVEPRIM_HOST_DEVICE GridQueue(void* storage) : counters_(static_cast<Offset*>(storage)) {}

  WAVEPRIM_HOST_DEVICE hipError_t FillAndResetDrain(Offset size, hipStream_t stream = nullptr) {
    const hipError_t error = copy(counters_ + filled, &size, stream);
    return error != hipSuccess ? error : ResetDrain(stream);
  }

  WAVEPRIM_HOST_DEVICE hipError_t ResetDrain(hipStream_t stream = nullptr) {
    return clear(drained, stream);
  }

  WAVEPRIM_HOST_DEVICE hipError_t ResetFill(hipStream_t stream = nullptr) {
    return clear(filled, stream);
  }

  WAVEPRIM_HOST_DEVICE hipError_t FillSize(Offset& size, hipStream_t stream = nullptr) {
    return copy(&size, counters_ + filled, stream);
  }

  /// Each claims `count` places, and returns the first.
  WAVEPRIM_DEVICE Offset Drain(Offset count) { return advance(drained, count); }
  WAVEPRIM_DEVICE Offset Fill(Offset count) { return advance(filled, count); }

 private:
  enum counter { filled, drained };

  WAVEPRIM_HOST_DEVICE static hipError_t copy(Offset* target, const Offset* source,
                                              [[maybe_unused]] hipStream_t stream) {
#if WAVEPRIM_DEVICE_PASS
    *target = *source;
    return hipSuccess;
#else
    return HipcubDebug(hipMemcpyAsync(target, source, sizeof(Offset), hipMemcpyDefault, stream));
#endif
  }

  WAVEPRIM_HOST_DEVICE hipError_t clear(counter which, [[maybe_unused]] hipStream_t stream) {
#if WAVEPRIM_DEVICE_PASS
    counters_[which] = 0;
    return hipSuccess;
#else
    return HipcubDebug(hipMemsetAsync(counters_ + which, 0, sizeof(Offset), stream));
#endif
  }

  WAVEPRIM_DEVICE Offset advance(counter which, Offset count) {
    using word = detail::native::bits_t<Offset>;
    return static_cast<Offset>(detail::native::platform::fetch_add_relaxed(
        reinterpret_cast<word*>(counters_ + which), static_cast<word>(count)));
  }

  Offset* counters_ = nullptr;
};

template <class Offset>
__global__ void FillAndResetDrainKernel(GridQueue<Offset> queue, Offset size) {
  static_cast<void>(queue.FillAndResetDrain(size));
}

END_HIPCUB_NAMESPACE
