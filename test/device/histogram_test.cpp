#include "waveprim/device/histogram.hpp"

#include <cfloat>
#include <numeric>

#include "support/checks.hpp"
#include "support/reference.hpp"
#include "support/traps.hpp"

namespace {

using namespace support;

using wide = __int128_t;
using counts_type = std::vector<unsigned>;

/// The bin of an integer of up to 64 bits, or else `bins`.
std::size_t even_bin(wide sample, wide lower, wide upper, std::size_t bins) {
  return sample < lower || sample >= upper
             ? bins
             : static_cast<std::size_t>((sample - lower) * bins / (upper - lower));
}

template <class Counter = unsigned, class T, class Bin>
std::vector<Counter> tally(const std::vector<T>& samples, std::size_t bins, Bin bin_of) {
  std::vector<Counter> counts(bins + 1);
  for (const T& sample : samples) {
    ++counts[std::min<std::size_t>(bin_of(sample), bins)];
  }
  counts.pop_back();
  return counts;
}

template <class T, class Lower, class Upper>
counts_type count_even(const std::vector<T>& values, std::size_t bins, Lower lower, Upper upper) {
  wp::context ctx;
  const device_array<T> samples{values, values.size() % 5};
  const device_array<unsigned> counts{bins, 1};
  wp::histogram_even(ctx, samples.span(), counts.span(), lower, upper).check();
  return counts.read();
}

TEST(HistogramEven, BinsNeedNotHaveAWholeWidth) {
  EXPECT_TRUE(
      same(count_even<int>({2, 6, 7, 2, 3, 0, 2, 2, 6, 999}, 7, 0, 12), {1, 5, 0, 2, 1, 0, 0}));
}

TEST(HistogramEven, AroundEveryEdgeWithBinsInLdsAndBeyond) {
  const std::size_t bin_counts[] = {1, 256, 513, 8192, 8193, 70'000, 100};
  std::size_t turn = 0;
  using shape = wp::detail::histogram_shape<1, int*, int, wp::detail::even_bins<int, int, int>>;
  for (const std::size_t size : sizes_around({shape::size}, {past_a_million, 5 * past_a_million})) {
    const std::size_t bins = bin_counts[turn++ % 7];
    const auto values = random_runs<int>(size, size % 2 == 0 ? 1 : 40, size);
    const auto expected = tally(
        values, bins, [&](int x) { return even_bin(x, -2'000'000'000, 1'900'000'001, bins); });
    ASSERT_TRUE(same(count_even(values, bins, -2'000'000'000, 1'900'000'001), expected))
        << size << " samples";

    const auto bytes = random_items<std::uint8_t>(size, size);
    ASSERT_TRUE(same(count_even(bytes, bins, 0, 256),
                     tally(bytes, bins, [&](int x) { return even_bin(x, 0, 256, bins); })))
        << size << " bytes";
  }
}

/// Tries the values on both sides of the edges of bins, and the type's extremes.
template <class T, class Lower, class Upper>
void check_edges(Lower lower, Upper upper, std::size_t bins) {
  std::vector<T> values{std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), 0};
  for (std::size_t bin = 0; bin <= bins; bin += bins - bin > 200 ? bins / 97 : 1) {
    const wide edge = lower + (wide{upper} - lower) * bin / bins;
    for (const wide near : {edge - 1, edge, edge + 1}) {
      values.push_back(static_cast<T>(near));
    }
  }
  EXPECT_TRUE(same(count_even(values, bins, lower, upper),
                   tally(values, bins, [&](T x) { return even_bin(x, lower, upper, bins); })))
      << bins << " bins from " << +lower << " to " << +upper;
}

template <class T, class Lower, class Upper>
void check_ranges() {
  using lowers = std::numeric_limits<Lower>;
  using uppers = std::numeric_limits<Upper>;
  random_bits random{1};
  for (const std::size_t bins : {1, 3, 255, 256, 1000, 100'003}) {
    check_edges<T>(lowers::min(), uppers::max(), bins);
    check_edges<T>(static_cast<Lower>(lowers::max() - 2), uppers::max(), bins);
    for (int i = 0; i < 8; ++i) {
      const auto lower =
          static_cast<Lower>(static_cast<Lower>(random.next()) >> random.below(8 * sizeof(Lower)));
      const auto upper =
          static_cast<Upper>(static_cast<Upper>(random.next()) >> random.below(8 * sizeof(Upper)));
      if (wide{lower} < wide{upper}) {
        check_edges<T>(lower, upper, bins);
      }
    }
  }
}

TEST(HistogramEven, IntegerBinsAreExactWhateverTheTypesOfTheBounds) {
  check_ranges<int, int, int>();
  check_ranges<std::uint8_t, int, int>();
  check_ranges<std::uint16_t, int, unsigned>();
  check_ranges<std::uint64_t, std::int64_t, std::uint64_t>();
}

TEST(HistogramEven, BinsOf128BitsAreExact) {
  using bits = __uint128_t;
  const auto most = static_cast<wide>(~bits{0} >> 1);
  for (const auto& [lower, upper] :
       {std::pair{-most - 1, most}, {-most / 3, most / 7}, {most - 5000, most}}) {
    for (const std::size_t bins : {1, 7, 1000}) {
      // Bin b starts at ceil(b * width / bins). Each gets its first and its last value.
      const bits width = static_cast<bits>(upper) - static_cast<bits>(lower);
      std::vector<wide> values;
      for (std::size_t bin = 0; bin <= bins; ++bin) {
        const bits start = lower + width / bins * bin + (width % bins * bin + bins - 1) / bins;
        values.insert(values.end(), {static_cast<wide>(start - 1), static_cast<wide>(start)});
      }
      EXPECT_TRUE(same(count_even(values, bins, lower, upper), counts_type(bins, 2))) << bins;
    }
  }
}

TEST(HistogramEven, FloatsDropNansAndOutliersOverAnyFiniteRange) {
  const std::vector<float> values{NAN,   -INFINITY, -FLT_MAX, -1,
                                  -0.0F, 1e-44F,    0.5F,     std::nextafter(1.0F, 0.0F),
                                  1,     3e38F,     FLT_MAX,  INFINITY};
  EXPECT_TRUE(same(count_even(values, 3, 0.0F, 1.0F), {2, 1, 1}));
  EXPECT_TRUE(same(count_even(values, 3, -FLT_MAX, FLT_MAX), {1, 6, 1}));
  EXPECT_TRUE(same(count_even(values, 3, 0.0F, 2e-44F), {1, 1, 0}));

  std::vector<int> whole(49 * 3);
  std::iota(whole.begin(), whole.end(), 0);
  EXPECT_TRUE(same(count_even(whole, 3, 0.0, 147.0), {49, 49, 49}));
}

TEST(HistogramEven, AFloatOnAnEdgeIsInTheBinAbove) {
  std::vector<float> whole(410);
  std::iota(whole.begin(), whole.end(), 0.0F);
  EXPECT_TRUE(same(count_even(whole, 10, 0.0F, 410.0F), counts_type(10, 41)));
  const std::vector<float> lone{1 - 0x1p-24F, 0, 1, 1 + 0x1p-23F};
  EXPECT_TRUE(same(count_even(lone, 4, 1 - 0x1p-52, 1 + 0x1p-52), {0, 0, 1, 0}));
  EXPECT_TRUE(same(count_even(lone, 4, -0x1p-1070, 0x3p-1070), {0, 1, 0, 0}));
  EXPECT_TRUE(same(count_even<float>({-1, 0, 1}, 2, -DBL_MAX, DBL_MAX), {1, 2}));
}

/// Tries the `Float`s around each edge between two whole numbers, all scaled by 2^`exponent`.
template <class Float>
void check_float_edges(std::int64_t lower, std::int64_t upper, int exponent, std::size_t bins) {
  const auto scaled = [&](long double number) {
    return static_cast<Float>(std::ldexp(number, exponent));
  };
  std::vector<Float> values;
  for (std::size_t bin = 0; bin <= bins; bin += bins - bin > 100 ? bins / 50 : 1) {
    const wide edge = wide{lower} * (bins - bin) + wide{upper} * bin;
    const Float near = scaled(static_cast<long double>(edge) / bins);
    const Float most = std::numeric_limits<Float>::max();
    values.insert(values.end(), {std::nextafter(near, -most), near, std::nextafter(near, most)});
  }
  const auto exact_bin = [&](Float value) {
    int power = 0;
    const auto digits = static_cast<wide>(std::ldexp(std::frexp(value, &power), 56));
    const wide times_bins =
        digits * static_cast<wide>(bins) >> std::min(56 + exponent - power, 127);
    const wide distance = times_bins - wide{lower} * static_cast<wide>(bins);
    return distance < 0 ? bins : static_cast<std::size_t>(distance / (upper - lower));
  };
  EXPECT_TRUE(
      same(count_even(values, bins, scaled(lower), scaled(upper)), tally(values, bins, exact_bin)))
      << bins << " bins from " << lower << " to " << upper << ", times 2^" << exponent;
}

template <class Float>
void check_float_ranges() {
  using limits = std::numeric_limits<Float>;
  constexpr int least_exponent = limits::min_exponent - limits::digits;
  random_bits random{1};
  for (int i = 0; i < 120 && !testing::Test::HasFailure(); ++i) {
    const auto bound = [&] {
      return static_cast<std::int64_t>(random.next()) >> (63 - random.below(limits::digits + 1));
    };
    const std::size_t bins = 1 + random.below(i % 4 == 0 ? 8000 : 100);
    const auto raised = static_cast<int>(random.below(limits::max_exponent - limits::min_exponent));
    const std::int64_t one = i % 5 == 0 ? 0 : bound();
    const std::int64_t other = i % 5 == 1 ? -one : bound();
    if (one != other) {
      check_float_edges<Float>(std::min(one, other), std::max(one, other),
                               i % 2 == 0 ? 0 : least_exponent + raised, bins);
    }
  }
}

TEST(HistogramEven, FloatsBesideAnEdgeAreOnTheirOwnSide) {
  check_float_ranges<float>();
  check_float_ranges<double>();
}

TEST(HistogramEven, LongIntegersKeepAllTheirBitsBesideFloatBounds) {
  constexpr std::int64_t lower = std::int64_t{1} << 60;
  std::vector<std::int64_t> values(1024 + 20);
  std::iota(values.begin(), values.end(), lower - 10);
  EXPECT_TRUE(same(count_even(values, 128, 0x1p60, 0x1p60 + 1024), counts_type(128, 8)));
}

TEST(HistogramEven, HasMoreBinsThanTheSampleTypeCanCount) {
  std::vector<wp::bfloat16> values;
  values.reserve(3100);
  for (int i = 0; i < 3100; ++i) {
    values.emplace_back(static_cast<float>(i % 310));
  }
  EXPECT_TRUE(same(count_even(values, 300, 0, 300), tally(values, 300, [](wp::bfloat16 x) {
                     return static_cast<int>(static_cast<float>(x));
                   })));
}

struct halved {
  __device__ float operator()(int item) const { return 0.5F * item; }
};

TEST(HistogramEven, WeightsAddUpInIntegersAndFloatsThroughViews) {
  wp::context ctx;
  constexpr std::size_t size = 20'003;
  const auto values = random_items<std::int16_t>(size);
  auto amounts = random_items<int>(size, 2);
  for (int& amount : amounts) {
    amount %= 1000;
  }
  const device_array<std::int16_t> samples{values, 1};
  const device_array<int> weights{amounts, 3};
  for (const std::size_t bins : {50, 9000}) {
    std::vector<std::int64_t> sums(bins + 1);
    for (std::size_t i = 0; i < size; ++i) {
      sums[even_bin(values[i], -30'000, 20'000, bins)] += amounts[i];
    }
    sums.pop_back();
    const device_array<std::int64_t> integers{bins};
    wp::histogram_even(ctx, samples.span(), integers.span(), -30'000, 20'000,
                       wp::weights(weights.span()), wp::tuning<96, 4>)
        .check();
    EXPECT_TRUE(holds(integers, sums));

    std::vector<float> halves(bins);
    std::transform(sums.rbegin(), sums.rend(), halves.begin(), [](float sum) { return sum / 2; });
    for (const memory_kind kind : {memory_kind::device, memory_kind::managed}) {
      const device_array<float> floats{bins};
      const device_array<char> scratch{100'000, 0, kind};
      wp::context fixed{nullptr, scratch.data(), scratch.size()};
      wp::histogram_even(
          fixed, wp::reversed(samples.span()), wp::reversed(floats.span()), -30'000, 20'000,
          wp::weights(wp::transformed(wp::reversed(weights.span()), halved{})), wp::tuning<64, 2>)
          .check();
      EXPECT_TRUE(holds(floats, halves));
    }
  }
}

template <class Level, class Sample>
std::size_t level_bin(const std::vector<Level>& levels, Sample sample) {
  const auto is_below = [](long double value, long double level) { return value < level; };
  return std::upper_bound(levels.begin(), levels.end(), sample, is_below) - levels.begin() - 1;
}

TEST(HistogramRange, ComparesByValueAndStopsAtLevelsInNoOrder) {
  wp::context ctx;
  for (const std::size_t bins : {1, 2, 3, 63, 64, 300, 9000}) {
    auto edges = random_runs<int>(bins + 1, 2, bins);
    auto values = random_items<unsigned>(bins * 37 % 20'000, 5);
    for (const unsigned edge : edges) {
      values.insert(values.end(), {edge - 1, edge});
    }
    const device_array<unsigned> samples{values, bins % 3};
    device_array<int> levels{edges, 1};
    const device_array<std::uint64_t> counts{bins, 1};
    device_array<std::size_t> length{std::vector<std::size_t>{bins + 1}};
    const auto count = [&] {
      wp::histogram_range(ctx, samples.span(), wp::first(levels.span(), length.data()),
                          counts.span())
          .check();
    };
    if (bins == 64 || bins == 9000) {
      expect_trap(count);
    }

    std::sort(edges.begin(), edges.end());
    levels.assign(edges);
    for (const std::size_t used : {bins + 1, bins / 2, std::size_t{0}}) {
      length.assign({used});
      edges.resize(used);
      count();
      const auto bin_of = [&](unsigned x) {
        return level_bin(edges, x) + 1 < used ? level_bin(edges, x) : bins;
      };
      EXPECT_TRUE(holds(counts, tally<std::uint64_t>(values, bins, bin_of)))
          << used << " levels of " << bins + 1;
    }
  }
}

TEST(HistogramRange, LongIntegersKeepAllTheirBitsBesideFloatLevels) {
  constexpr std::int64_t edge = std::int64_t{1} << 60;
  const device_array<std::int64_t> samples{
      std::vector<std::int64_t>{INT64_MIN, edge - 1, edge, edge + 1, INT64_MAX}};
  const device_array<double> levels{std::vector{-0x1p63, 0x1p60, 0x1p63}};
  const device_array<unsigned> counts{2};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::histogram_range(ctx, samples.span(), levels.span(), counts.span())));
  EXPECT_TRUE(holds(counts, counts_type{2, 3}));
}

/// Its order traps on a stand-in.
struct positive {
  int value;

  __device__ bool operator<(const positive& other) const {
    if (value <= 0 || other.value <= 0) {
      join::trap();
    }
    return value < other.value;
  }
};

TEST(HistogramRange, TheOrderOfRecordsSeesOnlyRealSamples) {
  const device_array<positive> samples{std::vector<positive>{{3}, {1}, {9}, {5}, {4}}};
  const device_array<positive> levels{std::vector<positive>{{2}, {5}, {9}}};
  const device_array<unsigned> counts{2};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::histogram_range(ctx, samples.span(), levels.span(), counts.span())));
  EXPECT_TRUE(holds(counts, counts_type{2, 1}));
}

