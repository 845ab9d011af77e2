// Branches, the barriers of a block, and what only orders or delays.
#include "ptx/opcodes.hpp"

namespace wavesim::ptx {
namespace {

instruction& emit_control(decoder& in, handler execute, const std::vector<value>& sources = {}) {
  in.counted_as = instruction_class::control;
  return in.emit(execute, {}, sources);
}

void branch(decoder& in) {
  in.ignore({"uni"});
  in.translation.branch_to(in.next().name, emit_control(in, jump));
}

void end_thread(decoder& in) { emit_control(in, leave).goes = flow::leave; }

void return_to_caller(decoder& in) {
  in.ignore({"uni"});
  if (in.translation.is_in_kernel()) {
    end_thread(in);
  } else {
    in.translation.return_from_function(emit_control(in, jump));
  }
}

void trap(decoder& in) {
  emit_control(in, [](warp&, const instruction&, u32 lanes) {
    throw wave_fault{"trap", static_cast<int>(first_lane(lanes))};
  }).goes = flow::leave;
}

// The option says whether all lanes of a warp must come to this very instruction.
void arrive(warp& state, const instruction& decoded, u32 lanes) {
  if (decoded.option != 0 && state.at_barrier != 0 &&
      state.next[first_lane(state.at_barrier)] != state.position) {
    throw wave_fault{"the lanes of one warp wait at different barriers",
                     static_cast<int>(first_lane(lanes))};
  }
  state.set_aside(lanes, state.position);
  state.at_barrier |= lanes;
}

void arrive_with_vote(warp& state, const instruction& decoded, u32 lanes) {
  barrier_tally& tally = state.block->tallies[state.barriers_passed % 2];
  if (tally.barrier != state.barriers_passed) {
    tally = {state.barriers_passed, 0, 0};
  }
  tally.threads += count_ones(lanes);
  tally.votes += count_ones(lanes & state.holding(decoded.sources[0]));
  arrive(state, decoded, lanes);
}

enum tally_result : u32 { number_of_votes, all_voted, any_voted };

void read_tally(warp& state, const instruction& decoded, u32 lanes) {
  const barrier_tally& tally = state.block->tallies[(state.barriers_passed - 1) % 2];
  const u32 result = decoded.option == number_of_votes ? tally.votes
                     : decoded.option == all_voted     ? tally.votes == tally.threads
                                                       : tally.votes != 0;
  for_each_lane(lanes, [&](unsigned lane) { state.write(decoded.targets[0])[lane] = result; });
}

template <bool IsAligned>
void barrier(decoder& in) {
  if (in.take("warp")) {
    in.counted_as = instruction_class::control;
    decode_warp_barrier(in);
    return;
  }
  in.ignore({"cta"});
  const bool is_aligned = in.take("aligned") || IsAligned;
  const bool votes = in.require_one_of({"sync", "red"}) != 0;
  const value result = votes ? in.target(in.take_type()) : value{};
  const operand& number = in.next();
  if (number.shape != operand::form::integer || number.number != 0) {
    in.refuse("named barrier in");
  }
  if (!votes) {
    emit_control(in, arrive).option = is_aligned;
    return;
  }
  emit_control(in, arrive_with_vote, {in.source(type_of<bool>)}).option = is_aligned;
  in.emit(read_tally, {result}, {}).option = in.require_one_of({"popc", "and", "or"});
}

// Every access completes at once here, and one kernel ends before the next begins.
void fence(decoder& in) {
  in.ignore({"cta", "cluster", "gl", "gpu", "sys", "sc", "acq_rel", "acquire", "release", "proxy",
             "async", "shared::cta", "global", "mbarrier_init", "launch_dependents", "wait"});
  emit_control(in, do_nothing);
}

void sleep(decoder& in) {
  in.source(in.take_type());
  emit_control(in, [](warp& state, const instruction&, u32) { state.has_polled = true; });
}

}  // namespace

void add_control_opcodes(opcode_table& table) {
  table.general.insert({
      {"bra", branch},
      {"ret", return_to_caller},
      {"exit", end_thread},
      {"trap", trap},
      {"bar", barrier<true>},
      {"barrier", barrier<false>},
      {"membar", fence},
      {"fence", fence},
      {"griddepcontrol", fence},
      {"nanosleep", sleep},
  });
}

}  // namespace wavesim::ptx
