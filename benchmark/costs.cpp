#include "costs.hpp"

namespace comparison {
namespace {

template <class Work>
wavesim::counters counted(Work work) {
  wavesim::reset_counters();
  work();
  return wavesim::read_counters();
}

}  // namespace

costs count_costs(const definition& which, std::size_t items) {
  const wavesim::schedule before = wavesim::get_schedule();
  wavesim::set_schedule({1, 1, wavesim::block_order::forward});
  trial run{items, 0};
  which.prepare(run);

  wp::context ctx;
  const wp::scratch_size scratch = wp::scratch_bytes(ctx, run.ours);
  scratch.status.check();
  ctx.reserve(scratch.bytes).check();
  costs result{
      items, run.input_bytes, run.least_bytes, false, counted([&] { run.ours(ctx).check(); }), {}};
  if (run.peer) {
    run.prepare_peer();
    result.peer = counted([&] { run.run_peer(ctx.stream()); });
  }
  result.match = run.matches();
  wavesim::set_schedule(before);
  return result;
}

std::vector<std::string> missed_targets(const definition& which, const costs& counted) {
  std::vector<std::string> missed;
  const auto at_most = [&](const char* name, double value, double limit) {
    if (value > limit) {
      missed.emplace_back(name);
    }
  };
  const wavesim::counters& ours = counted.ours;
  const auto least = static_cast<double>(counted.least_bytes);

  at_most("traffic", ours.line_bytes, which.limits.traffic * least);
  at_most("launches", ours.launches + ours.memsets, 1);
  if (counted.peer) {
    at_most("instructions", ours.instructions,
            which.limits.instructions * counted.peer->instructions);
  }
  if (which.limits.is_guarded) {
    constexpr double mebibyte = 1024 * 1024;
    at_most("private memory", ours.private_bytes, 0);
    at_most("registers", ours.vector_registers, 64);
    at_most("LDS", ours.lds_bytes, 32 * 1024);
    at_most("blocks", 400 * counted.input_bytes / (16 * mebibyte), ours.blocks);
    at_most("narrow accesses", 0.9 * least, ours.wide_bytes);
    if (counted.peer) {
      at_most("bank conflicts", ours.lds_bank_conflicts, counted.peer->lds_bank_conflicts);
    }
  }
  return missed;
}

}  // namespace comparison
