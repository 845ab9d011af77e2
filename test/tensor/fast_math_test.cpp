// Built with the compiler's fast math, which may regroup sums and take every number for finite.
#include "statistics.hpp"

namespace {

using namespace statistics;

// nvcc's fast math flushes denormals, as its user has asked.
constexpr bool has_denormals = false;

TEST(FastMath, NormsDoNotOverflow) {
  EXPECT_FLOAT_EQ(reduce_row<float>(std::vector{1e20F, 1.0F, 1.0F}, wp::op::l2_norm{}), 1e20F);
  EXPECT_FLOAT_EQ(reduce_row<float>(std::vector{3e-30F, 4e-30F}, wp::op::l2_norm{}), 5e-30F);
  expect_right_across_the_range<l2_norm, float>(has_denormals);
}

TEST(FastMath, MeansAndVariancesDoNotOverflow) {
  expect_right_across_the_range<mean, float>(has_denormals);
  expect_right_across_the_range<variance, float>(has_denormals);
}

TEST(FastMath, ALogSumExpKeepsSmallTerms) {
  const auto results =
      reduce_rows<float>(std::vector<float>{0, -20, 1e30F, -1e30F}, 2, wp::op::log_sum_exp{});
  EXPECT_NEAR(results[0], std::exp(-20.0), 1e-5 * std::exp(-20.0));
  EXPECT_EQ(results[1], 1e30F);
}

}  // namespace
