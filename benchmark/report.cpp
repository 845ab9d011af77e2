#include "report.hpp"

#include <cmath>
#include <fstream>
#include <stdexcept>

#include "recorded.hpp"

namespace comparison {
namespace {

/// Tiny segments would flatter the mean.
void print_summary(const std::vector<row>& rows) {
  double logarithms = 0;
  int compared = 0;
  int missing = 0;
  for (const row& each : rows) {
    missing += each.misses.empty() ? 0 : 1;
    if (each.cost > 0 && each.peer_cost > 0 && !has_tiny_segments(each.name)) {
      logarithms += std::log(each.cost / each.peer_cost);
      ++compared;
    }
  }
  if (compared > 0) {
    std::printf("Ours over %s's, as a geometric mean of %d cases without tiny segments: %.2f\n",
                peer_name(), compared, std::exp(logarithms / compared));
  }
  if (missing > 0) {
    std::printf("%d of %zu cases miss a target or a guard.\n", missing, rows.size());
  }
}

}  // namespace

std::vector<row> report(const std::vector<definition>& cases, const std::string& arch,
                        std::size_t items) {
  std::printf("waveprim beside %s on %s, %zu items\n", peer_name(), arch.c_str(), items);
  std::vector<row> rows =
      wavesim::active() ? report_counts(cases, items) : report_times(cases, items);
  print_summary(rows);
  return rows;
}

void print_progress(const std::vector<definition>& cases, std::size_t done) {
  std::printf("%3zu/%-3zu %-46s ", done + 1, cases.size(), cases[done].name.c_str());
  std::fflush(stdout);
}

void write_json(const std::string& path, const std::vector<row>& rows, const std::string& arch) {
  std::ofstream file{path};
  const char* separator = "[\n";
  for (const row& each : rows) {
    file << separator << R"(  {"case": ")" << each.name << R"(", "arch": ")" << arch
         << R"(", "compiler": ")" << compiler_name() << R"(", "items": )" << each.items
         << R"(, "match": )" << (each.match ? "true" : "false") << R"(, "misses": [)";
    for (const std::string& missed : each.misses) {
      file << (&missed == &each.misses.front() ? "\"" : ", \"") << missed << '"';
    }
    file << R"(], "ours": )" << each.ours << R"(, "peer": )" << each.peer << "}";
    separator = ",\n";
  }
  file << "\n]\n";
  file.close();
  if (!file) {
    throw std::runtime_error("cannot write " + path);
  }
}

int run_program(const char* name, int count, char** arguments,
                int (*work)(const std::vector<std::string>&)) {
  try {
    return work({arguments + 1, arguments + count});
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s: %s\n", name, failure.what());
    return 2;
  }
}

}  // namespace comparison
