// Differences, copies, loops, transforms and histograms.
#include <hipcub/device/device_adjacent_difference.hpp>
#include <hipcub/device/device_copy.hpp>
#include <hipcub/device/device_for.hpp>
#include <hipcub/device/device_histogram.hpp>
#include <hipcub/device/device_memcpy.hpp>
#include <hipcub/iterator/constant_input_iterator.hpp>
#include <hipcub/iterator/counting_input_iterator.hpp>
#include <hipcub/iterator/transform_input_iterator.hpp>

#include <hipcub/device/device_transform.hpp>

#include "hipify/calls.hpp"

namespace {

using namespace support;
using hipcub::DeviceAdjacentDifference;
using hipcub::DeviceFor;
using hipcub::DeviceHistogram;

#if defined(WAVEPRIM_HIPCUB)
namespace classless = hipcub;  // hipCUB 3 has these calls without their class.
#else
using classless = DeviceFor;
#endif

constexpr int size = 6000;

TEST(DeviceAdjacentDifference, SubtractsEitherNeighbour) {
  const std::vector<int> items = numbers(size, 1000);
  const auto left = tabulated(size, [&](int i) { return items[i] - (i > 0 ? items[i - 1] : 0); });
  const auto right =
      tabulated(size, [&](int i) { return items[i] - (i + 1 < size ? items[i + 1] : 0); });
  device_array<int> in{items};
  const device_array<int> out{size};
  TWO_PHASES(DeviceAdjacentDifference::SubtractLeftCopy, in.data(), out.data(), size);
  EXPECT_TRUE(holds(out, left));
  TWO_PHASES(DeviceAdjacentDifference::SubtractRightCopy, in.data(), out.data(), size);
  EXPECT_TRUE(holds(out, right));
  TWO_PHASES(DeviceAdjacentDifference::SubtractLeft, in.data(), size, hipcub::Difference{});
  EXPECT_TRUE(holds(in, left));
  in.assign(items);
  TWO_PHASES(DeviceAdjacentDifference::SubtractRight, in.data(), size);
  EXPECT_TRUE(holds(in, right));
}

TEST(DeviceMemcpy, CopiesBytesBetweenTablesOfPointers) {
  using pointer = void*;
  const device_array<char> text{std::vector<char>{'w', 'a', 'v', 'e', 's'}};
  const device_array<char> out{5};
  const device_array<pointer> sources{std::vector<pointer>{text.data() + 4, text.data()}};
  const device_array<pointer> targets{std::vector<pointer>{out.data(), out.data() + 1}};
  const device_array<int> sizes{std::vector<int>{1, 4}};
  TWO_PHASES(hipcub::DeviceMemcpy::Batched, sources.data(), targets.data(), sizes.data(), 2);
  EXPECT_TRUE(holds(out, {'s', 'w', 'a', 'v', 'e'}));
}

struct repeated {
  __host__ __device__ hipcub::ConstantInputIterator<int> operator()(int value) const {
    return hipcub::ConstantInputIterator<int>{value};
  }
};

TEST(DeviceCopy, CopiesFromIteratorsThatAnIteratorMakes) {
  const device_array<int> out{5};
  const device_array<int*> targets{std::vector<int*>{out.data(), out.data() + 2, out.data() + 2}};
  const device_array<int> sizes{std::vector<int>{2, 0, 3}};
  const hipcub::TransformInputIterator<hipcub::ConstantInputIterator<int>, repeated,
                                       hipcub::CountingInputIterator<int>>
      sources{hipcub::CountingInputIterator<int>{7}, repeated{}};
  TWO_PHASES(hipcub::DeviceCopy::Batched, sources, targets.data(), sizes.data(), 3);
  EXPECT_TRUE(holds(out, {7, 7, 9, 9, 9}));
}

struct increment {
  __host__ __device__ void operator()(int& item) const { ++item; }
};

struct tally {
  int* counts;
  __device__ void operator()(int item) const { atomicAdd(counts + item, 1); }
};

TEST(DeviceFor, VisitsEachItemOnceWithOrWithoutScratch) {
  const device_array<int> in{indices(size)};
  const device_array<int> counts{std::vector<int>(size)};
  int* const first = counts.data();
  check_hip(classless::ForEachN(first, size, increment{}));
  check_hip(DeviceFor::ForEach(first, first + size, increment{}));
  TWO_PHASES(DeviceFor::ForEachN, first, size, increment{});
  TWO_PHASES(DeviceFor::ForEach, first, first + size, increment{});
  check_hip(DeviceFor::ForEachCopyN(in.data(), size, tally{first}));
  check_hip(DeviceFor::ForEachCopy(in.data(), in.data() + size, tally{first}));
  TWO_PHASES(DeviceFor::ForEachCopyN, in.data(), size, tally{first});
  check_hip(classless::Bulk(size, tally{first}));
  TWO_PHASES(DeviceFor::ForEachCopy, in.data(), in.data() + size, tally{first});
  TWO_PHASES(DeviceFor::Bulk, size, tally{first});
  EXPECT_TRUE(holds(counts, std::vector<int>(size, 10)));
}

// hipCUB takes only extents of its own.
#if defined(WAVEPRIM_HIPCUB)
struct two_by_three {
  using index_type = int;
  static constexpr std::size_t rank() { return 2; }
  static int extent(std::size_t axis) { return axis == 0 ? 2 : 3; }
};

struct write_coordinates {
  int* out;
  __device__ void operator()(int index, int row, int column) const {
    out[index] = 10 * row + column;
  }
};

TEST(DeviceFor, VisitsExtentsAndGeneratedItems) {
  const device_array<int> out{6};
  check_hip(DeviceFor::ForEachInExtents(two_by_three{}, write_coordinates{out.data()}));
  check_hip(DeviceFor::ForEachN(hipcub::CountingInputIterator<int>{4}, 2, tally{out.data()}));
  EXPECT_TRUE(holds(out, {0, 1, 2, 10, 12, 13}));
}
#endif

struct index_in {
  const int* first;
  __device__ int operator()(const int& item) const { return static_cast<int>(&item - first); }
};

TEST(DeviceTransform, TakesOneInputOrATupleAndCanShowAddresses) {
  const std::vector<int> items = numbers(size, 1000);
  const device_array<int> in{items};
  const device_array<int> out{size};
  const hipcub::tuple<int*, hipcub::CountingInputIterator<int>> inputs{
      in.data(), hipcub::CountingInputIterator<int>{0}};
  TWO_PHASES(hipcub::DeviceTransform::Transform, inputs, out.data(), size, hipcub::Difference{});
  EXPECT_TRUE(holds(out, tabulated(size, [&](int i) { return items[i] - i; })));
  check_hip(hipcub::DeviceTransform::TransformStableArgumentAddresses(in.data(), out.data(), size,
                                                                      index_in{in.data()}));
  EXPECT_TRUE(holds(out, indices(size)));
}

class Histograms : public testing::Test {
 protected:
  // Two rows of two pixels of two channels, and two samples of padding between the rows.
  const device_array<int> samples{std::vector<int>{0, 9, 5, 9, 1, 1, 7, 2, 6, 99}};
  const device_array<int> levels{std::vector<int>{0, 1, 7, 10}};
  const device_array<int> counts{3};
  const device_array<int> others{2};
  static constexpr std::size_t row_bytes = 6 * sizeof(int);
};

TEST_F(Histograms, OneChannel) {
  TWO_PHASES(DeviceHistogram::HistogramEven, samples.data(), counts.data(), 4, 0, 9, 10);
  EXPECT_TRUE(holds(counts, {4, 1, 2}));
  TWO_PHASES(DeviceHistogram::HistogramEven, samples.data(), counts.data(), 4, 0, 9, 4, 2,
             row_bytes);
  EXPECT_TRUE(holds(counts, {2, 1, 2}));
  TWO_PHASES(DeviceHistogram::HistogramRange, samples.data(), counts.data(), 4, levels.data(), 10);
  EXPECT_TRUE(holds(counts, {1, 5, 3}));
  TWO_PHASES(DeviceHistogram::HistogramRange, samples.data(), counts.data(), 4, levels.data(), 4, 2,
             row_bytes);
  EXPECT_TRUE(holds(counts, {1, 3, 3}));
}

TEST_F(Histograms, SeveralChannels) {
  int* arrays[] = {counts.data(), others.data()};
  int level_counts[] = {4, 3};
  int lower[] = {0, 0};
  int upper[] = {9, 10};
  int* edges[] = {levels.data(), levels.data() + 1};
  const auto expect = [&](const std::vector<int>& first, const std::vector<int>& second) {
    EXPECT_TRUE(holds(counts, first));
    EXPECT_TRUE(holds(others, second));
  };
  // In brackets, because of the comma.
  TWO_PHASES((DeviceHistogram::MultiHistogramEven<2, 2>), samples.data(), arrays, level_counts,
             lower, upper, 5);
  expect({2, 1, 2}, {2, 2});
  TWO_PHASES((DeviceHistogram::MultiHistogramEven<2, 2>), samples.data(), arrays, level_counts,
             lower, upper, 2, 2, row_bytes);
  expect({1, 1, 2}, {1, 2});
  TWO_PHASES((DeviceHistogram::MultiHistogramRange<2, 2>), samples.data(), arrays, level_counts,
             edges, 5);
  expect({1, 3, 1}, {2, 2});
  TWO_PHASES((DeviceHistogram::MultiHistogramRange<2, 2>), samples.data(), arrays, level_counts,
             edges, 2, 2, row_bytes);
  expect({1, 2, 1}, {1, 2});
}

TEST(DeviceHistogram, BinsNeedNotBeOfWholeWidth) {
  const device_array<int> samples{std::vector<int>{2, 6, 7, 2, 3, 0, 2, 2, 6, 999}};
  const device_array<int> counts{7};
  TWO_PHASES(DeviceHistogram::HistogramEven, samples.data(), counts.data(), 8, 0, 12, 10);
  // hipCUB rounds the width down.
  EXPECT_EQ(counts.read() == (std::vector<int>{1, 5, 0, 2, 1, 0, 0}), on_facade);
}

}  // namespace
