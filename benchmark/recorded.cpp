#include "recorded.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace comparison {
namespace {

constexpr double allowed_growth = 1.05;

std::string setting(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

std::ifstream open_records() {
  return std::ifstream{setting("WAVEPRIM_RECORDED_DIR", WAVEPRIM_RECORDED_DIR) + "/" +
                       setting("WAVESIM_ARCH", "") + "-" + compiler_name() + ".txt"};
}

}  // namespace

std::string compiler_name() {
#if defined(__NVCC__)
  return "nvcc" + std::to_string(__CUDACC_VER_MAJOR__);
#else
  return "clang" + std::to_string(__clang_major__);
#endif
}

bool has_records() { return open_records().is_open(); }

std::optional<record> record_of(const std::string& name) {
  std::ifstream file = open_records();
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields{line};
    std::string recorded_name;
    if (fields >> recorded_name && recorded_name == name) {
      record found;
      fields >> found.instructions >> found.line_bytes >> found.launches;
      for (std::string limit; std::getline(fields >> std::ws, limit, ',');) {
        found.misses.push_back(limit);
      }
      return found;
    }
  }
  return {};
}

std::vector<std::string> grown_counts(const std::string& name, const wavesim::counters& counts) {
  std::vector<std::string> grown;
  const auto check = [&](const char* what, std::uint64_t count, double recorded) {
    if (static_cast<double>(count) > allowed_growth * recorded) {
      grown.emplace_back(what);
    }
  };
  if (const std::optional<record> before = record_of(name)) {
    check("recorded instructions", counts.instructions, before->instructions);
    check("recorded traffic", counts.line_bytes, before->line_bytes);
    check("recorded launches", counts.launches + counts.memsets, before->launches);
  } else if (has_records()) {
    grown.emplace_back("no record");
  }
  return grown;
}

}  // namespace comparison
