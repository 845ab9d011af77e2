// For tests that run on each case of the comparison.
#pragma once

#include <cctype>

#include "costs.hpp"
#include "recorded.hpp"
#include "support/checks.hpp"

namespace comparison {

/// GoogleTest would print a case's bytes.
inline void PrintTo(const definition& which, std::ostream* out) { *out << which.name; }

}  // namespace comparison

namespace support {

inline std::string test_name(const testing::TestParamInfo<comparison::definition>& entry) {
  std::string name = entry.param.name;
  std::replace_if(name.begin(), name.end(), [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

}  // namespace support
