// NVIDIA's instructions across lanes. Lanes run apart there, so each names the `members` that meet.
#pragma once

#include "waveprim/platform/target.hpp"

#if WAVEPRIM_NVIDIA

namespace waveprim::detail::platform {

WAVEPRIM_DEVICE unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

/// How many of the lanes below this one are in `lanes`, plus `start`.
WAVEPRIM_DEVICE unsigned count_below(std::uint64_t lanes, unsigned start = 0) {
  unsigned below;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  return start + __popc(static_cast<unsigned>(lanes) & below);
}

WAVEPRIM_DEVICE std::uint64_t ballot(bool vote, std::uint64_t members) {
  return __ballot_sync(static_cast<unsigned>(members), vote);
}

WAVEPRIM_DEVICE std::uint64_t active_lanes() { return __activemask(); }

/// Those of `members` that make this call. It waits until each of the others has returned.
WAVEPRIM_DEVICE std::uint64_t calling_lanes(std::uint64_t members) { return ballot(true, members); }

/// No other lane is sure to run in step with this one.
WAVEPRIM_DEVICE bool any_in_step(bool vote) { return vote; }

/// Reads `word` from any lane of the wave.
WAVEPRIM_DEVICE unsigned read_lane(unsigned word, unsigned source, std::uint64_t members) {
  return __shfl_sync(static_cast<unsigned>(members), word, source);
}

/// The same where the whole wave names one source.
WAVEPRIM_DEVICE unsigned read_one_lane(unsigned word, unsigned source, std::uint64_t members) {
  return read_lane(word, source, members);
}

/// ptxas finds the values that a warp shares by itself.
WAVEPRIM_DEVICE unsigned uniform(unsigned word) { return word; }

}  // namespace waveprim::detail::platform

#endif
