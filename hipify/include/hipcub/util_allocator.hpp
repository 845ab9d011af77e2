// A device allocator that keeps freed blocks for reuse.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <map>
#include <mutex>

#include "waveprim/platform/restore_macros.hpp"

#include "hipcub/config.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Rounds sizes up to a power of `bin_growth`, with an exponent from `min_bin` to `max_bin`; larger
/// blocks are not kept. A freed block serves its own stream at once, and others when the work that
/// was queued on that stream is done. Any threads may share it.
struct CachingDeviceAllocator {
  static constexpr unsigned INVALID_BIN = ~0U;
  static constexpr std::size_t INVALID_SIZE = ~std::size_t{0};
  static constexpr int INVALID_DEVICE_ORDINAL = -1;

  struct BlockDescriptor {
    void* d_ptr;
    std::size_t bytes;
    int device;
    hipStream_t associated_stream;
    hipEvent_t ready_event;
  };

  struct TotalBytes {
    std::size_t free = 0;
    std::size_t live = 0;
  };

  unsigned bin_growth;
  unsigned min_bin;
  unsigned max_bin;
  std::size_t min_bin_bytes;
  std::size_t max_bin_bytes;
  std::size_t max_cached_bytes;  // For each device.
  const bool skip_cleanup;
  bool debug;  // Accepted, and ignored.
  std::mutex mutex;
  std::map<int, TotalBytes> cached_bytes;
  std::multimap<std::pair<int, std::size_t>, BlockDescriptor> cached_blocks;  // By device and size.
  std::map<void*, BlockDescriptor> live_blocks;

  CachingDeviceAllocator(unsigned bin_growth, unsigned min_bin = 1, unsigned max_bin = INVALID_BIN,
                         std::size_t max_cached_bytes = INVALID_SIZE, bool skip_cleanup = false,
                         bool debug = false)
      : bin_growth(detail::native::max_of(bin_growth, 2U)),
        min_bin(min_bin),
        max_bin(max_bin),
        min_bin_bytes(bytes_of_bin(min_bin)),
        max_bin_bytes(bytes_of_bin(max_bin)),
        max_cached_bytes(max_cached_bytes),
        skip_cleanup(skip_cleanup),
        debug(debug) {}

  /// Blocks of 512 bytes to 2 MiB, and less than 6 MiB of them.
  CachingDeviceAllocator(bool skip_cleanup = false, bool debug = false)
      : CachingDeviceAllocator(8, 3, 7, (std::size_t{6} << 20) - 1, skip_cleanup, debug) {}

  virtual ~CachingDeviceAllocator() {
    if (!skip_cleanup) {
      static_cast<void>(FreeAllCached());
    }
  }

  /// `base` to the power of `exponent`, modulo 2^32.
  static unsigned IntPow(unsigned base, unsigned exponent) {
    const unsigned half = exponent < 2 ? 1 : IntPow(base * base, exponent / 2);
    return exponent % 2 == 1 ? half * base : half;
  }

  /// The least power of `base` that reaches `bytes`, held to `INVALID_SIZE`, and its exponent.
  static void NearestPowerOf(unsigned& exponent, std::size_t& power, unsigned base,
                             std::size_t bytes) {
    for (exponent = 0, power = 1; power < bytes; ++exponent) {
      power = grown(power, base);
    }
  }

  hipError_t SetMaxCachedBytes(std::size_t bytes) {
    const std::lock_guard lock{mutex};
    max_cached_bytes = bytes;
    return hipSuccess;
  }

  hipError_t DeviceAllocate(void** pointer, std::size_t bytes, hipStream_t stream = nullptr) {
    return DeviceAllocate(INVALID_DEVICE_ORDINAL, pointer, bytes, stream);
  }

  hipError_t DeviceAllocate(int device, void** pointer, std::size_t bytes,
                            hipStream_t stream = nullptr) {
    *pointer = nullptr;
    const std::lock_guard lock{mutex};
    return on_device(device, [&](int current) {
      BlockDescriptor block{nullptr, rounded(bytes), current, stream, nullptr};
      const hipError_t error = reuse(block) ? hipSuccess : create(block);
      if (error == hipSuccess) {
        live_blocks[block.d_ptr] = block;
        cached_bytes[current].live += block.bytes;
        *pointer = block.d_ptr;
      }
      return error;
    });
  }

