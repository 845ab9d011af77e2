// What a case costs on the simulator, and whether that meets its targets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "case.hpp"
#include "wavesim/control.hpp"

namespace comparison {

struct costs {
  std::size_t items;
  std::size_t input_bytes;
  std::size_t least_bytes;
  std::size_t scratch_bytes;
  std::size_t peer_scratch_bytes;
  bool match;
  wavesim::counters ours;
  std::optional<wavesim::counters> peer;
  std::optional<wavesim::counters> flat;
};

/// Counts one warm call of each side, with one resident block so that nothing spins. Without the
/// peer, nothing is compared either.
costs count_costs(const definition& which, std::size_t items, bool with_peer = true);

/// The targets and guards that `counted` breaks. Sizes that have none break none.
std::vector<std::string> missed_targets(const definition& which, const costs& counted);

/// Those of them that are not on record. docs/performance.md gives the causes of the others.
std::vector<std::string> new_misses(const definition& which, const costs& counted);

}  // namespace comparison
