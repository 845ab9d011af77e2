#include "costs.hpp"

#include <algorithm>

#include "recorded.hpp"

namespace comparison {
namespace {

template <class Work>
wavesim::counters counted(Work work) {
  wavesim::reset_counters();
  work();
  return wavesim::read_counters();
}

// The limits on instructions are for machine code, and those against the peer are for rocPRIM.
constexpr bool has_relative_limits = !WAVEPRIM_NVIDIA;

}  // namespace

costs count_costs(const definition& which, std::size_t items, bool with_peer) {
  const wavesim::schedule before = wavesim::get_schedule();
  wavesim::set_schedule({1, 1, wavesim::block_order::forward});
  trial run{items, 0};
  which.prepare(run);

  wp::context ctx;
  const wp::scratch_size scratch = wp::scratch_bytes(ctx, run.ours);
  scratch.status.check();
  ctx.reserve(scratch.bytes).check();
  costs result{items,
               run.input_bytes,
               run.least_bytes,
               scratch.bytes,
               0,
               false,
               counted([&] { run.ours(ctx).check(); }),
               {},
               {}};
  if (with_peer && run.peer) {
    run.prepare_peer();
    result.peer_scratch_bytes = run.peer_scratch_bytes();
    result.peer = counted([&] { run.run_peer(ctx.stream()); });
  }
  result.match = with_peer && run.matches();
  if (with_peer && run.flat) {
    ctx.reserve(wp::scratch_bytes(ctx, run.flat).bytes).check();
    result.flat = counted([&] { run.flat(ctx).check(); });
  }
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
  const auto at_most_share = [&](const char* name, double value, double share, double whole) {
    if (share > 0) {
      at_most(name, value, share * whole);
    }
  };
  const target& limits = which.limits;
  const wavesim::counters& ours = counted.ours;
  const bool has_peer = has_relative_limits && counted.peer;

  if (has_peer && (counted.items == small_items || counted.items == target_items)) {
    at_most_share("scratch", counted.scratch_bytes, limits.scratch, counted.peer_scratch_bytes);
  }
  if (counted.items != target_items) {
    return missed;
  }
  at_most_share("traffic", ours.line_bytes, limits.traffic, counted.least_bytes);
  at_most_share("launches", ours.launches + ours.memsets, limits.launches, 1);
  at_most_share("busiest block", ours.busiest_block_instructions, limits.busiest_block,
                ours.instructions);
  if (has_peer) {
    at_most_share("instructions", ours.instructions, limits.instructions,
                  counted.peer->instructions);
    at_most_share("traffic", ours.line_bytes, limits.peer_traffic, counted.peer->line_bytes);
  }
  if (has_relative_limits && counted.flat) {
    at_most_share("instructions", ours.instructions, limits.flat_instructions,
                  counted.flat->instructions);
  }
  if (limits.only_forwards && counted.flat) {
    at_most("launches", ours.launches, counted.flat->launches + 1);
    at_most("memsets", ours.memsets, counted.flat->memsets);
  }
  if (limits.is_guarded) {
    constexpr double mebibyte = 1024 * 1024;
    at_most("private memory", ours.private_bytes, 0);
    at_most("registers", ours.vector_registers, limits.registers);
    at_most("LDS", ours.lds_bytes, limits.lds_kilobytes * 1024);
    at_most("blocks", 400 * counted.input_bytes / (16 * mebibyte), ours.blocks);
    at_most("narrow accesses", limits.wide_traffic * counted.least_bytes, ours.wide_bytes);
    if (has_peer) {
      at_most("bank conflicts", ours.lds_bank_conflicts, counted.peer->lds_bank_conflicts);
    }
  }
  if (limits.is_recorded) {
    const std::vector<std::string> grown = grown_counts(which.name, ours);
    missed.insert(missed.end(), grown.begin(), grown.end());
  }
  return missed;
}

std::vector<std::string> new_misses(const definition& which, const costs& counted) {
  std::vector<std::string> missed = missed_targets(which, counted);
  const std::vector<std::string> known = record_of(which.name).value_or(record{}).misses;
  const auto is_known = [&](const std::string& limit) {
    return std::find(known.begin(), known.end(), limit) != known.end();
  };
  missed.erase(std::remove_if(missed.begin(), missed.end(), is_known), missed.end());
  return missed;
}

}  // namespace comparison
