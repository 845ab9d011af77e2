// The two ways to compare: counts on the simulator, and time on a GPU.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "case.hpp"

namespace comparison {

/// One case's result at one size.
struct row {
  std::string name;
  std::size_t items;
  bool match;
  double cost;       // Instructions or microseconds.
  double peer_cost;  // 0 if the peer has no counterpart.
  std::vector<std::string> misses;
  std::string ours;  // JSON.
  std::string peer;  // JSON.
};

/// Each prints a table as it goes.
std::vector<row> report_counts(const std::vector<definition>& cases, std::size_t items);
std::vector<row> report_times(const std::vector<definition>& cases, std::size_t items);

/// Whichever of the two this machine can do, with a title and a summary.
std::vector<row> report(const std::vector<definition>& cases, const std::string& arch,
                        std::size_t items);

/// Starts a table's line with how far the run has come, before the case takes its time.
void print_progress(const std::vector<definition>& cases, std::size_t done);

void write_json(const std::string& path, const std::vector<row>& rows, const std::string& arch);

/// A program's `main`: the status that `work(arguments)` gives, or else a message and 2.
int run_program(const char* name, int count, char** arguments,
                int (*work)(const std::vector<std::string>&));

}  // namespace comparison
