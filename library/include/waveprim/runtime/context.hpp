// A stream, its device and the scratch memory that algorithms need.
#pragma once

#include <atomic>

#include "waveprim/core/convert.hpp"
#include "waveprim/runtime/graph_scratch.hpp"
#include "waveprim/runtime/turns.hpp"

namespace waveprim {

class context;

/// What `scratch_bytes` found: the calls' status, and the largest size that any needs.
struct [[nodiscard]] scratch_size {
  waveprim::status status;
  std::size_t bytes;
};

template <class Calls>
scratch_size scratch_bytes(const context& ctx, Calls&& calls);

namespace detail {

class call;
class context_settings;
class tuning_scope;

/// 0 if there is no such device. Asked once per process.
inline int wave_size_of(int device) {
  constexpr int remembered = 64;
  static std::atomic<int> sizes[remembered];
  const bool has_slot = device >= 0 && device < remembered;
  int size = has_slot ? sizes[device].load(std::memory_order_relaxed) : 0;
  if (size == 0 && device >= 0) {
    if (hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, device) != hipSuccess) {
      return 0;
    }
    if (has_slot) {
      sizes[device].store(size, std::memory_order_relaxed);
    }
  }
  return size;
}

}  // namespace detail

/// Belongs to the device that is current when it is made; its calls give `errc::device` if the
/// stream is another's. Making one allocates nothing and cannot fail. Threads that share one take
/// turns.
class context {
 public:
  /// Owns its scratch, which grows so that a warm call allocates nothing. A captured call gets
  /// scratch of its graph's own instead, so the graph may run on any stream and outlive the
  /// context.
  context() noexcept : context(hipStream_t{}) {}
  explicit context(hipStream_t stream) noexcept : stream_(stream) {
    if (hipGetDevice(&device_) != hipSuccess) {
      device_ = -1;
    }
  }

  /// Calls `allocator.allocate(bytes, stream)` and `allocator.deallocate(pointer, bytes, stream)`
  /// at most once per call, and keeps nothing. The allocator must outlive the context, and must not
  /// hand the memory to work outside the stream's order. A captured call gets scratch of its
  /// graph's own instead, since the allocator would take its memory back before the first replay.
  template <class Allocator>
  context(hipStream_t stream, Allocator& allocator) noexcept : context(stream) {
    source_ = source::allocator;
    allocator_ = detail::allocator_reference{&allocator};
  }

  /// Uses a buffer of any alignment and contents, which is the caller's again between calls. To a
  /// captured call it is an argument like any other, which each replay uses.
  template <class Integer>
  context(hipStream_t stream, void* buffer, Integer bytes) noexcept : context(stream) {
    source_ = source::fixed;
    buffer_ = buffer;
    bytes_ = buffer == nullptr ? 0 : detail::clamp_count(bytes, SIZE_MAX);
  }

  context(context&&) noexcept = default;
  context& operator=(context&&) noexcept = default;
  ~context() {
    // Freeing its own buffers waits for the GPU in any case.
    if (!owned_.is_empty()) {
      static_cast<void>(graphs_.release());
    }
  }

  hipStream_t stream() const { return stream_; }

  /// -1 if there was no device.
  int device() const { return device_; }

  /// The lanes in a wave of the device, or 0 if there is none.
  int wave_size() const { return detail::wave_size_of(device_); }

  /// Makes calls ask the runtime who owns each span, tensor and result pointer, within views too,
  /// and give `errc::device` for plain host memory or another device's. Off by default, since each
  /// pointer costs a runtime call.
  void check_pointers(bool enabled) { checks_pointers_ = enabled; }
  bool checks_pointers() const { return checks_pointers_; }

  /// Makes sure of that much scratch, so that later calls allocate nothing. Captured calls do not
  /// use it, and during a capture an owning context does nothing.
  template <class Integer>
  status reserve(Integer bytes) {
    const char* caller = "context::reserve";
    const std::size_t size = detail::clamp_count(bytes, SIZE_MAX);
    if (source_ != source::owned || size == 0) {
      return admit(caller, size);
    }
    const auto turn = turns_.take();
    bool is_captured = false;
    status outcome = require_device(caller);
    if (outcome.ok()) {
      outcome = detail::find_capture(stream_, caller, is_captured);
    }
    if (!outcome.ok() || is_captured) {
      return outcome;
    }
    outcome = turns_.begin_work(stream_, changes_streams_, caller);
    if (outcome.ok()) {
      outcome = owned_.reserve(size, stream_, caller);
    }
    turns_.end_work(stream_);
    return outcome;
  }