struct image {
  std::size_t columns;
  std::size_t rows;
  std::size_t stride;

  std::size_t samples() const { return rows == 0 ? 0 : (rows - 1) * stride + 3 * columns; }

  /// One channel of the pixels of three that lie wholly within `length`.
  template <class T>
  std::vector<T> channel(const std::vector<T>& values, std::size_t which,
                         std::size_t length) const {
    std::vector<T> picked;
    for (std::size_t pixel = 0; pixel < rows * columns; ++pixel) {
      const std::size_t first = pixel / columns * stride + pixel % columns * 3;
      if (first + 3 <= length) {
        picked.push_back(values[first + which]);
      }
    }
    return picked;
  }
};

constexpr image images[] = {{0, 5, 4},       {5, 0, 15},       {1, 1, 3},           {7, 300, 22},
                            {1024, 9, 3072}, {2500, 31, 7507}, {70'000, 2, 210'001}};

TEST(MultiHistogram, EvenBinsOfBytesInARegionUpToADeviceSideLength) {
  wp::context ctx;
  for (const image& part : images) {
    const auto values = random_items<std::uint8_t>(part.samples());
    const device_array<std::uint8_t> samples{values, part.rows % 4};
    for (const std::size_t count : {values.size(), values.size() * 2 / 3 + 1}) {
      const device_array<std::size_t> length{std::vector<std::size_t>{count}};
      const std::size_t bins[] = {256, 7, count % 2 == 0 ? 30 : std::size_t{9000}};
      const device_array<unsigned> red{bins[0]};
      const device_array<unsigned> green{bins[1]};
      const device_array<unsigned> blue{bins[2]};
      wp::multi_histogram_even<3>(ctx, wp::first(samples.span(), length.data()),
                                  wp::tuple{red.span(), green.span(), blue.span()},
                                  wp::tuple{0, -10, -20}, wp::tuple{256, 156, 56},
                                  wp::image_region(part.columns, part.rows, part.stride))
          .check();
      int channel = 0;
      for (const auto& counts : {red, green, blue}) {
        const auto bin_of = [&](int x) {
          return even_bin(x, -10 * channel, 256 - 100 * channel, bins[channel]);
        };
        ASSERT_TRUE(
            holds(counts, tally(part.channel(values, channel, count), bins[channel], bin_of)))
            << part.columns << " columns";
        ++channel;
      }
    }
  }
}

