// Where scratch memory comes from.
#pragma once

#include <cstdint>

#include "waveprim/core/traits.hpp"
#include "waveprim/platform/capture.hpp"
#include "waveprim/runtime/status.hpp"

namespace waveprim::detail {

/// The words through which blocks publish values. Kernels leave them fit for the next call, so they
/// need clearing only when they are new or have been in the caller's hands.
struct status_words {
  std::uint64_t* data;
  std::size_t size;
};

/// A line of memory, which is also the slack that lets any buffer be aligned.
inline constexpr std::size_t scratch_alignment = 64;

struct scratch_memory {
  status_words words;
  void* arrays;
  bool has_dirty_words = false;  // The call has offered to clear them.
};

/// Lays a call's arrays one after another, and notes the most bytes that they take at once.
struct array_stack {
  std::uintptr_t base = 0;
  std::size_t used = 0;
  std::size_t peak = 0;

  /// The address of `count` items, aligned to `scratch_alignment` and for `T`.
  template <class T>
  std::uintptr_t take(std::size_t count) {
    const auto address = round_up<std::uintptr_t>(base + used, alignof(T));
    used += round_up(count * sizeof(T), scratch_alignment) +
            (alignof(T) > scratch_alignment ? alignof(T) : 0);
    peak = max_of(peak, used);
    return address;
  }

  template <class Steps>
  void borrowing(Steps steps) {
    const std::size_t before = used;
    steps();
    used = before;
  }

  /// Starts again, in memory that has room for `peak` bytes.
  void restart_at(const void* memory) {
    base = reinterpret_cast<std::uintptr_t>(memory);
    used = 0;
  }
};

/// What a call needs: status words, and the bytes of its arrays.
struct scratch_need {
  std::size_t words;
  std::size_t array_bytes;

  constexpr std::size_t word_bytes() const {
    return round_up(words * sizeof(std::uint64_t), scratch_alignment);
  }

  /// The size of one buffer of any alignment that holds both.
  constexpr std::size_t bytes() const {
    return words == 0 && array_bytes == 0 ? 0 : scratch_alignment + word_bytes() + array_bytes;
  }

  scratch_memory slice(void* buffer) const {
    const auto first = round_up(reinterpret_cast<std::uintptr_t>(buffer), scratch_alignment);
    return {{reinterpret_cast<std::uint64_t*>(first), words},
            reinterpret_cast<void*>(first + word_bytes())};
  }
};

inline status find_capture(hipStream_t stream, const char* caller, bool& is_captured) {
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  const hipError_t error = hipStreamIsCapturing(stream, &capture);
  if (error != hipSuccess) {
    return failure(errc::runtime, error, caller, "cannot use the context's stream");
  }
  is_captured = capture != hipStreamCaptureStatusNone;
  return {};
}

/// Refuses what would end a capture on `stream`, leaving the capture valid.
inline status require_no_capture(hipStream_t stream, const char* caller, const char* advice,
                                 errc code = errc::scratch) {
  bool is_captured = false;
  status outcome = find_capture(stream, caller, is_captured);
  if (is_captured) {
    return failure(code, hipSuccess, caller, "the stream is being captured: %s", advice);
  }
  return outcome;
}

/// Ruins no capture, whichever stream or thread it is on.
inline status allocate_scratch(void*& memory, std::size_t bytes, const char* caller) {
  const platform::relaxed_capture_scope relaxed;
  const hipError_t error = hipMalloc(&memory, bytes);
  if (error != hipSuccess) {
    return failure(errc::scratch, error, caller, "cannot allocate %zu bytes of scratch", bytes);
  }
  return {};
}

/// Waits for the work that uses the memory.
inline hipError_t free_scratch(void* memory) {
  const platform::relaxed_capture_scope relaxed;
  return hipFree(memory);
}

/// A buffer that only grows, for calls that are not captured. Outgrown ones stay, since queued work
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

  status reserve(std::size_t bytes, bool zeroed, hipStream_t stream, const char* caller) {
    return bytes <= size_ ? status{} : grow(bytes, zeroed, stream, caller);
  }

  WAVEPRIM_COLD status grow(std::size_t bytes, bool zeroed, hipStream_t stream,
                            const char* caller) {
    const std::size_t least = size_ == 0 ? first_size : 2 * size_;
    const std::size_t size = bytes < least ? least : bytes;
    void* buffer = nullptr;
    status outcome = allocate_scratch(buffer, size, caller);
    if (!outcome.ok()) {
      return outcome;
    }
    // No graph ever holds this memset, so it is safe on every runtime.
    const hipError_t error = zeroed ? hipMemsetAsync(buffer, 0, size, stream) : hipSuccess;
    if (error != hipSuccess) {
      static_cast<void>(free_scratch(buffer));
      return failure(errc::runtime, error, caller, "cannot clear %zu bytes of scratch", size);
    }
    buffers_[count_++] = buffer;
    size_ = size;
    return {};
  }

  hipError_t release() {
    hipError_t first_error = hipSuccess;
    for (; count_ > 0; --count_) {
      const hipError_t error = free_scratch(buffers_[count_ - 1]);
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

/// An owning context's scratch. Signal words have a buffer to themselves, where they stay fit for
/// the next call. A call that needs very many has so much work that clearing them costs nothing.
class owned_scratch {
 public:
  static constexpr bool keeps_words(scratch_need need) { return need.word_bytes() <= max_kept; }

  bool is_empty() const { return words_.size() == 0 && arrays_.size() == 0; }

  /// Serves any call that needs at most `bytes`.
  status reserve(std::size_t bytes, hipStream_t stream, const char* caller) {
    return reserve(min_of(bytes, max_kept), bytes, stream, caller);
  }

  status reserve(scratch_need need, hipStream_t stream, const char* caller) {
    return keeps_words(need) ? reserve(need.word_bytes(), need.array_bytes, stream, caller)
                             : reserve(0, need.bytes(), stream, caller);
  }

  scratch_memory slice(scratch_need need) const {
    if (!keeps_words(need)) {
      return need.slice(arrays_.data());
    }
    return {{static_cast<std::uint64_t*>(words_.data()), words_.size() / sizeof(std::uint64_t)},
            arrays_.data()};
  }

  hipError_t release() {
    const hipError_t first_error = words_.release();
    const hipError_t second_error = arrays_.release();
    return first_error == hipSuccess ? second_error : first_error;
  }

 private:
  static constexpr std::size_t max_kept = std::size_t{1} << 22;

  status reserve(std::size_t word_bytes, std::size_t array_bytes, hipStream_t stream,
                 const char* caller) {
    const status outcome = arrays_.reserve(array_bytes, /*zeroed=*/false, stream, caller);
    return outcome.ok() ? words_.reserve(word_bytes, /*zeroed=*/true, stream, caller) : outcome;
  }

  growing_buffer words_;
  growing_buffer arrays_;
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
