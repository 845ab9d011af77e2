#include <hipcub/device/device_merge_sort.hpp>
#include <hipcub/device/device_radix_sort.hpp>
#include <hipcub/device/device_segmented_radix_sort.hpp>
#include <hipcub/device/device_segmented_sort.hpp>
#include <hipcub/tuple.hpp>

#include "hipify/calls.hpp"

#include <hipcub/device/device_merge.hpp>
#if defined(WAVEPRIM_HIPCUB)
#include <hipcub/device/device_topk.hpp>
#endif

/// A program's own bfloat16.
struct brain_float {
  std::uint16_t bits;
};

template <>
struct hipcub::FpLimits<brain_float> {
  __host__ __device__ static brain_float Max() { return {0x7f7f}; }
  __host__ __device__ static brain_float Lowest() { return {0xff7f}; }
};

template <>
struct hipcub::NumericTraits<brain_float>
    : hipcub::BaseTraits<hipcub::FLOATING_POINT, true, false, unsigned short, brain_float> {};

namespace {

using namespace support;
using hipcub::DeviceMergeSort;
using hipcub::DeviceRadixSort;
using hipcub::DeviceSegmentedRadixSort;
using hipcub::DeviceSegmentedSort;

constexpr int size = 9000;

class DeviceSorts : public testing::Test {
 protected:
  /// Checks where the sort left its result, and starts afresh.
  void expect_keys(const std::vector<int>& order, bool is_in_buffers = false) {
    const bool is_in_place = is_in_buffers && key_buffer.Current() == d_keys.data();
    EXPECT_TRUE(holds(is_in_place ? d_keys : keys_out, gathered(keys, order)));
    d_keys.assign(keys);
    keys_out.assign(std::vector<int>(size));
    key_buffer.selector = 0;
  }

  void expect_pairs(const std::vector<int>& order, bool is_in_buffers = false) {
    const bool is_in_place = is_in_buffers && value_buffer.Current() == d_values.data();
    EXPECT_TRUE(holds(is_in_place ? d_values : values_out, order));
    d_values.assign(indices(size));
    values_out.assign(std::vector<int>(size));
    value_buffer.selector = 0;
    expect_keys(order, is_in_buffers);
  }

