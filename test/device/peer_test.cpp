// Every case of the comparison: its output equals the peer's, and it meets its targets.
#include <cctype>

#include "costs.hpp"
#include "support/checks.hpp"

namespace {

class BesideThePeer : public testing::TestWithParam<comparison::definition> {};

TEST_P(BesideThePeer, GivesTheSameOutput) {
  wp::context ctx;
  for (const std::size_t size :
       support::sizes_around({3584, 4096, 5120, 10240}, {12288, 12289, 40960, 40961})) {
    comparison::trial run{size, size % 4};
    GetParam().prepare(run);
    run.ours(ctx).check();
    if (run.peer) {
      run.prepare_peer();
      run.run_peer(ctx.stream());
    }
    ASSERT_TRUE(run.matches()) << size << " items";
  }
}

TEST_P(BesideThePeer, MeetsItsTargets) {
  if (!wavesim::active()) {
    GTEST_SKIP() << "only the simulator counts";
  }
  const comparison::costs counted = comparison::count_costs(GetParam(), comparison::target_items);
  EXPECT_TRUE(counted.match);
  EXPECT_EQ(comparison::missed_targets(GetParam(), counted), std::vector<std::string>{});
}

std::string test_name(const testing::TestParamInfo<comparison::definition>& entry) {
  std::string name = entry.param.name;
  std::replace_if(name.begin(), name.end(), [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

// The cases add themselves before main, and this list is made after that.
INSTANTIATE_TEST_SUITE_P(Every, BesideThePeer, testing::ValuesIn(comparison::all_cases()),
                         test_name);

}  // namespace
