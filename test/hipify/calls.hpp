// These tests are written against hipCUB's interface. They run on the facade, and as `real_hipcub`
// on hipCUB itself. Each use of `on_facade` or `WAVEPRIM_HIPCUB` is a difference between the two,
// which docs/guide/from_cub.md lists.
#pragma once

#include <numeric>

#include "support/checks.hpp"

#include <hipcub/hipcub_version.hpp>

namespace support {

#if defined(WAVEPRIM_HIPCUB)
inline constexpr bool on_facade = true;
#else
inline constexpr bool on_facade = false;
#endif

/// Asks `call(scratch, bytes)` for its size, and runs it with scratch that is full of rubbish.
inline void in_two_phases(const std::function<hipError_t(void*, std::size_t&)>& call) {
  std::size_t bytes = 0;
  check_hip(call(nullptr, bytes));
  ASSERT_TRUE(bytes > 0 || !on_facade);  // hipCUB's transform asks for none.
  const device_array<unsigned char> scratch{std::max<std::size_t>(bytes, 1)};
  check_hip(call(scratch.data(), bytes));
  check_hip(hipDeviceSynchronize());
}

/// Numbers below `limit`.
template <class T = int>
std::vector<T> numbers(std::size_t size, std::size_t limit, std::uint64_t seed = 1) {
  random_bits random{seed};
  std::vector<T> items(size);
  std::generate(items.begin(), items.end(), [&] { return static_cast<T>(random.below(limit)); });
  return items;
}

/// `make(i)` for each index.
template <class Make>
auto tabulated(std::size_t size, Make make) {
  std::vector<decltype(make(0))> items;
  items.reserve(size);
  for (std::size_t i = 0; i < size; ++i) {
    items.push_back(make(static_cast<int>(i)));
  }
  return items;
}

inline std::vector<int> indices(std::size_t size) {
  return tabulated(size, [](int i) { return i; });
}

template <class T>
std::vector<T> gathered(const std::vector<T>& items, const std::vector<int>& places) {
  return tabulated(places.size(), [&](int i) { return items[places[i]]; });
}

/// The indices of `keys` in a stable sort of each stretch between two `bounds`.
template <class T, class Compare>
std::vector<int> sorted_order(const std::vector<T>& keys, Compare compare,
                              std::vector<int> bounds = {}) {
  std::vector<int> order = indices(keys.size());
  if (bounds.empty()) {
    bounds = {0, static_cast<int>(keys.size())};
  }
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    std::stable_sort(order.begin() + bounds[i], order.begin() + bounds[i + 1],
                     [&](int a, int b) { return compare(keys[a], keys[b]); });
  }
  return order;
}

/// Orders by tens, so that stability shows.
struct by_tens {
  __host__ __device__ bool operator()(int a, int b) const { return a / 10 < b / 10; }
};

/// Associative but not commutative: the later item, unless that is 0.
struct latest {
  __host__ __device__ int operator()(int a, int b) const { return b == 0 ? a : b; }
};

/// Rows of results, one for each call that a kernel makes.
class result_rows {
 public:
  result_rows(int rows, int length) : length_(length), memory_(std::size_t{1} * rows * length) {}

  int* data() const { return memory_.data(); }

  std::vector<int> operator[](int row) const {
    const std::vector<int> all = memory_.read();
    return {all.begin() + row * length_, all.begin() + (row + 1) * length_};
  }

 private:
  int length_;
  device_array<int> memory_;
};

/// A thread's side of `result_rows`: it holds `Items` neighbours of each row.
template <int Items>
struct vector_writer {
  int* next;

  __device__ static int rank() { return threadIdx.x + blockDim.x * threadIdx.y; }

  __device__ static void read(const int* input, int (&items)[Items]) {
    for (int i = 0; i < Items; ++i) {
      items[i] = input[rank() * Items + i];
    }
  }

  /// Ends with the barrier that hipCUB wants before its storage is used again.
  template <class T>
  __device__ void operator()(const T (&items)[Items]) {
    for (int i = 0; i < Items; ++i) {
      next[rank() * Items + i] = static_cast<int>(items[i]);
    }
    next += blockDim.x * blockDim.y * Items;
    __syncthreads();
  }

  __device__ void operator()(int value) {
    int items[Items];
    for (int& item : items) {
      item = value;
    }
    (*this)(items);
  }
};

}  // namespace support

/// Runs a device call, given without its first two arguments.
#define TWO_PHASES(call, ...) \
  support::in_two_phases(     \
      [&](void* scratch, std::size_t& bytes) { return call(scratch, bytes, __VA_ARGS__); })
