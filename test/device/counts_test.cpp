// Our side of every case of the comparison: it keeps to its recorded counts and its guards, and
// its cost follows its size. Without the peer, this builds and runs in a few minutes.
#include "support/cases.hpp"

namespace {

class OurSide : public testing::TestWithParam<comparison::definition> {};

TEST_P(OurSide, KeepsToItsRecord) {
  if (!comparison::has_records()) {
    GTEST_SKIP() << "nothing is recorded for this GPU and compiler: see scripts/compare --record";
  }
  const auto counted = comparison::count_costs(GetParam(), comparison::target_items, false);
  EXPECT_EQ(comparison::new_misses(GetParam(), counted), std::vector<std::string>{});
}

/// Merges and binary searches take a step more for each doubling past a tile of about 2^12 items.
constexpr double logarithmic_growth = (23.4 - 12) / (20 - 12);

bool climbs_a_tree(const comparison::definition& which) {
  return comparison::mentions(which.name, {"merge_sort", "segmented_sort", "large_haystack"});
}

class WhenTenTimesLonger : public OurSide {};

TEST_P(WhenTenTimesLonger, CostsNoMoreForEachItem) {
  constexpr std::size_t items = std::size_t{1} << 20;
  const comparison::costs few = comparison::count_costs(GetParam(), items, false);
  const comparison::costs many = comparison::count_costs(GetParam(), 10 * items, false);
  const double limit = 10 * (climbs_a_tree(GetParam()) ? logarithmic_growth : 1.05);
  EXPECT_LE(many.ours.instructions, limit * few.ours.instructions);
  EXPECT_LE(many.ours.line_bytes, limit * few.ours.line_bytes);
  EXPECT_LE(many.scratch_bytes, 10 * 1.05 * few.scratch_bytes);
}

INSTANTIATE_TEST_SUITE_P(Every, OurSide, testing::ValuesIn(comparison::all_cases()),
                         support::test_name);
INSTANTIATE_TEST_SUITE_P(Slow, WhenTenTimesLonger, testing::ValuesIn(comparison::all_cases()),
                         support::test_name);

}  // namespace
