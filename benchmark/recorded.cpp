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

}  // namespace

std::string compiler_name() {
#if defined(__NVCC__)
  return "nvcc" + std::to_string(__CUDACC_VER_MAJOR__);
#else
  return "clang" + std::to_string(__clang_major__);
#endif
}

std::vector<std::string> grown_counts(const std::string& name, const wavesim::counters& counts) {
  std::ifstream file{setting("WAVEPRIM_RECORDED_DIR", WAVEPRIM_RECORDED_DIR) + "/" +
                     setting("WAVESIM_ARCH", "") + "-" + compiler_name() + ".txt"};
  if (!file) {
    return {};
  }
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields{line};
    std::string recorded_name;
    if (fields >> recorded_name && recorded_name == name) {
      std::vector<std::string> grown;
      for (const auto& [what, count] :
           {std::pair{"instructions", counts.instructions}, std::pair{"traffic", counts.line_bytes},
            std::pair{"launches", counts.launches + counts.memsets}}) {
        double recorded = 0;
        fields >> recorded;
        if (static_cast<double>(count) > allowed_growth * recorded) {
          grown.push_back(std::string{"recorded "} + what);
        }
      }
      return grown;
    }
  }
  return {"no record"};
}

}  // namespace comparison