  /// Each block knows its device.
  hipError_t DeviceFree(int /*device*/, void* pointer) { return DeviceFree(pointer); }

  hipError_t DeviceFree(void* pointer) {
    const std::lock_guard lock{mutex};
    const auto entry = live_blocks.extract(pointer);
    if (entry.empty()) {
      return hipFree(pointer);
    }
    const BlockDescriptor& block = entry.mapped();
    TotalBytes& totals = cached_bytes[block.device];
    totals.live -= block.bytes;
    return on_device(block.device, [&](int /*current*/) {
      // The event cannot be recorded if the stream is gone.
      if (block.bytes > max_bin_bytes || totals.free + block.bytes > max_cached_bytes ||
          hipEventRecord(block.ready_event, block.associated_stream) != hipSuccess) {
        return destroy(block);
      }
      cached_blocks.insert({{block.device, block.bytes}, block});
      totals.free += block.bytes;
      return hipSuccess;
    });
  }

  hipError_t FreeAllCached() {
    const std::lock_guard lock{mutex};
    return free_cached();
  }

 private:
  template <class Work>
  static hipError_t on_device(int device, Work work) {
    int current = 0;
    hipError_t error = hipGetDevice(&current);
    if (error != hipSuccess || device == INVALID_DEVICE_ORDINAL || device == current) {
      return error != hipSuccess ? error : work(current);
    }
    error = hipSetDevice(device);
    error = error != hipSuccess ? error : work(device);
    const hipError_t returning = hipSetDevice(current);
    return error != hipSuccess ? error : returning;
  }

  /// The next bin's size, held to `INVALID_SIZE`.
  static std::size_t grown(std::size_t bytes, unsigned growth) {
    return growth < 2 || bytes > INVALID_SIZE / growth ? INVALID_SIZE : bytes * growth;
  }

  std::size_t bytes_of_bin(unsigned bin) const {
    std::size_t bytes = 1;
    for (; bin > 0 && bytes != INVALID_SIZE; --bin) {
      bytes = grown(bytes, bin_growth);
    }
    return bytes;
  }

  std::size_t rounded(std::size_t bytes) const {
    std::size_t size = min_bin_bytes;
    while (size < bytes) {
      size = grown(size, bin_growth);
    }
    return bytes > max_bin_bytes ? bytes : size;
  }

  bool reuse(BlockDescriptor& block) {
    auto [entry, end] = cached_blocks.equal_range({block.device, block.bytes});
    for (; entry != end; ++entry) {
      const BlockDescriptor& cached = entry->second;
      if (cached.associated_stream == block.associated_stream ||
          hipEventQuery(cached.ready_event) == hipSuccess) {
        block.d_ptr = cached.d_ptr;
        block.ready_event = cached.ready_event;
        cached_bytes[block.device].free -= block.bytes;
        cached_blocks.erase(entry);
        return true;
      }
    }
    return false;
  }

  hipError_t create(BlockDescriptor& block) {
    hipError_t error = hipMalloc(&block.d_ptr, block.bytes);
    if (error == hipErrorOutOfMemory && !cached_blocks.empty()) {
      static_cast<void>(hipGetLastError());  // The program must not see a failure that was mended.
      error = free_cached();
      error = error != hipSuccess ? error : hipMalloc(&block.d_ptr, block.bytes);
    }
    if (error == hipSuccess) {
      error = hipEventCreateWithFlags(&block.ready_event, hipEventDisableTiming);
      if (error != hipSuccess) {
        static_cast<void>(hipFree(block.d_ptr));
      }
    }
    return error;
  }

  static hipError_t destroy(const BlockDescriptor& block) {
    const hipError_t first_error = hipFree(block.d_ptr);
    const hipError_t second_error = hipEventDestroy(block.ready_event);
    return first_error != hipSuccess ? first_error : second_error;
  }

  hipError_t free_cached() {
    hipError_t first_error = hipSuccess;
    for (const auto& entry : std::exchange(cached_blocks, {})) {
      const BlockDescriptor& block = entry.second;
      cached_bytes[block.device].free -= block.bytes;
      const hipError_t error = on_device(block.device, [&](int) { return destroy(block); });
      first_error = first_error != hipSuccess ? first_error : error;
    }
    return first_error;
  }
};

END_HIPCUB_NAMESPACE