  /// Waits for the GPU and frees an owning context's scratch, and that of graphs which have gone.
  /// Graphs that live keep theirs.
  status release() {
    const auto turn = turns_.take();
    if (owned_.is_empty() && !graphs_.has_idle_blocks()) {
      return {};
    }
    status outcome = detail::require_no_capture(stream_, "context::release", "end that first");
    if (!outcome.ok()) {
      return outcome;
    }
    const hipError_t own_error = owned_.release();
    const hipError_t graphs_error = graphs_.release();
    const hipError_t error = own_error != hipSuccess ? own_error : graphs_error;
    if (error != hipSuccess) {
      return detail::failure(errc::runtime, error, "context::release", "cannot free the scratch");
    }
    return {};
  }

 private:
  friend class detail::call;
  friend class detail::context_settings;
  friend class detail::tuning_scope;
  template <class Calls>
  friend scratch_size scratch_bytes(const context& ctx, Calls&& calls);

  enum class source { owned, allocator, fixed, measuring };

  status require_device(const char* caller) {
    int current = -1;
    const hipError_t error = hipGetDevice(&current);
    if (error != hipSuccess) {
      return detail::failure(errc::runtime, error, caller, "there is no GPU to use");
    }
    if (current != device_) {
      return detail::failure(errc::device, hipSuccess, caller,
                             "the context belongs to device %d, but device %d is current", device_,
                             current);
    }
    if (stream_device_ == detail::platform::unknown_device) {
      stream_device_ = detail::platform::device_of(stream_, current);
    }
    if (stream_device_ != device_ && stream_device_ != detail::platform::unknown_device) {
      return detail::failure(errc::device, hipSuccess, caller,
                             "the context belongs to device %d, but its stream to device %d",
                             device_, stream_device_);
    }
    return {};
  }

  /// Checks or notes the size, where the context does not allocate.
  status admit(const char* caller, std::size_t bytes) {
    if (source_ == source::measuring) {
      bytes_ = detail::max_of(bytes_, bytes);
    } else if (source_ == source::fixed && bytes > bytes_) {
      return detail::failure(errc::scratch, hipSuccess, caller,
                             "the scratch buffer has %zu bytes, but %zu are needed", bytes_, bytes);
    }
    return {};
  }

  /// Finds a call its scratch, with status words that are fit for use unless the call
  /// `clears_words` itself. `give_back` must follow.
  status lend(const char* caller, detail::scratch_need need, const detail::clearer& clear,
              bool clears_words, detail::scratch_memory& memory) {
    if (need.bytes() == 0) {
      return {};
    }
    if (source_ != source::fixed) {
      bool is_captured = false;
      status asked = detail::find_capture(stream_, caller, is_captured);
      if (!asked.ok()) {
        return asked;
      }
      if (is_captured) {
        return graphs_.lend(caller, device_, need, clear, memory);
      }
    }
    status outcome =
        turns_.begin_work(stream_, changes_streams_ && source_ == source::owned, caller);
    if (outcome.ok()) {
      outcome = source_ == source::owned ? owned_.reserve(need, stream_, caller)
                                         : admit(caller, need.bytes());
    }
    if (!outcome.ok()) {
      return outcome;
    }
    if (source_ == source::allocator) {
      buffer_ = allocator_.allocate(allocator_.object, need.bytes(), stream_);
      if (buffer_ == nullptr) {
        return detail::failure(errc::scratch, hipSuccess, caller, "the allocator refused %zu bytes",
                               need.bytes());
      }
    }
    memory = source_ == source::owned ? owned_.slice(need) : need.slice(buffer_);
    if (need.words == 0 || (source_ == source::owned && detail::owned_scratch::keeps_words(need))) {
      return {};
    }
    memory.has_dirty_words = clears_words;
    return clears_words ? status{} : clear(memory.words.data, need.word_bytes(), caller);
  }

  void give_back(detail::scratch_need need) {
    turns_.end_work(stream_);
    if (source_ == source::allocator && buffer_ != nullptr) {
      allocator_.deallocate(allocator_.object, std::exchange(buffer_, nullptr), need.bytes(),
                            stream_);
    }
  }

  hipStream_t stream_;
  int device_ = -1;
  int stream_device_ = detail::platform::unknown_device;  // Asked at the first call.
  bool checks_pointers_ = false;
  bool is_tuning_ = false;
  bool changes_streams_ = false;
  source source_ = source::owned;
  detail::turns turns_;
  detail::owned_scratch owned_;
  detail::graph_scratch graphs_;
  detail::allocator_reference allocator_;
  void* buffer_ = nullptr;  // The fixed one, or the allocator's during a call.
  std::size_t bytes_ = 0;   // The fixed buffer's size, or the most measured so far.
};

/// Runs `calls(c)`, which returns a status, on a context that only measures: nothing is launched
/// and no pointer is looked at. The size also serves in-place use and any smaller input.
template <class Calls>
scratch_size scratch_bytes(const context& ctx, Calls&& calls) {
  context measuring{ctx.stream_};
  measuring.device_ = ctx.device_;
  measuring.source_ = context::source::measuring;
  status outcome = calls(measuring);
  return {std::move(outcome), measuring.bytes_};
}

}  // namespace waveprim
