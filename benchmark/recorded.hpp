// Each case's counts at `target_items`, and the limits that it missed, as last put in recorded/.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wavesim/control.hpp"

namespace comparison {

/// Such as "clang15". Counts are recorded for each compiler's major version.
std::string compiler_name();

struct record {
  double instructions = 0;
  double line_bytes = 0;
  double launches = 0;
  std::vector<std::string> misses;
};

/// Both are for this GPU and compiler.
bool has_records();
std::optional<record> record_of(const std::string& name);

/// Those of a case's counts that are over 5% above their record for this GPU and compiler. A case
/// that the record lacks has "no record". Where nothing at all is recorded, nothing has grown.
std::vector<std::string> grown_counts(const std::string& name, const wavesim::counters& counts);

}  // namespace comparison
