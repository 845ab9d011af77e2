// The two ways to compare: counts on the simulator, and time on a GPU.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "case.hpp"

namespace comparison {

/// One case's result. `ours` and `peer` are JSON.
struct row {
  std::string name;
  bool match;
  std::string ours;
  std::string peer;
};

/// Each prints a table as it goes.
std::vector<row> report_counts(const std::vector<definition>& cases, std::size_t items);
std::vector<row> report_times(const std::vector<definition>& cases, std::size_t items);

}  // namespace comparison
