// A case that the peer has no counterpart for, which the headline cases lack.
#include "case.hpp"
#include "waveprim/device/reduce.hpp"

namespace comparison {
namespace {

void sum_of_ones(trial& run) {
  const wp::span ones{run.input(std::vector<int>(run.items, 1)), run.items};
  int* total = run.expecting(std::vector{static_cast<int>(run.items)});
  run.ours = [=](wp::context& ctx) { return wp::reduce(ctx, ones, total, 0, wp::plus{}); };
}

const add_cases cases{{"reduce/without_peer", reduce_target, sum_of_ones}};

}  // namespace
}  // namespace comparison
