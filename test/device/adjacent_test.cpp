#include "waveprim/device/adjacent.hpp"

#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/core/views.hpp"

namespace {

using namespace support;

constexpr std::size_t difference_tile = wp::detail::elementwise_shape<int*, int*, 32>::size;
template <class T>
constexpr std::size_t search_tile = wp::detail::first_match_shape<T*>::size;

/// `step` leads from an item to its neighbour.
template <class Result, class T, class Operator>
std::vector<Result> differences(const std::vector<T>& values, std::ptrdiff_t step, Operator op) {
  std::vector<Result> results;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t other = i + step;
    results.push_back(other < values.size() ? static_cast<Result>(op(values[i], values[other]))
                                            : static_cast<Result>(values[i]));
  }
  return results;
}

template <class T, class Reference, class... Arguments>
void check_differences(const std::set<std::size_t>& sizes, Reference reference,
                       Arguments... arguments) {
  wp::context ctx;
  for (const std::size_t size : sizes) {
    for (const int step : {-1, 1}) {
      const auto values = random_items<T>(size, size);
      const device_array<T> input{values, size % 5};
      const device_array<T> output{size + 1, size % 3};
      for (const auto& target : {output, input}) {
        ASSERT_TRUE(succeeds(
            step < 0
                ? wp::adjacent_difference(ctx, input.span(), target.span(), arguments...)
                : wp::adjacent_difference_right(ctx, input.span(), target.span(), arguments...)));
        ASSERT_TRUE(
            holds(target, then_untouched(differences<T>(values, step, reference), target.size())))
            << "step " << step;
      }
    }
  }
}

TEST(AdjacentDifference, AroundEveryEdgeAndInPlace) {
  check_differences<unsigned>(sizes_around({difference_tile}, {past_a_million}), std::minus<>{});
}

TEST(AdjacentDifference, AnOperatorSeesOnlyRealRecordsInOrderUnderAnySchedule) {
  for_each_schedule(6, [] {
    check_differences<record<3>>({0, 1, 96, 97, 288, 289, 288 * 70, 288 * 70 + 100}, join{0},
                                 join{0}, wp::tuning<96, 3>);
  });
}

TEST(AdjacentDifference, InPlaceThroughViewsWithADeviceSideLength) {
  wp::context ctx;
  const auto values = random_items<unsigned>(40'000);
  for_each_schedule(6, [&] {
    for (const int count : {0, 1, int{difference_tile}, 17'000, 20'000}) {
      const device_array<unsigned> items{values};
      const device_array<int> length{std::vector<int>{count}};
      const auto view = wp::reversed(wp::strided(items.span(), 2));
      wp::adjacent_difference(ctx, wp::first(view, length.data()), view).check();
      auto expected = values;
      for (int i = 1; i < count; ++i) {
        expected[39'998 - 2 * i] -= values[40'000 - 2 * i];
      }
      ASSERT_TRUE(holds(items, expected)) << count;
    }
  });
}

TEST(AdjacentDifference, AWiderOutputWidensTheItemsButAFloatOneDoesNotRoundThem) {
  wp::context ctx;
  for (const std::size_t size : {1, int{difference_tile}, 9000}) {
    const auto values = random_items<std::uint8_t>(size);
    const device_array<std::uint8_t> bytes{values, 1};
    const device_array<int> signed_steps{size};
    wp::adjacent_difference_right(ctx, bytes.span(), signed_steps.span()).check();
    EXPECT_TRUE(holds(signed_steps, differences<int>(values, 1, std::minus<>{})));

    const device_array<float> steps{size};
    wp::adjacent_difference(ctx, wp::counting(std::int64_t{1} << 60, size), steps.span()).check();
    std::vector<float> expected(size, 1);
    expected[0] = 0x1p60F;
    EXPECT_TRUE(holds(steps, expected));
  }
}

/// Traps on a record that is not real.
struct doubles {
  __device__ bool operator()(const record<3>& item, const record<3>& next) const {
    static_cast<void>(is_even{}(next));
    return join{0}(item, item) == next;
  }
};

template <class T, class Follow, class... Equal>
void check_adjacent_find(const std::set<std::size_t>& sizes, std::size_t tile, Follow follow,
                         Equal... equal) {
  wp::context ctx;
  const device_array<int> index{1};
  for (const std::size_t size : sizes) {
    // The pair straddles lanes, rows, warps and tiles, or lies outside.
    for (const std::size_t second :
         {std::size_t{1}, std::size_t{4}, std::size_t{256}, tile / 4, tile, size - 1, size}) {
      auto values = random_items<T>(size, 7);
      const bool has_pair = second > 0 && second < size;
      if (has_pair) {
        values[second] = follow(values[second - 1]);
        values.back() = follow(values[size - 2]);
      }
      const device_array<T> input{values, size % 3};
      ASSERT_TRUE(succeeds(wp::adjacent_find(ctx, input.span(), index.data(), equal...)));
      ASSERT_EQ(index.front(), static_cast<int>(has_pair ? second - 1 : size)) << size << " items";
    }
  }
}

TEST(AdjacentFind, GivesTheFirstOfTheFirstPairOrTheLength) {
  check_adjacent_find<int>(sizes_around({search_tile<int>}, {past_a_million}), search_tile<int>,
                           [](int item) { return item; });
  check_adjacent_find<record<3>>(
      sizes_around({search_tile<record<3>>}), search_tile<record<3>>,
      [](const record<3>& item) { return join{0}(item, item); }, doubles{});
}

struct checked_square {
  __host__ __device__ int operator()(int item) const {
    if (item <= 0) {
      join::trap();
    }
    return item * item;
  }
};

TEST(AdjacentDifference, TakesAViewWhoseFunctionMayTrap) {
  const device_array<int> items{std::vector{1, 2, 3}};
  wp::context ctx;
  ASSERT_TRUE(succeeds(
      wp::adjacent_difference(ctx, wp::transformed(items.span(), checked_square{}), items.span())));
  EXPECT_TRUE(holds(items, std::vector{1, 3, 5}));
}

}  // namespace
