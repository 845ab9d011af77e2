// Decodes every function in the given programs, and lists the instructions that wavesim lacks.
// usage: check_opcodes ARCH FILE...
#include <cstdio>
#include <fstream>
#include <sstream>

#include "amdgpu/bundle.hpp"
#include "amdgpu/code_object.hpp"
#include "amdgpu/decoder.hpp"

namespace wavesim::amdgpu {
namespace {

struct findings {
  u64 instructions = 0;
  std::map<std::string, std::string> example_by_problem;
};

void check_code(std::string_view file, const target& chip, findings& found) {
  memory_map memory;
  const code_object code(file, chip, memory);
  for (const auto& [name, function] : code.symbols()) {
    for (u64 at = 0; function.is_function && at < function.size; ++found.instructions) {
      const std::byte* bytes = code.image().at(function.address + at);
      try {
        at += decode(chip, bytes).size;
      } catch (const wave_fault& problem) {
        const disassembly line = disassemble(chip, bytes);
        found.example_by_problem.insert({problem.message, line.text});
        at += std::max(line.size, 4u);
      }
    }
  }
}

void check_file(const char* path, const target& chip, findings& found) {
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    fault(format("cannot read %s", path));
  }
  std::ostringstream contents;
  contents << stream.rdbuf();
  const std::string bytes = contents.str();
  // Bundles start on page boundaries, which tells them from a mere mention of their name.
  constexpr std::size_t page = 4096;
  bool has_code = false;
  for (std::size_t at = 0; at < bytes.size(); at += page) {
    if (bytes.compare(at, bundle_magic.size(), bundle_magic) == 0) {
      check_code(find_code(&bytes[at], chip.name), chip, found);
      has_code = true;
    }
  }
  if (!has_code) {
    fault(format("%s holds no GPU code", path));
  }
}

}  // namespace
}  // namespace wavesim::amdgpu

int main(int count, char** arguments) {
  using namespace wavesim::amdgpu;
  if (count < 3) {
    wavesim::fault("usage: check_opcodes ARCH FILE...");
  }
  const target& chip = find_target(arguments[1]);
  findings found;
  for (int i = 2; i < count; ++i) {
    check_file(arguments[i], chip, found);
  }
  for (const auto& [problem, example] : found.example_by_problem) {
    std::printf("%s, as in: %s\n", problem.c_str(), example.c_str());
  }
  std::printf("%s: %s instructions decoded, %zu kinds unknown\n", chip.name,
              std::to_string(found.instructions).c_str(), found.example_by_problem.size());
  return found.example_by_problem.empty() ? 0 : 1;
}
