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
  RecordProperty("counts", testing::PrintToString(
                               std::vector{counted.ours.instructions, counted.ours.line_bytes,
                                           counted.ours.launches + counted.ours.memsets}));
  EXPECT_EQ(comparison::new_misses(GetParam(), counted), std::vector<std::string>{});
}

/// How much more each item may cost at ten times 2^20 items.
struct growth {
  double cost = 1.05;
  double scratch = 1.05;
  std::size_t scratch_bytes = 0;  // In all, on top of that.
};

/// The target is flat, or logarithmic for searches and merge sorts. The cases that miss it are
/// held to the figures that docs/performance.md gives for them.
growth allowed_growth(const std::string& name) {
  using comparison::mentions;
  growth allowed;
  if (mentions(name, {"large_haystack", "segmented_lower_bound", "merge_sort"})) {
    allowed.cost = (23.4 - 12) / (20 - 12);  // A step for each doubling past about 2^12 items.
  } else if (mentions(name, {"segmented_sort/u32/one", "segmented_sort/u32/power"})) {
    allowed.cost = 1.44;  // Passes come whole, and each merges four runs.
  } else if (mentions(name, {"sort_axis/f32/4096x1024/axis_0"})) {
    // The axis outgrows a tile, so it is merged too, through a second buffer.
    allowed.cost = 1.52;
    allowed.scratch *= 2;
  } else if (mentions(name, {"nth_element"})) {
    allowed.cost = 1.11;  // More keys share their first digits, so one more pass may read them.
  } else if (name.rfind("merge/", 0) == 0) {
    allowed.scratch_bytes = 10'000;  // Few tiles find their own ends; many keep 4 bytes each.
  }
  return allowed;
}

class WhenTenTimesLonger : public OurSide {};

TEST_P(WhenTenTimesLonger, CostsNoMoreForEachItem) {
  constexpr std::size_t items = std::size_t{1} << 20;
  const comparison::costs few = comparison::count_costs(GetParam(), items, false);
  const comparison::costs many = comparison::count_costs(GetParam(), 10 * items, false);
  const growth allowed = allowed_growth(GetParam().name);
  EXPECT_LE(many.ours.instructions, 10 * allowed.cost * few.ours.instructions);
  EXPECT_LE(many.ours.line_bytes, 10 * allowed.cost * few.ours.line_bytes);
  EXPECT_LE(many.scratch_bytes, 10 * allowed.scratch * few.scratch_bytes + allowed.scratch_bytes);
}

INSTANTIATE_TEST_SUITE_P(Every, OurSide, testing::ValuesIn(comparison::all_cases()),
                         support::test_name);
INSTANTIATE_TEST_SUITE_P(Slow, WhenTenTimesLonger, testing::ValuesIn(comparison::all_cases()),
                         support::test_name);

}  // namespace
