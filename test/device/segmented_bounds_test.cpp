// Searches in segments, against the standard library's.
#include "waveprim/device/segmented_bounds.hpp"

#include "support/segmenting.hpp"

namespace {

using namespace support;

TEST(SegmentedBounds, EachNeedleSearchesItsOwnSegment) {
  wp::context ctx;
  for_each_shape({0, 1, 1019, 1024, 9001}, [&](const auto& bounds, std::size_t size) {
    const listed_table wanted = shuffled_with_gaps(bounds, size);
    const std::size_t count = wanted.ranges.size();
    std::vector<int> sorted_bounds = even_bounds(40 * count + 1, 0, 30);
    sorted_bounds.resize(count + 1);
    std::vector<std::int8_t> items = random_items<std::int8_t>(sorted_bounds.back(), 2);
    const offset_table sorted{sorted_bounds, items.size()};
    const std::vector<std::int8_t> needles = random_items<std::int8_t>(size);

    std::vector<int> lower = then_untouched<int>({}, size);
    std::vector<int> upper = lower;
    std::vector<int> found = lower;
    for (std::size_t segment = 0; segment < count; ++segment) {
      const auto first = items.begin() + sorted.ranges[segment].begin;
      const auto last = items.begin() + sorted.ranges[segment].end;
      std::sort(first, last, std::greater{});
      for (std::size_t i = wanted.ranges[segment].begin; i < wanted.ranges[segment].end; ++i) {
        lower[i] =
            static_cast<int>(std::lower_bound(first, last, needles[i], std::greater{}) - first);
        upper[i] =
            static_cast<int>(std::upper_bound(first, last, needles[i], std::greater{}) - first);
        found[i] = std::count(first, last, needles[i]) > 0 ? 1 : 0;
      }
    }

    const device_array<std::int8_t> haystack{items, 1};
    const device_array<std::int8_t> queries{needles};
    const device_array<int> output{size};
    const auto arguments =
        std::make_tuple(std::ref(ctx), haystack.span(), sorted.segments(), queries.span(),
                        wanted.segments(), output.span(), wp::greater{});
    ASSERT_TRUE(succeeds(
        std::apply([](auto&... all) { return wp::segmented_lower_bound(all...); }, arguments)));
    EXPECT_TRUE(holds(output, lower));
    ASSERT_TRUE(succeeds(
        std::apply([](auto&... all) { return wp::segmented_upper_bound(all...); }, arguments)));
    EXPECT_TRUE(holds(output, upper));
    ASSERT_TRUE(succeeds(
        std::apply([](auto&... all) { return wp::segmented_binary_search(all...); }, arguments)));
    EXPECT_TRUE(holds(output, found));
  });
}

TEST(SegmentedBounds, TakesRowsOfMoreThanAMillionNeedlesAndRefusesWhatDoesNotFit) {
  constexpr int row = (1 << 19) + 3;
  const device_array<std::uint8_t> output{2 * row};
  wp::context ctx;
  const auto search = [&](int items, int length) {
    return wp::segmented_lower_bound(ctx, wp::counting(row - 5, items), wp::fixed_segments(length),
                                     wp::counting(0, 2 * row), wp::fixed_segments(row),
                                     output.span());
  };
  EXPECT_TRUE(fails_with(search(30, 10), wp::errc::length, {"3 segments", "have 2"}));
  EXPECT_TRUE(fails_with(search(512, 256), wp::errc::length, {"256", "255"}));
  EXPECT_TRUE(is_untouched(output));
  ASSERT_TRUE(succeeds(search(16, 8)));
  std::vector<std::uint8_t> expected(output.size());
  for (int needle = 0; needle < 2 * row; ++needle) {
    expected[needle] = std::clamp(needle - (row - 5) - needle / row * 8, 0, 8);
  }
  EXPECT_TRUE(holds(output, expected));
}

}  // namespace
