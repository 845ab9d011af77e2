// Compares waveprim with its peer. scripts/compare checks the options and runs it as:
//   compare ARCH ITEMS FILTER [JSON_FILE]
// The exit status is 1 if some output differs, and 2 on any other failure.

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "report.hpp"
#include "wavesim/control.hpp"

namespace {

void write_json(const std::string& path, const std::vector<comparison::row>& rows,
                const std::string& arch, std::size_t items) {
  std::ofstream file{path};
  const char* separator = "[\n";
  for (const comparison::row& row : rows) {
    file << separator << R"(  {"case": ")" << row.name << R"(", "arch": ")" << arch
         << R"(", "items": )" << items << R"(, "match": )" << (row.match ? "true" : "false")
         << R"(, "ours": )" << row.ours << R"(, "peer": )" << row.peer << "}";
    separator = ",\n";
  }
  file << "\n]\n";
  file.close();
  if (!file) {
    throw std::runtime_error("cannot write " + path);
  }
}

int compare(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3 || arguments.size() > 4) {
    throw std::runtime_error("usage: compare ARCH ITEMS FILTER [JSON_FILE]");
  }
  const std::string& arch = arguments[0];
  const std::size_t items = std::stoull(arguments[1]);
  const std::string& filter = arguments[2];

  std::vector<comparison::definition> cases;
  for (const comparison::definition& which : comparison::all_cases()) {
    if (which.name.find(filter) != std::string::npos) {
      cases.push_back(which);
    }
  }
  if (cases.empty()) {
    throw std::runtime_error("no case has '" + filter + "' in its name");
  }

  std::printf("waveprim beside %s on %s, %zu items\n", comparison::peer_name(), arch.c_str(),
              items);
  const std::vector<comparison::row> rows = wavesim::active()
                                                ? comparison::report_counts(cases, items)
                                                : comparison::report_times(cases, items);
  if (arguments.size() == 4) {
    write_json(arguments[3], rows, arch, items);
  }
  return std::all_of(rows.begin(), rows.end(), [](const auto& row) { return row.match; }) ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    return compare({arguments + 1, arguments + count});
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "compare: %s\n", failure.what());
    return 2;
  }
}