  const std::vector<int> keys = tabulated(size, [](int i) { return i * 7919 % 3001 - 1500; });
  const std::vector<int> bounds{0, 3, 3, 40, 700, size};
  device_array<int> d_keys{keys};
  device_array<int> d_values{indices(size)};
  device_array<int> keys_out{size};
  device_array<int> values_out{size};
  const device_array<int> d_bounds{bounds};
  hipcub::DoubleBuffer<int> key_buffer{d_keys.data(), keys_out.data()};
  hipcub::DoubleBuffer<int> value_buffer{d_values.data(), values_out.data()};
};

// The four forms of a sort's keys and pairs. The rest of the arguments follow the count.
#define EXPECT_SORTS(keys_call, pairs_call, order, ...)                                      \
  TWO_PHASES(keys_call, d_keys.data(), keys_out.data(), __VA_ARGS__);                        \
  expect_keys(order);                                                                        \
  TWO_PHASES(keys_call, key_buffer, __VA_ARGS__);                                            \
  expect_keys(order, true);                                                                  \
  TWO_PHASES(pairs_call, d_keys.data(), keys_out.data(), d_values.data(), values_out.data(), \
             __VA_ARGS__);                                                                   \
  expect_pairs(order);                                                                       \
  TWO_PHASES(pairs_call, key_buffer, value_buffer, __VA_ARGS__);                             \
  expect_pairs(order, true)

bool by_middle_bits(int a, int b) { return (a & 0x1f0) < (b & 0x1f0); }

struct owned_stream : stream {
  operator hipStream_t() const { return get(); }
};

TEST_F(DeviceSorts, Radix) {
  const owned_stream stream;
  EXPECT_SORTS(DeviceRadixSort::SortKeys, DeviceRadixSort::SortPairs,
               sorted_order(keys, std::less<>{}), size);
  EXPECT_SORTS(DeviceRadixSort::SortKeys, DeviceRadixSort::SortPairs,
               sorted_order(keys, by_middle_bits), size, 4, 9, 0);
  EXPECT_SORTS(DeviceRadixSort::SortKeysDescending, DeviceRadixSort::SortPairsDescending,
               sorted_order(keys, std::greater<>{}), std::size_t{size}, 0, 32, stream);
}

TEST_F(DeviceSorts, ScratchForAllBitsServesFewerBitsAndItems) {
  std::size_t bytes = 0;
  check_hip(DeviceRadixSort::SortKeys<int>(nullptr, bytes, nullptr, nullptr, 100 * size));
  const device_array<char> scratch{bytes};
  check_hip(
      DeviceRadixSort::SortKeys(scratch.data(), bytes, d_keys.data(), keys_out.data(), size, 4, 9));
  expect_keys(sorted_order(keys, by_middle_bits));
}

struct sale {
  std::uint16_t day;
  std::int16_t price;
};

struct by_price_then_day {
  __host__ __device__ hipcub::tuple<std::int16_t&, std::uint16_t&> operator()(sale& item) const {
    return hipcub::tuple<std::int16_t&, std::uint16_t&>{item.price, item.day};
  }
};

TEST(DeviceRadixSort, TakesADecomposer) {
  const std::vector<sale> sales{{3, 5}, {1, 5}, {9, -2}, {0, 7}};
  const device_array<sale> in{sales};
  const device_array<sale> out{4};
  TWO_PHASES(DeviceRadixSort::SortKeys, in.data(), out.data(), 4, by_price_then_day{});
  EXPECT_TRUE(holds(out, gathered(sales, {2, 1, 0, 3})));
  TWO_PHASES(DeviceRadixSort::SortKeys, in.data(), out.data(), 4, by_price_then_day{}, 0, 16);
  EXPECT_TRUE(holds(out, gathered(sales, {3, 1, 0, 2})));
}

TEST(DeviceRadixSort, TakesAProgramsOwnFloat) {
  EXPECT_EQ(hipcub::Traits<const brain_float>::Lowest().bits, 0xff7f);
  // hipCUB's sorts ask rocPRIM's traits instead of these.
#if defined(WAVEPRIM_HIPCUB)
  const std::vector<brain_float> keys{{0x3f80}, {0x0000}, {0xc000}, {0x8000}, {0xbf80}, {0x7f80}};
  const device_array<brain_float> in{keys};
  const device_array<brain_float> out{keys.size()};
  TWO_PHASES(DeviceRadixSort::SortKeys, in.data(), out.data(), 6);
  EXPECT_TRUE(holds(out, gathered(keys, {2, 4, 1, 3, 0, 5})));
#endif
}

TEST_F(DeviceSorts, Merging) {
  const std::vector<int> order = sorted_order(keys, by_tens{});
  TWO_PHASES(DeviceMergeSort::SortKeysCopy, d_keys.data(), keys_out.data(), size, by_tens{});
  expect_keys(order);
  TWO_PHASES(DeviceMergeSort::StableSortKeysCopy, d_keys.data(), keys_out.data(), size, by_tens{});
  expect_keys(order);
  TWO_PHASES(DeviceMergeSort::SortPairsCopy, d_keys.data(), d_values.data(), keys_out.data(),
             values_out.data(), size, by_tens{});
  expect_pairs(order);
  TWO_PHASES(DeviceMergeSort::SortKeys, d_keys.data(), size, by_tens{});
  expect_keys(order, true);
  TWO_PHASES(DeviceMergeSort::StableSortKeys, d_keys.data(), size, by_tens{});
  expect_keys(order, true);
  TWO_PHASES(DeviceMergeSort::SortPairs, d_keys.data(), d_values.data(), size, by_tens{});
  expect_pairs(order, true);
  TWO_PHASES(DeviceMergeSort::StableSortPairs, d_keys.data(), d_values.data(), size, by_tens{});
  expect_pairs(order, true);
}

#if defined(WAVEPRIM_HIPCUB)
struct scored {
  float score;
  int id;
};

struct by_score {
  __host__ __device__ bool operator()(scored a, scored b) const { return a.score < b.score; }
};

TEST(DeviceSort, ANanLosesNoRecord) {
  std::vector<scored> items(30'000);
  for (int i = 0; i < 30'000; ++i) {
    items[i] = {i % 100 == 1 ? std::nanf("") : static_cast<float>(i * 7919 % 1009), i};
  }
  const device_array<scored> array{items};
  TWO_PHASES(DeviceMergeSort::SortKeys, array.data(), 30'000, by_score{});
  std::vector<scored> result = array.read();
  std::sort(result.begin(), result.end(), [](scored a, scored b) { return a.id < b.id; });
  EXPECT_TRUE(same(result, items));
}
#endif

TEST_F(DeviceSorts, Segmented) {
  int* const first = d_bounds.data();
  EXPECT_SORTS(DeviceSegmentedRadixSort::SortKeys, DeviceSegmentedRadixSort::SortPairs,
               sorted_order(keys, by_middle_bits, bounds), size, 5, first, first + 1, 4, 9);
  EXPECT_SORTS(DeviceSegmentedSort::StableSortKeysDescending,
               DeviceSegmentedSort::StableSortPairsDescending,
               sorted_order(keys, std::greater<>{}, bounds), size, 5, first, first + 1, 0);
  TWO_PHASES(DeviceSegmentedSort::StableSortKeys, key_buffer, size, 5, first, first + 1);
  expect_keys(sorted_order(keys, std::less<>{}, bounds), true);
}

TEST_F(DeviceSorts, Merge) {
  const std::vector<int> halves = sorted_order(keys, by_tens{}, {0, 4000, size});
  const device_array<int> runs{gathered(keys, halves)};
  const device_array<int> origins{halves};
  TWO_PHASES(hipcub::DeviceMerge::MergeKeys, runs.data(), 4000, runs.data() + 4000, size - 4000,
             keys_out.data(), by_tens{});
  expect_keys(sorted_order(keys, by_tens{}));
  TWO_PHASES(hipcub::DeviceMerge::MergePairs, runs.data(), origins.data(), 4000, runs.data() + 4000,
             origins.data() + 4000, size - 4000, keys_out.data(), values_out.data(), by_tens{});
  expect_pairs(sorted_order(keys, by_tens{}));
}

// hipCUB 4.2 lacks it.
#if defined(WAVEPRIM_HIPCUB)
TEST_F(DeviceSorts, TopK) {
  const auto best = [&](auto compare) {
    std::vector<int> order = sorted_order(keys, compare);
    order.resize(10);
    std::sort(order.begin(), order.end());
    return order;
  };
  const device_array<int> few_keys{10};
  const device_array<int> few_values{10};
  TWO_PHASES(hipcub::DeviceTopK::MaxKeys, d_keys.data(), few_keys.data(), size, 10);
  EXPECT_TRUE(holds(few_keys, gathered(keys, best(std::greater<>{}))));
  TWO_PHASES(hipcub::DeviceTopK::MinPairs, d_keys.data(), few_keys.data(), d_values.data(),
             few_values.data(), size, 10);
  EXPECT_TRUE(holds(few_keys, gathered(keys, best(std::less<>{}))));
  EXPECT_TRUE(holds(few_values, best(std::less<>{})));
}
#endif

}  // namespace
