// Items, functors and outputs that hipCUB takes, though waveprim's own rules are stricter.
#include <hipcub/hipcub.hpp>

#include "hipify/calls.hpp"

namespace {

using namespace hipcub;
using namespace support;

/// Every special member is written by hand, as in much older CUDA code.
struct wordy {
  int value;
  int twice;

  __host__ __device__ wordy(int given = 0) : value(given), twice(2 * given) {}
  __host__ __device__ wordy(const wordy& other) : value(other.value), twice(other.twice) {}
  __host__ __device__ ~wordy() {}
  __host__ __device__ wordy& operator=(const wordy& other) {  // NOLINT(cert-oop54-cpp)
    value = other.value;
    twice = other.twice;
    return *this;
  }
  __host__ __device__ wordy operator+(const wordy& other) const { return value + other.value; }
  __host__ __device__ bool operator==(const wordy& other) const { return value == other.value; }
  friend std::ostream& operator<<(std::ostream& to, const wordy& item) { return to << item.value; }
};

std::vector<wordy> as_wordy(const std::vector<int>& items) { return {items.begin(), items.end()}; }

struct mutable_less {
  __host__ __device__ bool operator()(wordy& a, wordy& b) { return a.value / 10 < b.value / 10; }
};
struct mutable_sum {
  __host__ __device__ wordy operator()(wordy& a, wordy& b) { return a + b; }
};
struct mutable_equal {
  __host__ __device__ bool operator()(wordy& a, wordy& b) { return a == b; }
};

#if defined(WAVEPRIM_HIPCUB)
using sum = mutable_sum;
using equal = mutable_equal;
#else
// hipCUB gives mutable items only to the comparators of its block and warp sorts.
using sum = Sum;
using equal = Equality;
#endif

__global__ void work_on_wordy(const wordy* input, wordy* sorted, wordy* scanned, wordy* by_warp) {
  using load = BlockLoad<wordy, 64, 2, BLOCK_LOAD_TRANSPOSE>;
  using sort = BlockMergeSort<wordy, 64, 2>;
  using scan = BlockScan<wordy, 64>;
  using warp_sort = WarpMergeSort<wordy, 2, 32>;
  __shared__ load::TempStorage load_storage;
  __shared__ sort::TempStorage sort_storage;
  __shared__ scan::TempStorage scan_storage;
  __shared__ warp_sort::TempStorage warp_storage[2];
  wordy items[2];
  load(load_storage).Load(input, items);
  warp_sort(warp_storage[threadIdx.x / 32]).StableSort(items, mutable_less{});
  StoreDirectBlocked(threadIdx.x, by_warp, items);
  sort(sort_storage).StableSort(items, mutable_less{});
  StoreDirectBlocked(threadIdx.x, sorted, items);
  scan(scan_storage).InclusiveScan(items, items, sum{});
  StoreDirectBlocked(threadIdx.x, scanned, items);
}

TEST(LooseTypes, PassThroughCollectives) {
  const std::vector<int> keys = numbers(128, 400);
  const device_array<wordy> input{as_wordy(keys)};
  const device_array<wordy> sorted{128};
  const device_array<wordy> scanned{128};
  const device_array<wordy> by_warp{128};
  run(work_on_wordy, 1, 64, input.data(), sorted.data(), scanned.data(), by_warp.data());
  EXPECT_TRUE(
      holds(by_warp, as_wordy(gathered(keys, sorted_order(keys, by_tens{}, {0, 64, 128})))));
  std::vector<int> expected = gathered(keys, sorted_order(keys, by_tens{}));
  EXPECT_TRUE(holds(sorted, as_wordy(expected)));
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  EXPECT_TRUE(holds(scanned, as_wordy(expected)));
}

TEST(LooseTypes, PassThroughDeviceCalls) {
  constexpr int size = 9000;
  const std::vector<int> keys = numbers(size, 3);
  const device_array<wordy> in{as_wordy(keys)};
  const device_array<wordy> out{size};
  std::vector<int> sums(size);
  std::partial_sum(keys.begin(), keys.end(), sums.begin());
  TWO_PHASES(DeviceScan::InclusiveScan, in.data(), out.data(), sum{}, size);
  EXPECT_TRUE(holds(out, as_wordy(sums)));
  TWO_PHASES(DeviceReduce::Reduce, in.data(), out.data(), size, sum{}, wordy{5});
  EXPECT_EQ(out.front().twice, 2 * (sums.back() + 5));

  TWO_PHASES(DeviceScan::InclusiveScanByKey, in.data(), in.data(), out.data(), sum{}, size,
             equal{});
  std::vector<int> run_sums = keys;
  for (int i = 1; i < size; ++i) {
    run_sums[i] += keys[i] == keys[i - 1] ? run_sums[i - 1] : 0;
  }
  EXPECT_TRUE(holds(out, as_wordy(run_sums)));

#if defined(WAVEPRIM_HIPCUB)
  const std::vector<int> wide_keys = numbers(size, 5000);
  const device_array<wordy> data{as_wordy(wide_keys)};
  TWO_PHASES(DeviceMergeSort::StableSortKeys, data.data(), size, mutable_less{});
  EXPECT_TRUE(holds(data, as_wordy(gathered(wide_keys, sorted_order(wide_keys, by_tens{})))));

  TWO_PHASES(DeviceAdjacentDifference::SubtractLeftCopy, in.data(), out.data(), size, sum{});
  std::adjacent_difference(keys.begin(), keys.end(), sums.begin(), std::plus<>{});
  EXPECT_TRUE(holds(out, as_wordy(sums)));
#endif
}

struct move_only {
  int value;

