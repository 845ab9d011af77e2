// Compares waveprim with its peer. scripts/compare checks the options and runs it as:
//   compare ARCH ITEMS[,ITEMS...] FILTER [JSON_FILE]
// The exit status is 1 if some output differs, and 2 on any other failure.

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "report.hpp"

namespace {

int compare(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3 || arguments.size() > 4) {
    throw std::runtime_error("usage: compare ARCH ITEMS[,ITEMS...] FILTER [JSON_FILE]");
  }
  const std::string& arch = arguments[0];
  const std::string& filter = arguments[2];

  std::vector<comparison::definition> cases;
  for (const comparison::definition& which : comparison::all_cases()) {
    if (comparison::mentions(which.name, {filter})) {
      cases.push_back(which);
    }
  }
  if (cases.empty()) {
    throw std::runtime_error("no case has '" + filter + "' in its name");
  }

  std::vector<comparison::row> rows;
  std::istringstream sizes{arguments[1]};
  for (std::string size; std::getline(sizes, size, ',');) {
    const std::vector<comparison::row> more = comparison::report(cases, arch, std::stoull(size));
    rows.insert(rows.end(), more.begin(), more.end());
    // After each size, so that a GPU that runs out of memory at the next one loses nothing.
    if (arguments.size() == 4) {
      comparison::write_json(arguments[3], rows, arch);
    }
  }
  return std::all_of(rows.begin(), rows.end(), [](const auto& row) { return row.match; }) ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  return comparison::run_program("compare", count, arguments, compare);
}
