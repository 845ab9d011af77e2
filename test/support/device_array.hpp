// Device memory for tests and benchmarks.
#pragma once

#include <hip/hip_runtime.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "waveprim/core/ranges.hpp"

namespace wp = waveprim;

namespace support {

inline void check_hip(hipError_t error) {
  if (error != hipSuccess) {
    throw std::runtime_error(std::string("HIP failed: ") + hipGetErrorString(error));
  }
}

/// Fills memory that nothing has written yet.
inline constexpr unsigned char untouched_byte = 0xa5;

template <class T>
T untouched() {
  wp::detail::uninitialized<T> item;
  std::memset(static_cast<void*>(&item.value), untouched_byte, sizeof(T));
  return item.value;
}

/// Managed memory is fine-grained, and so out of reach of some atomics on most AMD GPUs.
enum class memory_kind { device, managed };

/// Starts `offset` items into its allocation and ends exactly with it, so that the simulator
/// reports any access past the end.
template <class T>
class device_array {
 public:
  explicit device_array(std::size_t size, std::size_t offset = 0,
                        memory_kind kind = memory_kind::device)
      : size_(size), offset_(offset) {
    const std::size_t bytes = (size + offset) * sizeof(T);
    void* memory = nullptr;
    const std::size_t room = bytes == 0 ? 1 : bytes;
    check_hip(kind == memory_kind::device ? hipMalloc(&memory, room)
                                          : hipMallocManaged(&memory, room));
    memory_.reset(memory, [](void* owned) { static_cast<void>(hipFree(owned)); });
    check_hip(hipMemset(memory, untouched_byte, bytes));
    check_hip(hipDeviceSynchronize());
  }

  explicit device_array(const std::vector<T>& items, std::size_t offset = 0,
                        memory_kind kind = memory_kind::device)
      : device_array(items.size(), offset, kind) {
    assign(items);
  }

  void assign(const std::vector<T>& items) {
    copy(data(), items.data(), items.size() * sizeof(T), hipMemcpyHostToDevice);
  }

  T* data() const { return static_cast<T*>(memory_.get()) + offset_; }
  std::size_t size() const { return size_; }
  wp::span<T> span() const { return {data(), size_}; }

  /// Waits for the GPU. Whether nothing was written before the start.
  bool is_intact() const {
    std::vector<unsigned char> before(offset_ * sizeof(T));
    copy(before.data(), memory_.get(), before.size(), hipMemcpyDeviceToHost);
    return before == std::vector<unsigned char>(before.size(), untouched_byte);
  }

  /// Waits for the GPU.
  std::vector<T> read() const {
    if (!is_intact()) {
      throw std::runtime_error("memory before the start of an array was written");
    }
    std::vector<T> items(size_, untouched<T>());
    copy(items.data(), data(), size_ * sizeof(T), hipMemcpyDeviceToHost);
    return items;
  }

  T front() const { return read().front(); }

 private:
  static void copy(void* target, const void* source, std::size_t bytes, hipMemcpyKind kind) {
    check_hip(hipDeviceSynchronize());
    if (bytes > 0) {
      check_hip(hipMemcpy(target, source, bytes, kind));
      check_hip(hipDeviceSynchronize());
    }
  }

  std::shared_ptr<void> memory_;
  std::size_t size_;
  std::size_t offset_;
};

}  // namespace support
