// Where scratch memory comes from.
#pragma once

#include <cstdint>

#include "waveprim/runtime/status.hpp"

namespace waveprim::detail {

/// Words that blocks signal each other through. Kernels leave them fit for the next call, so they
/// need clearing only when they are new or have been in the caller's hands.
struct signal_words {
  std::uint64_t* data;
  std::size_t size;
};

/// A line of memory, which is also the slack that lets any buffer be aligned.
inline constexpr std::size_t scratch_alignment = 64;

constexpr std::size_t scratch_bytes_for(std::size_t words) {
  return words == 0 ? 0 : words * sizeof(std::uint64_t) + scratch_alignment;
}

inline signal_words words_in(void* buffer, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(buffer);
  const std::size_t skipped = (scratch_alignment - address % scratch_alignment) % scratch_alignment;
  return {reinterpret_cast<std::uint64_t*>(address + skipped),
          (bytes - scratch_alignment) / sizeof(std::uint64_t)};
}

inline status clear(void* memory, std::size_t bytes, hipStream_t stream, const char* caller) {
  const hipError_t error = hipMemsetAsync(memory, 0, bytes, stream);
  if (error != hipSuccess) {
    return failure(errc::runtime, error, caller, "cannot clear %zu bytes of scratch", bytes);
  }
  return {};
}

/// Refuses what would end a capture on `stream`, leaving the capture valid.
inline status require_no_capture(hipStream_t stream, const char* caller, const char* advice) {
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  const hipError_t error = hipStreamIsCapturing(stream, &capture);
  if (error != hipSuccess) {
    return failure(errc::runtime, error, caller, "cannot use the context's stream");
  }
  if (capture != hipStreamCaptureStatusNone) {
    return failure(errc::scratch, hipSuccess, caller, "the stream is being captured: %s", advice);
  }
  return {};
}

/// A buffer that starts out zeroed and only grows. Outgrown ones stay, since queued work and graphs
/// may still use them and freeing would wait for the GPU.
class growing_buffer {
 public:
  growing_buffer() = default;
  growing_buffer(growing_buffer&& other) noexcept { swap(other); }
  growing_buffer& operator=(growing_buffer&& other) noexcept {
    growing_buffer taken{std::move(other)};
    swap(taken);
    return *this;
  }
  ~growing_buffer() { static_cast<void>(release()); }

  void* data() const { return count_ == 0 ? nullptr : buffers_[count_ - 1]; }
  std::size_t size() const { return size_; }

  status reserve(std::size_t bytes, hipStream_t stream, const char* caller) {
    if (bytes <= size_) {
      return {};
    }
    char advice[160];
    std::snprintf(advice, sizeof advice,
                  "scratch cannot grow from %zu to %zu bytes; call reserve() before the capture",
                  size_, bytes);
    status outcome = require_no_capture(stream, caller, advice);
    if (!outcome.ok()) {
      return outcome;
    }
    const std::size_t least = size_ == 0 ? first_size : 2 * size_;
    const std::size_t size = bytes < least ? least : bytes;
    void* buffer = nullptr;
    const hipError_t error = hipMalloc(&buffer, size);
    if (error != hipSuccess) {
      return failure(errc::scratch, error, caller, "cannot allocate %zu bytes of scratch", size);
    }
    outcome = clear(buffer, size, stream, caller);
    if (!outcome.ok()) {
      static_cast<void>(hipFree(buffer));
      return outcome;
    }
    buffers_[count_++] = buffer;
    size_ = size;
    return {};
  }

  /// `hipFree` waits for the work that uses a buffer.
  hipError_t release() {
    hipError_t first_error = hipSuccess;
    for (; count_ > 0; --count_) {
      const hipError_t error = hipFree(buffers_[count_ - 1]);
      first_error = first_error == hipSuccess ? error : first_error;
    }
    size_ = 0;
    return first_error;
  }

 private:
  static constexpr std::size_t first_size = std::size_t{1} << 16;

  void swap(growing_buffer& other) noexcept {
    std::swap(buffers_, other.buffers_);
    std::swap(count_, other.count_);
    std::swap(size_, other.size_);
  }

  void* buffers_[48] = {};  // Sizes at least double, so no address space holds more.
  int count_ = 0;
  std::size_t size_ = 0;
};

/// The caller's allocator, whatever its type.
struct allocator_reference {
  void* object = nullptr;
  void* (*allocate)(void*, std::size_t, hipStream_t) = nullptr;
  void (*deallocate)(void*, void*, std::size_t, hipStream_t) = nullptr;

  allocator_reference() = default;

  template <class Allocator>
  explicit allocator_reference(Allocator* allocator)
      : object(const_cast<void*>(static_cast<const void*>(allocator))),
        allocate([](void* self, std::size_t bytes, hipStream_t stream) -> void* {
          return static_cast<Allocator*>(self)->allocate(bytes, stream);
        }),
        deallocate([](void* self, void* memory, std::size_t bytes, hipStream_t stream) {
          using pointer = decltype(std::declval<Allocator&>().allocate(bytes, stream));
          static_cast<Allocator*>(self)->deallocate(static_cast<pointer>(memory), bytes, stream);
        }) {}
};

}  // namespace waveprim::detail
