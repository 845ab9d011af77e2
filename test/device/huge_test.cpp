// Sorts and tensors of over 2^32 real bytes, on a GPU that has the memory. The simulator runs the
// same checks on few items, with the limits lowered so that they take the same paths.
#include "runtime/lowered_limits.hpp"
#include "support/checks.hpp"
#include "waveprim/waveprim.hpp"

namespace {

using namespace support;
using byte = std::uint8_t;
using u64 = std::uint64_t;

/// The input is a matrix in which each item is its column's number.
constexpr u64 columns = 251;

// What item `index` of each result should be.
struct repeating {
  __device__ u64 operator()(u64 index) const { return index % columns; }
};

struct repeating_backward {
  __device__ u64 operator()(u64 index) const { return columns - 1 - index % columns; }
};

struct rising {
  u64 rows;
  __device__ u64 operator()(u64 index) const { return index / rows; }
};

struct stable_source {
  u64 rows;
  __device__ u64 operator()(u64 index) const { return index / rows + index % rows * columns; }
};

struct column_total {
  u64 rows;
  __device__ u64 operator()(u64 index) const { return index * rows; }
};

struct running_total {
  __device__ u64 operator()(u64 index) const { return index % columns * (index / columns + 1); }
};

struct mirror {
  __device__ byte operator()(byte item) const { return columns - 1 - item; }
};

constexpr unsigned threads = 256;
constexpr unsigned blocks = 128;

template <class Item>
__global__ void fill(byte* items, u64 size, Item item) {
  for (u64 i = blockIdx.x * threads + threadIdx.x; i < size; i += u64{blocks} * threads) {
    items[i] = static_cast<byte>(item(i));
  }
}

template <class T, class Expected>
__global__ void find_mismatch(const T* items, u64 size, Expected expected,
                              unsigned long long* first) {
  for (u64 i = blockIdx.x * threads + threadIdx.x; i < size; i += u64{blocks} * threads) {
    if (items[i] != static_cast<T>(expected(i))) {
      atomicMin(first, static_cast<unsigned long long>(i));
      return;
    }
  }
}

/// Too large to copy back, the items are checked by a kernel that owes nothing to the library.
template <class T, class Expected>
testing::AssertionResult follows(const device_array<T>& items, Expected expected) {
  const device_array<unsigned long long> first{std::vector<unsigned long long>{items.size()}};
  run(find_mismatch<T, Expected>, blocks, threads, items.data(), items.size(), expected,
      first.data());
  return first.front() == items.size()
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << "item " << first.front() << " is wrong";
}

/// `BytesPerItem` covers the input, the outputs and the scratch.
template <int BytesPerItem>
class with_room : public testing::Test {
 protected:
  void SetUp() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check_hip(hipMemGetInfo(&free, &total));
    if (free < size * BytesPerItem) {
      GTEST_SKIP() << "needs " << (size * BytesPerItem >> 30) << " GiB";
    }
    input = device_array<byte>{size};
    output = device_array<byte>{size};
    run(fill<repeating>, blocks, threads, input.data(), size, repeating{});
  }

  wp::tensor_view<byte> matrix(const device_array<byte>& items) const {
    return {items.data(), {rows, columns}};
  }

  const lowered_limits lowered = lowered_limits::narrow_up_to(wavesim::active() ? 100 : UINT64_MAX);
  const u64 rows = wavesim::active() ? 400 : (u64{1} << 32) / columns + 1000;
  const u64 size = rows * columns;
  device_array<byte> input{0};
  device_array<byte> output{0};
  wp::context ctx;
};

using Huge = with_room<5>;
using HugeWithIndices = with_room<21>;

TEST_F(Huge, RadixSort) {
  wp::radix_sort(ctx, input.span(), output.span()).check();
  EXPECT_TRUE(follows(output, rising{rows}));
}

TEST_F(Huge, MergeSort) {
  wp::merge_sort(ctx, input.span(), output.span()).check();
  EXPECT_TRUE(follows(output, rising{rows}));
}

TEST_F(Huge, SegmentedSort) {
  const device_array<u64> bounds{std::vector<u64>{0, size}};
  wp::segmented_sort(ctx, input.span(), wp::offsets(bounds.span()), output.span()).check();
  EXPECT_TRUE(follows(output, rising{rows}));
}

TEST_F(HugeWithIndices, Argsort) {
  const device_array<u64> indices{size};
  wp::argsort(ctx, input.span(), indices.span()).check();
  EXPECT_TRUE(follows(indices, stable_source{rows}));
}

TEST_F(Huge, TopK) {
  check_hip(hipMemset(input.data() + size - 1, 255, 1));
  const device_array<u64> indices{2};
  wp::top_k(ctx, input.span(), wp::discard, indices.span(), 2).check();
  EXPECT_TRUE(holds(indices, {size - 1, columns - 1}));
}

TEST_F(Huge, Transpose) {
  wp::copy(ctx, wp::permute(matrix(input), {1, 0}), wp::tensor_view{output.data(), {columns, rows}})
      .check();
  EXPECT_TRUE(follows(output, rising{rows}));
}

TEST_F(Huge, Elementwise) {
  const auto first_row = wp::slice(matrix(input), 0, 0, 1);
  wp::elementwise(ctx, first_row, matrix(output), mirror{}).check();
  EXPECT_TRUE(follows(output, repeating_backward{}));
}

TEST_F(Huge, ReduceAxis) {
  const device_array<u64> totals{columns};
  wp::reduce_axis(ctx, matrix(input), wp::tensor_view{totals.data(), {1, columns}}, 0,
                  wp::op::sum{})
      .check();
  EXPECT_TRUE(follows(totals, column_total{rows}));
}

TEST_F(Huge, ScanAxis) {
  wp::scan_axis(ctx, matrix(input), matrix(output), 0, wp::op::sum{}).check();
  EXPECT_TRUE(follows(output, running_total{}));
}

TEST_F(Huge, SortAxis) {
  wp::sort_axis(ctx, matrix(input), matrix(output), 1, wp::descending).check();
  EXPECT_TRUE(follows(output, repeating_backward{}));
}

TEST_F(Huge, Gather) {
  wp::gather(ctx, wp::flip(matrix(input), 1), matrix(input), matrix(output), wp::discard, 1)
      .check();
  EXPECT_TRUE(follows(output, repeating_backward{}));
}

TEST_F(HugeWithIndices, Scatter) {
  wp::scatter(ctx, wp::flip(matrix(input), 1), matrix(input), matrix(output), wp::discard, 1)
      .check();
  EXPECT_TRUE(follows(output, repeating_backward{}));
}

}  // namespace
