#include "waveprim/device/arg_reduce.hpp"

#include <cmath>

#include "support/checks.hpp"

namespace {

using namespace support;

template <class T>
void expect_best(const std::vector<T>& values, std::int64_t least, std::int64_t greatest) {
  wp::context ctx;
  const device_array<T> input{values, values.size() % 3};
  const device_array<T> best{2};
  const device_array<std::int64_t> indices{2};
  wp::arg_min(ctx, input.span(), best.data(), indices.data()).check();
  wp::arg_max(ctx, input.span(), best.data() + 1, indices.data() + 1).check();
  EXPECT_TRUE(holds(indices, {least, greatest})) << values.size() << " items";
  EXPECT_TRUE(holds(best, {values[least], values[greatest]})) << values.size() << " items";
}

template <class T>
void check(const std::set<std::size_t>& sizes) {
  for (const std::size_t size : sizes) {
    if (size > 0) {
      const auto values = random_items<T>(size, size);
      expect_best(values, std::min_element(values.begin(), values.end()) - values.begin(),
                  std::max_element(values.begin(), values.end()) - values.begin());
    }
  }
}

/// Few distinct ranks, so that ties abound, and no default constructor.
struct ranked {
  int rank;
  int label;
  int spare;

  __host__ __device__ ranked(int rank, int label) : rank(rank), label(label), spare(0) {}
  static ranked from(std::uint64_t bits) {
    return {static_cast<int>(bits % 500), static_cast<int>(bits >> 40)};
  }
  __host__ __device__ bool operator<(const ranked& other) const { return rank < other.rank; }
};

TEST(ArgReduce, TheLowestIndexWinsAroundEveryEdge) {
  check<int>(sizes_around({10240}, {past_a_million}));
  check<std::int8_t>(sizes_around({40960}));
  check<float>(sizes_around({10240}));
  check<ranked>(sizes_around({2560}));
}

TEST(ArgReduce, TheFirstNanWinsAndZerosAreOrdered) {
  expect_best<float>({1, NAN, 3, NAN}, 1, 1);
  expect_best<wp::half>({__float2half(2), __float2half(-1), __float2half(7), __float2half(-1)}, 1,
                        2);
  for (const std::size_t size : {10, 10240, 50000}) {
    std::vector<float> values(size, 0.0F);
    values[size / 2] = -0.0F;
    expect_best(values, size / 2, 0);
    values[1] = INFINITY;
    values[2] = -INFINITY;
    values[size - 1] = NAN;
    values[size - 3] = -std::nanf("123");
    expect_best(values, size - 3, size - 3);
  }
}

TEST(ArgReduce, NoItemsGiveNoIndex) {
  wp::context ctx;
  const device_array<int> value{1};
  const device_array<std::uint16_t> index{1};
  wp::arg_max(ctx, wp::span<int>{}, value.data(), index.data()).check();
  EXPECT_EQ(index.front(), 0xffff);
  EXPECT_EQ(value.front(), INT32_MIN);
}

TEST(ArgReduce, AnIndexTypeMustHoldEveryIndexAndNoItem) {
  wp::context ctx;
  const device_array<std::uint8_t> index{1};
  EXPECT_TRUE(fails_with(wp::arg_max(ctx, wp::counting(0, 256), wp::discard, index.data()),
                         wp::errc::length, {"index", "255", "254"}));
  EXPECT_TRUE(is_untouched(index));
  wp::arg_max(ctx, wp::counting(0, 255), wp::discard, index.data()).check();
  EXPECT_EQ(index.front(), 254);
}

}  // namespace