TEST(MultiHistogram, LevelsOfTwoChannelsInThree) {
  wp::context ctx;
  const std::vector<float> few{-INFINITY, -1, 0.5F};
  for (const std::size_t pixels : {0, 1, 255, 256, 9001}) {
    std::vector<float> many(pixels == 256 ? 9000 : 100);
    std::iota(many.begin(), many.end(), -50.0F);
    random_bits random{pixels};
    std::vector<float> values(3 * pixels);
    std::generate(values.begin(), values.end(),
                  [&] { return random.below(9) == 0 ? NAN : random.below(300) / 2.0F - 70; });
    const device_array<float> samples{values, 1};
    const device_array<float> few_levels{few};
    const device_array<float> many_levels{many};
    const device_array<std::uint16_t> first{few.size() - 1};
    const device_array<std::uint16_t> second{many.size() - 1};
    wp::multi_histogram_range<3>(ctx, samples.span(),
                                 wp::tuple{few_levels.span(), many_levels.span()},
                                 wp::tuple{first.span(), second.span()})
        .check();
    const image row{pixels, 1, 0};
    EXPECT_TRUE(holds(first, tally<std::uint16_t>(row.channel(values, 0, SIZE_MAX), first.size(),
                                                  [&](float x) { return level_bin(few, x); })));
    EXPECT_TRUE(holds(second, tally<std::uint16_t>(row.channel(values, 1, SIZE_MAX), second.size(),
                                                   [&](float x) { return level_bin(many, x); })));
  }
}

