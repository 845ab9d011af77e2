// Reductions of segments, against a loop over each on the host.
#include "waveprim/device/segmented_reduce.hpp"
#include "support/traps.hpp"

#include <cmath>

#include "support/reference.hpp"
#include "support/segmenting.hpp"

/// An output that adds to what is there.
struct adding_iterator {
  using value_type = int;
  struct reference {
    int* target;
    __device__ void operator=(int value) const { *target += value; }  // NOLINT: a proxy.
  };

  int* first;

  __device__ reference operator[](std::int64_t index) const { return {first + index}; }
  __host__ __device__ adding_iterator operator+(std::int64_t step) const { return {first + step}; }
};

namespace {

using namespace support;

/// A tile of `int` has room for a window of that many steps. An item is one, and a segment's end
/// more.
constexpr std::size_t tile = wp::detail::segment_shape<int>::size;
constexpr std::size_t window =
    tile - wp::detail::window_alignment<wp::detail::segment_shape<int>>(4);
constexpr std::size_t end_steps = wp::detail::end_steps<int>(0);

template <class T, class Item, class Operator>
std::vector<T> totals(const std::vector<Item>& items, const std::vector<index_range>& ranges,
                      T initial, Operator op) {
  std::vector<T> result;
  result.reserve(ranges.size());
  for (const index_range& range : ranges) {
    result.push_back(
        prefixes(initial, items.begin() + range.begin, range.end - range.begin, op).back());
  }
  return result;
}

template <class T, class Table, class Operator, class... Options>
void expect_totals(const Table& table, std::size_t size, Operator op, Options... options) {
  wp::context ctx;
  const std::vector<T> values = random_items<T>(size, size);
  const device_array<T> input{values, size % 3};
  const T initial = item_from<T>(0x7'0000'0005);
  by_each_method([&] {
    const device_array<T> output{table.ranges.size(), 1};
    ASSERT_TRUE(succeeds(wp::segmented_reduce(ctx, input.span(), table.segments(), output.span(),
                                              initial, op, options...)));
    EXPECT_TRUE(holds(output, totals(values, table.ranges, initial, op)));
  });
}

TEST(SegmentedReduce, SumsOffsetsOfEveryShape) {
  for_each_shape({0, 1, window - end_steps - 1, window - end_steps, window - end_steps + 1, window,
                  window + 1, tile, 2 * window, 70'001},
                 [](const auto& bounds, std::size_t size) {
                   expect_totals<int>(offset_table{bounds, size}, size, wp::plus{});
                 });
}

TEST(SegmentedReduce, PlansForListedSegmentsWhateverTheScratchHolds) {
  constexpr int size = 150'000;
  constexpr int planned = wp::detail::whole_segments_plan::planned_segments;
  const std::vector<int> values = random_items<int>(size);
  const device_array<int> input{values};
  for (const auto& [count, last_length] :
       {std::pair{300, 20}, {300, 70'000}, {planned, 70'000}, {planned + 1, 70'000}}) {
    std::vector<int> begins(count);
    std::iota(begins.begin(), begins.end(), 0);
    std::vector<int> ends = begins;
    std::for_each(ends.begin(), ends.end(), [](int& end) { end += end % 7; });
    ends.back() += last_length;
    const listed_table table{begins, ends, size};
    device_array<int> output{begins.size()};
    const auto reduce = [&](wp::context& ctx) {
      return wp::segmented_reduce(ctx, input.span(), table.segments(), output.span(), 0,
                                  wp::plus{});
    };
    const device_array<char> rubbish{wp::scratch_bytes(wp::context{}, reduce).bytes};
    wp::context fixed{nullptr, rubbish.data(), rubbish.size()};
    wp::context owning;
    for (wp::context* ctx : {&fixed, &owning, &owning}) {
      output.assign(begins);
      ASSERT_TRUE(succeeds(reduce(*ctx)));
      EXPECT_TRUE(holds(output, totals(values, table.ranges, 0, wp::plus{})));
    }
  }
}

TEST(SegmentedReduce, SumsGappedAndUnorderedSegments) {
  for_each_shape({0, 1, tile - 2 * end_steps - 1, tile - 1, tile, 40'001},
                 [](const auto& bounds, std::size_t size) {
                   expect_totals<int>(shuffled_with_gaps(bounds, size), size, wp::plus{});
                 });
}

TEST(SegmentedReduce, TakesMoreThanAMillionItems) {
  const std::size_t size = large(past_a_million);
  expect_totals<int>(offset_table{power_law_bounds(size, 8), size}, size, wp::plus{});
  expect_totals<int>(offset_table{{3, static_cast<int>(size)}, size}, size, wp::plus{});
}

// A warp takes up to 2048 of these items, and a block 65536. One more calls up the balanced kernel,
// which must be idle again in the next call of the same context.
TEST(SegmentedReduce, BothSidesOfWhatAWarpAndABlockTake) {
  constexpr std::size_t size = 90'000;
  const auto values = random_items<int>(size);
  const device_array<int> input{values};
  wp::context ctx;
  for (const std::size_t count : {9, 60}) {
    for (const int longest : {2048, 2049, 65'537, 65'536}) {
      std::vector<int> bounds{1, 1, 8, 8 + longest, 8 + longest + 2049};
      while (bounds.size() <= count) {
        bounds.push_back(bounds.back() + 100);
      }
      const offset_table table{bounds, size};
      const device_array<int> output{count};
      wavesim::reset_counters();
      wp::segmented_reduce(ctx, input.span(), table.segments(), output.span(), 5, wp::plus{})
          .check();
      const std::uint64_t read = wavesim::read_counters().bytes_read;
      EXPECT_TRUE(holds(output, totals(values, table.ranges, 5, wp::plus{})));
      if (longest == 65'536) {
        EXPECT_LT(read, 1.5 * sizeof(int) * bounds.back());
      }
    }
  }
}

TEST(SegmentedReduce, AUsersOutputGetsEachResultOnce) {
  constexpr std::size_t size = 100'000;
  std::vector<int> bounds = even_bounds(9000, 300, 300);
  bounds.push_back(size);
  const offset_table table{bounds, size};
  const auto values = random_items<int>(size);
  const device_array<int> input{values};
  const device_array<int> output{std::vector<int>(table.ranges.size(), 0)};
  wp::context ctx;
  wp::segmented_reduce(ctx, input.span(), table.segments(),
                       wp::range{adding_iterator{output.data()}, output.size()}, 5, wp::plus{})
      .check();
  EXPECT_TRUE(holds(output, totals(values, table.ranges, 5, wp::plus{})));
}

TEST(SegmentedReduce, APromiseOfShortSegmentsLeavesOneLaunch) {
  constexpr std::size_t size = 90'000;
  const auto values = random_items<int>(size);
  const device_array<int> input{values};
  const std::vector<int> bounds = even_bounds(size, 0, 700);
  const device_array<int> offsets{bounds};
  const device_array<int> output{bounds.size() - 1};
  const auto reduce = [&](int longest) {
    wp::context ctx;
    wp::segmented_reduce(ctx, input.span(), wp::offsets(offsets.span(), wp::longest(longest)),
                         output.span(), 5, wp::plus{})
        .check();
  };
  wavesim::reset_counters();
  reduce(700);
  EXPECT_EQ(wavesim::read_counters().launches, wavesim::active() ? 1U : 0U);
  EXPECT_TRUE(holds(output, totals(values, offset_table{bounds, size}.ranges, 5, wp::plus{})));
  expect_trap([&] { reduce(600); });
}

TEST(SegmentedReduce, KeepsTheOrderOfRecordsAndShowsTheOperatorOnlyRealOnes) {
  for_each_shape({1, 1531, 1536, 20'001}, [](const auto& bounds, std::size_t size) {
    expect_totals<record<3>>(offset_table{bounds, size}, size, join{0});
    expect_totals<record<3>>(shuffled_with_gaps(bounds, size), size, join{0});
  });
}

TEST(SegmentedReduce, KeepsTheOrderOfSegmentsThatStartAndEndWithinAVector) {
  constexpr std::size_t size = 60'000;
  for (const int longest : {40, 3000, 20'000}) {
    const offset_table table{even_bounds(size, 0, longest), size};
    expect_totals<narrow_digits<std::uint16_t>>(table, size, join{0});
  }
}

TEST(SegmentedReduce, TakesNarrowAndHugeItems) {
  for_each_shape({30'001}, [](const auto& bounds, std::size_t size) {
    expect_totals<std::uint8_t>(offset_table{bounds, size}, size, wp::bit_xor{});
  });
  expect_totals<record<100>>(offset_table{even_bounds(700, 0, 90), 700}, 700, join{0});
}

// So small a tile makes each block loop, and a segment span more blocks than one round folds.
TEST(SegmentedReduce, BlocksTakeSeveralTiles) {
  constexpr std::size_t size = 300'000;
  for (const auto& bounds :
       {power_law_bounds(size, 30), std::vector<int>{5, 200'000, 200'000, size}}) {
    expect_totals<digits>(offset_table{bounds, size}, size, join{0}, wp::tuning<32, 1>);
  }
}

TEST(SegmentedReduce, ABlockNeedNotFillItsLastWave) {
  for_each_shape({25'001}, [](const auto& bounds, std::size_t size) {
    expect_totals<int>(shuffled_with_gaps(bounds, size), size, wp::plus{}, wp::tuning<96, 8>);
  });
  expect_totals<int>(shuffled_with_gaps(even_bounds(30'000, 400, 700), 30'000), 30'000, wp::plus{},
                     wp::tuning<96, 8>);
}

TEST(SegmentedReduce, SegmentsMayOverlap) {
  constexpr int size = 4000;
  std::vector<int> begins;
  std::vector<int> ends;
  for (int i = 0; i < 1500; ++i) {
    begins.push_back(i % 7);
    ends.push_back(i % 100 == 0 ? 9 : size - i % 13);
  }
  expect_totals<int>(listed_table{begins, ends, size}, size, wp::plus{});
}

TEST(SegmentedReduce, FixedSegmentsPastADeviceSideLengthAreEmpty) {
  constexpr std::size_t capacity = 21'000;
  const std::vector<int> values = random_items<int>(capacity);
  const device_array<int> input{values};
  wp::context ctx;
  for (const std::size_t length :
       {1ULL, 7ULL, 1000ULL, 5100ULL, 21'000ULL, 1ULL << 33, ~0ULL >> 1}) {
    for (const int used : {0, 6001, 21'000}) {
      const fixed_table table{length, capacity, static_cast<std::size_t>(used)};
      const device_array<int> count{std::vector{used}};
      const device_array<int> output{table.ranges.size()};
      ASSERT_TRUE(succeeds(wp::segmented_reduce(ctx, wp::first(input.span(), count.data()),
                                                table.segments(), output.span(), 5, wp::plus{})));
      EXPECT_TRUE(holds(output, totals(values, table.ranges, 5, wp::plus{})))
          << length << " " << used;
    }
  }
}

struct low_byte {
  __device__ int operator()(std::uint64_t index) const { return static_cast<int>(index & 0xff); }
};

TEST(SegmentedReduce, OffsetsMayLieAround2To32) {
  constexpr std::uint64_t edge = std::uint64_t{1} << 32;
  const auto items = wp::transformed(wp::counting(std::uint64_t{0}, 2 * edge), low_byte{});
  const device_array<std::uint64_t> bounds{
      std::vector{edge - 5000, edge - 3, edge + 9000, edge + 9002}};
  const device_array<int> best{3};
  const device_array<std::int64_t> places{3};
  wp::context ctx;
  ASSERT_TRUE(succeeds(
      wp::segmented_arg_min(ctx, items, wp::offsets(bounds.span()), best.span(), places.span())));
  EXPECT_TRUE(holds(best, {0, 0, 9000 % 256}));
  EXPECT_TRUE(holds(places, {5000 % 256, 3, 0}));
}

struct doubled {
  __device__ std::int64_t operator()(std::int64_t item) const { return 2 * item; }
};

TEST(SegmentedReduce, TakesViewsAWiderAccumulatorAndOperandsOnTheDevice) {
  constexpr std::size_t size = 30'000;
  const std::vector<std::int8_t> values = random_items<std::int8_t>(size);
  const device_array<std::int8_t> input{values};
  offset_table table{even_bounds(size, 0, 300), size};
  const device_array<int> bound_count{std::vector{101}};
  const device_array<int> initial{std::vector{7}};
  const device_array<std::int64_t> output{table.ranges.size()};
  wp::context ctx;
  ASSERT_TRUE(succeeds(
      wp::segmented_reduce(ctx, wp::reversed(input.span()),
                           wp::offsets(wp::first(table.bounds.span(), bound_count.data())),
                           wp::transformed(output.span(), doubled{}), wp::on_device(initial.data()),
                           wp::plus{}, wp::accumulate_as<std::int64_t>)));
  table.ranges.resize(100);
  auto expected = totals(std::vector(values.rbegin(), values.rend()), table.ranges, std::int64_t{7},
                         wp::plus{});
  for (std::int64_t& total : expected) {
    total *= 2;
  }
  EXPECT_TRUE(holds(output, then_untouched(expected, output.size())));
}

TEST(SegmentedReduce, OffsetsThatDecreaseStopTheKernelWithinTheArrays) {
  constexpr std::size_t size = 40'000;
  const device_array<int> input{random_items<int>(size)};
  const device_array<float> nans{std::vector<float>(size, NAN)};
  wp::context ctx;
  random_bits random{1};
  for (const std::size_t count : {3, 50, 300, 9000}) {
    std::vector<int> one_step_back(count + 1);
    std::vector<int> jumbled(count + 1);
    for (std::size_t i = 0; i <= count; ++i) {
      one_step_back[i] = static_cast<int>(i * size / count);
      jumbled[i] = i == 0 ? 20'000 : static_cast<int>(random.below(i == count ? 20'000 : 50'000));
    }
    const std::size_t which = 1 + random.below(count);
    one_step_back[which] = one_step_back[which - 1] - 1;
    device_array<int> offsets(count + 1);
    const device_array<int> output{count, 1};
    const device_array<float> found{count, 1};
    const auto methods = lowered_limits::only_general_methods(count != 300);
    expect_trap([&] {
      offsets.assign(one_step_back);
      wp::segmented_reduce(ctx, input.span(), wp::offsets(offsets.span()), output.span(), 0,
                           wp::plus{})
          .check();
    });
    expect_trap([&] {
      offsets.assign(jumbled);
      wp::segmented_arg_max(ctx, nans.span(), wp::offsets(offsets.span()), found.span(),
                            output.span())
          .check();
    });
  }
}

/// The first NaN, or else the first greatest item.
std::size_t best_within(const std::vector<float>& items, index_range range) {
  std::size_t best = range.begin;
  for (std::size_t i = range.begin; i < range.end && !std::isnan(items[best]); ++i) {
    best = std::isnan(items[i]) || items[i] > items[best] ? i : best;
  }
  return best;
}

TEST(SegmentedArgReduce, MaxGivesTheFirstBestCountedFromItsSegmentAndKeepsANansPayload) {
  wp::context ctx;
  for_each_shape({1, 1280, 20'001}, [&](const auto& bounds, std::size_t size) {
    std::vector<float> values = random_items<float>(size);
    for (std::size_t i = 700; i < size; i += 4001) {
      values[i] = std::nanf(std::to_string(i).c_str());
    }
    const offset_table table{bounds, size};
    std::vector<float> best;
    std::vector<int> places;
    for (const index_range& range : table.ranges) {
      const std::size_t index = best_within(values, range);
      best.push_back(range.begin == range.end ? -INFINITY : values[index]);
      places.push_back(range.begin == range.end ? -1 : static_cast<int>(index - range.begin));
    }
    const device_array<float> input{values};
    by_each_method([&] {
      const device_array<float> found{best.size()};
      const device_array<int> indices{best.size()};
      ASSERT_TRUE(succeeds(wp::segmented_arg_max(ctx, input.span(), table.segments(), found.span(),
                                                 indices.span())));
      EXPECT_TRUE(holds(found, best));
      EXPECT_TRUE(holds(indices, places));
    });
  });
}

TEST(SegmentedArgReduce, MinTakesListedSegments) {
  wp::context ctx;
  for_each_shape({9001}, [&](const auto& bounds, std::size_t size) {
    const std::vector<std::int8_t> values = random_items<std::int8_t>(size);
    const listed_table table = shuffled_with_gaps(bounds, size);
    std::vector<std::uint16_t> places;
    for (const index_range& range : table.ranges) {
      const auto first = values.begin() + range.begin;
      places.push_back(range.begin == range.end
                           ? 0xffff
                           : std::min_element(first, values.begin() + range.end) - first);
    }
    const device_array<std::int8_t> input{values};
    const device_array<std::uint16_t> indices{places.size()};
    ASSERT_TRUE(succeeds(
        wp::segmented_arg_min(ctx, input.span(), table.segments(), wp::discard, indices.span())));
    EXPECT_TRUE(holds(indices, places));
    EXPECT_TRUE(fails_with(wp::segmented_arg_min(ctx, wp::span{input.data(), 65'536},
                                                 table.segments(), wp::discard, indices.span()),
                           wp::errc::length, {"65535"}));
  });
}

}  // namespace
