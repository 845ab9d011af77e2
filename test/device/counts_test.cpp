// Our side of every case of the comparison: it keeps to its recorded counts and its targets, and
// its cost follows its size. The peer's counts come from the record, so its kernels are not built.
#include "support/cases.hpp"

namespace {

class OurSide : public testing::TestWithParam<comparison::definition> {};

TEST_P(OurSide, KeepsToItsRecord) {
  if (comparison::compiler_name() == "clang21" ||
      comparison::records_path().find("gfx1151") != std::string::npos) {
    GTEST_SKIP() << "no counts are kept for ROCm 6.4, or for gfx1151";
  }
  ASSERT_TRUE(comparison::has_records())
      << comparison::records_path() << " is missing: see scripts/compare --record";
  for (const std::size_t items : comparison::recorded_sizes) {
    const comparison::costs counted = comparison::count_costs(GetParam(), items);
    EXPECT_EQ(comparison::new_misses(GetParam(), counted), std::vector<std::string>{})
        << items << " items";
  }
}

class WhenTenTimesLonger : public OurSide {};

TEST_P(WhenTenTimesLonger, CostsNoMoreForEachItem) {
  constexpr std::size_t items = std::size_t{1} << 20;
  const comparison::counts few = comparison::count_costs(GetParam(), items).ours;
  const comparison::counts many = comparison::count_costs(GetParam(), 10 * items).ours;
  const comparison::growth allowed = GetParam().limits.when_longer;
  EXPECT_LE(many.instructions, 10 * allowed.cost * few.instructions);
  EXPECT_LE(many.line_bytes, 10 * allowed.cost * few.line_bytes);
  EXPECT_LE(many.scratch_bytes, 10 * allowed.scratch * few.scratch_bytes + allowed.scratch_bytes);
}

INSTANTIATE_TEST_SUITE_P(Every, OurSide, testing::ValuesIn(comparison::all_cases()),
                         support::test_name);
INSTANTIATE_TEST_SUITE_P(Slow, WhenTenTimesLonger, testing::ValuesIn(comparison::all_cases()),
                         support::test_name);

}  // namespace
