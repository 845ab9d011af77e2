// A mean, variance, norm or log-sum-exp that fits its type is right, wherever the items lie.
#include "statistics.hpp"

namespace {

using namespace statistics;
using wp::bfloat16;

template <class T>
void expect_exact_means() {
  for_each_result<T, T>(wp::op::mean{}, [](const std::vector<T>& row, T result) {
    // Quotients and remainders add up apart, since no type holds every sum.
    using wide = std::conditional_t<sizeof(T) == 16, T, __int128_t>;
    const auto length = static_cast<wide>(row.size());
    wide whole = 0;
    wide rest = 0;
    for (const T item : row) {
      whole += item / length;
      rest += item % length;
    }
    whole += rest / length;
    rest %= length;
    const int towards_zero = whole > 0 && rest < 0 ? -1 : (whole < 0 && rest > 0 ? 1 : 0);
    return result == whole + towards_zero;
  });
}

TEST(Statistics, MeansOfIntegersAreExact) {
  constexpr std::int64_t large = 1'600'000'000'000'000'000;
  EXPECT_EQ(reduce_row<std::int64_t>(std::vector(6, large), wp::op::mean{}), large);
  expect_exact_means<std::int64_t>();
  expect_exact_means<std::uint64_t>();
  expect_exact_means<__int128_t>();
}

TEST(Statistics, MeansOfFloats) {
  EXPECT_FLOAT_EQ(reduce_row<float>(std::vector(3, 3e38F), wp::op::mean{}), 3e38F);
  expect_right_across_the_range<mean, float>();
  expect_right_across_the_range<mean, double>();
  expect_right_across_the_range<mean, bfloat16>();
}

TEST(Statistics, AMeanIsInfiniteOrNanOnlyWithSuchItems) {
  const std::vector<float> means =
      reduce_rows<float>(std::vector<float>{3e38F, 3e38F, -INFINITY, INFINITY, 1, 2, INFINITY,
                                            -INFINITY, 0, NAN, 1, 2},
                         3, wp::op::mean{});
  EXPECT_EQ(means[0], -INFINITY);
  EXPECT_EQ(means[1], INFINITY);
  EXPECT_TRUE(std::isnan(means[2]) && std::isnan(means[3]));
}

TEST(Statistics, AMeanWhoseSumMayOverflowIsRefused) {
  wp::context ctx;
  const device_array<int> item{std::vector{INT32_MAX}};
  const device_array<int> result{1};
  const wp::tensor_view x{item.data(), {(std::int64_t{1} << 32) + 3}, {0}};
  const auto [outcome, bytes] = wp::scratch_bytes(ctx, [&](wp::context& measuring) {
    return wp::reduce_axis(measuring, x, wp::tensor_view{result.data(), {1}}, 0, wp::op::mean{});
  });
  EXPECT_TRUE(fails_with(outcome, wp::errc::length, {"accumulate_as<__int128_t>"}));
}

TEST(Statistics, VariancesOfFloats) {
  EXPECT_FLOAT_EQ(reduce_row<float>(std::vector{1e19F, -1e19F, 1e19F, -1e19F}, wp::op::variance{}),
                  1e38F);
  expect_right_across_the_range<variance, float>();
  expect_right_across_the_range<variance, double>();
  expect_right_across_the_range<variance, wp::half>();
}

TEST(Statistics, VariancesOfIntegers) {
  const std::vector times{1'700'000'000, 1'700'000'010, 1'700'000'020};
  EXPECT_EQ(reduce_row<float>(times, wp::op::variance{1}), 100);
  expect_right_across_the_range<variance, int, float>();
  expect_right_across_the_range<variance, std::int64_t, double>();
}

TEST(Statistics, Norms) {
  expect_right_across_the_range<l2_norm, float>();
  expect_right_across_the_range<l2_norm, double>();
}

TEST(Statistics, ALogSumExpKeepsSmallTerms) {
  std::vector<double> pairs;
  for (int distance = 0; distance <= 700; distance += 20) {
    pairs.insert(pairs.end(), {0.0, 0.0 - distance});
  }
  const auto results = reduce_rows<double>(pairs, 2, wp::op::log_sum_exp{});
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_DOUBLE_EQ(results[i], std::log1p(std::exp(pairs[2 * i + 1])));
  }
}

}  // namespace
