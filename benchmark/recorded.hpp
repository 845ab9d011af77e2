// The counts that each case had at `target_items` when they were last recorded, in recorded/.
#pragma once

#include <string>
#include <vector>

#include "wavesim/control.hpp"

namespace comparison {

/// Such as "clang15". Counts are recorded for each compiler's major version.
std::string compiler_name();

/// Those of a case's counts that are over 5% above their record for this GPU and compiler. A case
/// that the record lacks has "no record". Where nothing at all is recorded, nothing has grown.
std::vector<std::string> grown_counts(const std::string& name, const wavesim::counters& counts);

}  // namespace comparison