  __device__ explicit move_only(int given) : value(given) {}
  move_only(move_only&&) = default;
  move_only& operator=(move_only&&) = default;
};

struct to_move_only {
  __device__ move_only operator()(const int& item) const { return move_only{2 * item}; }
};

struct to_both_signs {
  __device__ hipcub::tuple<int, int> operator()(int item) const {
    return hipcub::tuple<int, int>{item, -item};
  }
};

TEST(LooseTypes, AreTheResultsOfATransform) {
  const device_array<int> in{std::vector<int>{1, 2}};
  const device_array<int> out{4};
  check_hip(DeviceTransform::TransformStableArgumentAddresses(
      in.data(), reinterpret_cast<move_only*>(out.data()), 2, to_move_only{}));
  EXPECT_TRUE(holds(out, then_untouched<int>({2, 4}, 4)));
#if defined(WAVEPRIM_HIPCUB)  // This form is CUB 3's.
  const hipcub::tuple<int*, int*> halves{out.data(), out.data() + 2};
  check_hip(DeviceTransform::Transform(in.data(), halves, 2, to_both_signs{}));
  EXPECT_TRUE(holds(out, {1, 2, -1, -2}));
  EXPECT_EQ(
      DeviceTransform::Transform(in.data(), static_cast<move_only*>(nullptr), 2, to_move_only{}),
      hipErrorInvalidValue);
#endif
}

/// Stores the negative of what it is given.
struct negating_proxy {
  int* target;

  __host__ __device__ void operator=(int value) const { *target = -value; }
};

struct to_proxy {
  int* items;

  __host__ __device__ negating_proxy operator()(int index) const { return {items + 2 * index}; }
};

struct to_reference {
  int* items;

  __host__ __device__ int& operator()(int index) const { return items[2 * index + 1]; }
};

struct is_odd {
  __host__ __device__ bool operator()(int value) const { return value % 2 == 1; }
};

HIPCUB_CLANG_SUPPRESS_DEPRECATED_PUSH

TEST(LooseTypes, AreWrittenThroughATransformIterator) {
  using counting = CountingInputIterator<int>;
  const device_array<int> in{std::vector<int>{1, 2, 3}};
  const device_array<int> out{6};
  const TransformInputIterator<negating_proxy, to_proxy, counting> proxies{counting{0},
                                                                           {out.data()}};
  TWO_PHASES(DeviceScan::InclusiveScan, in.data(), proxies, Sum{}, 3);
  const std::vector<int> written = out.read();
  EXPECT_EQ((std::vector<int>{written[0], written[2], written[4]}), (std::vector<int>{-1, -3, -6}));

#if defined(WAVEPRIM_HIPCUB)
  const TransformInputIterator<int&, to_reference, counting> references{counting{0}, {out.data()}};
  TWO_PHASES(DeviceScan::ExclusiveSum, in.data(), references, 3);
  EXPECT_TRUE(holds(out, {-1, 0, -3, 1, -6, 3}));
  TWO_PHASES(DeviceReduce::Sum, references, proxies, 3);
  TWO_PHASES(DeviceSelect::If, in.data(), references, proxies + 2, 3, is_odd{});
  EXPECT_TRUE(holds(out, {-4, 1, -3, 3, -2, 3}));
#endif
}

HIPCUB_CLANG_SUPPRESS_DEPRECATED_POP

}  // namespace
