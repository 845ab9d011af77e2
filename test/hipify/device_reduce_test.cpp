#include <cmath>
#include <hipcub/device/device_reduce.hpp>
#include <hipcub/device/device_segmented_reduce.hpp>
#include <hipcub/iterator/counting_input_iterator.hpp>

#include "hipify/calls.hpp"
#include "support/traps.hpp"

namespace {

using namespace support;
using hipcub::DeviceReduce;
using hipcub::DeviceSegmentedReduce;
using winner = hipcub::KeyValuePair<int, float>;

constexpr float greatest_float = std::numeric_limits<float>::max();

struct square {
  __host__ __device__ int operator()(int x) const { return x * x; }
};

testing::AssertionResult is_winner(const winner& actual, int index, float value) {
  return actual.key == index ? same<float>({actual.value}, {value})
                             : testing::AssertionFailure() << "index " << actual.key;
}

TEST(DeviceReduce, SumsInTheOutputsTypeAndReducesInTheOperators) {
  const device_array<std::uint8_t> ones{std::vector<std::uint8_t>(70'000, 1)};
  const device_array<std::uint64_t> total{1};
  TWO_PHASES(DeviceReduce::Sum, ones.data(), total.data(), 70'000);
  EXPECT_EQ(total.front(), 70'000U);

  // waveprim's own call would add in the output's 64 bits.
  const device_array<unsigned> large{std::vector<unsigned>{0xffff'ffff, 3}};
  TWO_PHASES(DeviceReduce::Reduce, large.data(), total.data(), 2, hipcub::Sum{}, 0U);
  EXPECT_EQ(total.front(), 2U);
}

TEST(DeviceReduce, TransformsAndCounts) {
  const device_array<int> total{1};
  TWO_PHASES(DeviceReduce::TransformReduce, hipcub::CountingInputIterator<int>{1}, total.data(),
             100, hipcub::Sum{}, square{}, 7);
  EXPECT_EQ(total.front(), 338'357);
}

TEST(DeviceReduce, FindsExtremesAndTheFirstOfEqualOnes) {
  std::vector<float> items = numbers<float>(20'000, 900);
  items[7] = items[15'000] = -5;
  items[12'345] = items[19'999] = 1000;
  const device_array<float> in{items};
  const device_array<float> value{1};
  const device_array<winner> best{1};
  for (const int count : {20'000, 0}) {
    const float least = count == 0 ? greatest_float : -5;
    const float greatest = count == 0 ? -greatest_float : 1000;
    TWO_PHASES(DeviceReduce::Min, in.data(), value.data(), count);
    EXPECT_EQ(value.front(), least);
    TWO_PHASES(DeviceReduce::Max, in.data(), value.data(), count);
    EXPECT_EQ(value.front(), greatest);
    TWO_PHASES(DeviceReduce::ArgMin, in.data(), best.data(), count);
    EXPECT_TRUE(is_winner(best.front(), count == 0 ? 1 : 7, least));
    TWO_PHASES(DeviceReduce::ArgMax, in.data(), best.data(), count);
    EXPECT_TRUE(is_winner(best.front(), count == 0 ? 1 : 12'345, greatest));
  }
}

TEST(DeviceReduce, TakesTheZerosForEqualAndInfinityForANumber) {
  const device_array<float> in{std::vector<float>{0.0F, -0.0F, INFINITY}};
  const device_array<winner> best{1};
  TWO_PHASES(DeviceReduce::ArgMin, in.data(), best.data(), 2);
  EXPECT_TRUE(is_winner(best.front(), 0, 0.0F));
  TWO_PHASES(DeviceReduce::ArgMin, in.data() + 2, best.data(), 1);
  EXPECT_TRUE(is_winner(best.front(), 0, INFINITY));
}

TEST(DeviceReduce, NoNanBeatsANumber) {
  // In hipCUB a NaN can hide the items that follow it, so there it comes last.
  std::vector<float> items{1, 3, -2, NAN};
  items.insert(items.begin(), on_facade ? NAN : 0);
  const device_array<float> in{items};
  const device_array<float> value{1};
  const device_array<winner> best{1};
  TWO_PHASES(DeviceReduce::Max, in.data(), value.data(), 5);
  EXPECT_EQ(value.front(), 3);
  TWO_PHASES(DeviceReduce::ArgMax, in.data(), best.data(), 5);
  EXPECT_TRUE(is_winner(best.front(), 2, 3));
  TWO_PHASES(DeviceReduce::ArgMin, in.data(), best.data(), 5);
  EXPECT_TRUE(is_winner(best.front(), 3, -2));
}

TEST(DeviceReduce, GivesTheWinnerAndItsIndexApart) {
  const device_array<int> in{std::vector<int>{4, 9, 1, 9, 1}};
  const device_array<int> value{1};
  const device_array<std::int64_t> index{1};
  TWO_PHASES(DeviceReduce::ArgMax, in.data(), value.data(), index.data(), 5);
  EXPECT_EQ(std::pair(value.front(), index.front()), std::pair(9, std::int64_t{1}));
  TWO_PHASES(DeviceReduce::ArgMin, in.data(), value.data(), index.data(), 5, nullptr);
  EXPECT_EQ(std::pair(value.front(), index.front()), std::pair(1, std::int64_t{2}));
}

#if defined(WAVEPRIM_HIPCUB)
TEST(DeviceReduce, GivesTheFiniteExtremeOfNoItemsAlone) {
  const device_array<int> bounds{std::vector<int>{0, 10, 10, 20'000}};
  const device_array<float> value{3};
  const device_array<winner> best{3};
  const auto expect = [&](float item, float of_none, int results) {
    for (int i = 0; i < results; ++i) {
      EXPECT_EQ(value.read()[i], i == 1 ? of_none : item) << i;
      EXPECT_TRUE(is_winner(best.read()[i], i == 1 ? 1 : 0, i == 1 ? of_none : item)) << i;
    }
  };

  const device_array<float> low{std::vector<float>(20'000, -INFINITY)};
  TWO_PHASES(DeviceReduce::Max, low.data(), value.data(), 10);
  TWO_PHASES(DeviceReduce::ArgMax, low.data(), best.data(), 10);
  expect(-INFINITY, -greatest_float, 1);
  TWO_PHASES(DeviceSegmentedReduce::Max, low.data(), value.data(), 3, bounds.data(),
             bounds.data() + 1);
  TWO_PHASES(DeviceSegmentedReduce::ArgMax, low.data(), best.data(), 3, bounds.data(),
             bounds.data() + 1);
  expect(-INFINITY, -greatest_float, 3);

  const device_array<float> high{std::vector<float>(20'000, INFINITY)};
  TWO_PHASES(DeviceReduce::Min, high.data(), value.data(), 20'000);
  TWO_PHASES(DeviceReduce::ArgMin, high.data(), best.data(), 20'000);
  expect(INFINITY, greatest_float, 1);
  TWO_PHASES(DeviceSegmentedReduce::Min, high.data(), value.data(), 3, bounds.data(),
             bounds.data() + 1);
  TWO_PHASES(DeviceSegmentedReduce::ArgMin, high.data(), best.data(), 3, bounds.data(),
             bounds.data() + 1);
  expect(INFINITY, greatest_float, 3);
}

TEST(DeviceReduce, StopsRatherThanCutACount) {
  const device_array<int> keys{indices(256)};
  const device_array<int> out{512};
  const device_array<std::uint8_t> runs{1};
  const auto count_runs = [&](int count) {
    TWO_PHASES(DeviceReduce::ReduceByKey, keys.data(), out.data(), keys.data(), out.data() + 256,
               runs.data(), hipcub::Sum{}, count);
  };
  count_runs(255);
  EXPECT_EQ(runs.front(), 255);
  expect_trap([&] { count_runs(256); });
}

TEST(DeviceReduce, RefusesTooLittleScratchAndANegativeCount) {
  const device_array<std::uint8_t> in{1'000'000};
  const device_array<std::uint64_t> total{1};
  const device_array<char> scratch{8};
  std::size_t bytes = 8;
  EXPECT_EQ(DeviceReduce::Sum(scratch.data(), bytes, in.data(), total.data(), 1'000'000),
            hipErrorInvalidValue);
  EXPECT_EQ(DeviceReduce::Sum(scratch.data(), bytes, in.data(), total.data(), -1),
            hipErrorInvalidValue);
  EXPECT_TRUE(is_untouched(total));
}
#endif

TEST(DeviceReduce, ByKeyIntoOutputsThatHoldOnlyTheRuns) {
  const device_array<int> keys{tabulated(9000, [](int i) { return i / 4000; })};
  const device_array<int> values{std::vector<int>(9000, 2)};
  const device_array<int> out{7};
  TWO_PHASES(DeviceReduce::ReduceByKey, keys.data(), out.data(), values.data(), out.data() + 3,
             out.data() + 6, hipcub::Sum{}, 9000);
  EXPECT_TRUE(holds(out, {0, 1, 2, 8000, 8000, 2000, 3}));
}

TEST(DeviceSegmentedReduce, ReducesOverlappingEmptyAndLongSegments) {
  const std::vector<float> items = numbers<float>(30'000, 500);
  std::vector<int> begins{5, 0, 40, 9, 29'999};
  // hipCUB gives a meaningless index where a segment ends before it begins.
  std::vector<int> ends{9, 30'000, 40, on_facade ? 5 : 9, 30'000};
  for (int i = 0; i < 100; ++i) {
    begins.push_back(i * 7);
    ends.push_back(i * 8);
  }
  const int count = static_cast<int>(begins.size());
  const device_array<float> in{items};
  const device_array<int> d_begins{begins};
  const device_array<int> d_ends{ends};
  const device_array<float> out{begins.size()};
  const device_array<winner> best{begins.size()};
  const auto folded = [&](float initial, auto op) {
    return tabulated(count, [&](int i) {
      return std::accumulate(items.begin() + begins[i],
                             items.begin() + std::max(begins[i], ends[i]), initial, op);
    });
  };
  const std::vector<float> least = folded(greatest_float, hipcub::Min{});
  const std::vector<float> greatest = folded(-greatest_float, hipcub::Max{});
  const auto expect_winners = [&](const std::vector<float>& values) {
    const std::vector<winner> winners = best.read();
    for (int i = 0; i < count; ++i) {
      const auto first = items.begin() + begins[i];
      const auto index = std::find(first, items.end(), values[i]) - first;
      EXPECT_TRUE(is_winner(winners[i], begins[i] < ends[i] ? index : 1, values[i])) << i;
    }
  };

#define OVER_SEGMENTS(name, output, ...)                                                    \
  TWO_PHASES(DeviceSegmentedReduce::name, in.data(), output.data(), count, d_begins.data(), \
             __VA_ARGS__)
  OVER_SEGMENTS(Sum, out, d_ends.data());
  EXPECT_TRUE(holds(out, folded(0, std::plus<>{})));
  OVER_SEGMENTS(Reduce, out, d_ends.data(), hipcub::Max{}, 450.0F);
  EXPECT_TRUE(holds(out, folded(450, hipcub::Max{})));
  OVER_SEGMENTS(Min, out, d_ends.data());
  EXPECT_TRUE(holds(out, least));
  OVER_SEGMENTS(Max, out, d_ends.data());
  EXPECT_TRUE(holds(out, greatest));
  OVER_SEGMENTS(ArgMin, best, d_ends.data());
  expect_winners(least);
  OVER_SEGMENTS(ArgMax, best, d_ends.data());
  expect_winners(greatest);
}

}  // namespace