TEST(Histogram, RefusesBadBinsLevelsRegionsAndCounters) {
  wp::context ctx;
  const device_array<float> floats{12};
  const device_array<int> integers{12};
  const device_array<unsigned> counts{4};
  const device_array<std::size_t> length{1};
  const auto is_bad = [](const wp::status& outcome, const char* word) {
    return fails_with(outcome, wp::errc::configuration, {word});
  };
  EXPECT_TRUE(
      is_bad(wp::histogram_even(ctx, integers.span(), wp::span{counts.data(), 0}, 0, 1), "0 bins"));
  EXPECT_TRUE(is_bad(wp::histogram_even(ctx, integers.span(), counts.span(), 5, 5), "lower (5)"));
  for (const float upper : {0.0F, -1.0F, NAN, INFINITY}) {
    EXPECT_TRUE(
        is_bad(wp::histogram_even(ctx, floats.span(), counts.span(), 0.0F, upper), "upper"));
  }
  const wp::span<int> too_many{integers.data(), std::size_t{1} << 32};
  EXPECT_TRUE(fails_with(wp::histogram_even(ctx, too_many, counts.span(), 0, 1), wp::errc::length,
                         {"counts"}));

  const device_array<std::uint64_t> longs{10};
  EXPECT_TRUE(is_bad(wp::histogram_range(ctx, counts.span(),
                                         wp::first(integers.span(), length.data()), longs.span()),
                     "not 12"));
  const device_array<std::uint16_t> shorts{4};
  const wp::span levels{floats.data(), 3};
  const auto two_channels = [&](std::size_t samples, std::size_t second) {
    return wp::multi_histogram_range<3>(
        ctx, wp::span{floats.data(), samples}, wp::tuple{levels, levels},
        wp::tuple{wp::span{shorts.data(), 2}, wp::span{shorts.data() + second, 2}});
  };
  EXPECT_TRUE(fails_with(two_channels(11, 2), wp::errc::length, {"11 samples"}));
  EXPECT_TRUE(fails_with(two_channels(12, 1), wp::errc::overlap));

  const device_array<std::uint8_t> bytes{100};
  const auto bin = [&](int i) { return wp::span{counts.data() + i, 1}; };
  for (const auto region :
       {wp::image_region(-1, 1, 9), wp::image_region(1, -1, 9), wp::image_region(4, 2, 11),
        wp::image_region(4, 2, 89), wp::image_region(34, 1, 200),
        wp::image_region(1, INT64_MAX, INT64_MAX)}) {
    EXPECT_TRUE(is_bad(wp::multi_histogram_even<3>(ctx, wp::first(bytes.span(), length.data()),
                                                   wp::tuple{bin(0), bin(1), bin(2)},
                                                   wp::tuple{0, 0, 0}, wp::tuple{9, 9, 9}, region),
                       "image_region"));
  }
  EXPECT_TRUE(is_untouched(counts));
  EXPECT_TRUE(is_untouched(longs));
  EXPECT_TRUE(is_untouched(shorts));
}

TEST(SlowHistogram, CountsPast32Bits) {
  wp::context ctx;
  const std::uint64_t size = (std::uint64_t{1} << 32) + 5;
  const device_array<std::uint64_t> counts{2};
  wp::histogram_even(ctx, wp::constant(std::uint8_t{200}, size), counts.span(), 0, 256).check();
  EXPECT_TRUE(holds(counts, {0, size}));
}

}  // namespace
