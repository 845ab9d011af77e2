#include <sstream>

#include "costs.hpp"
#include "report.hpp"

namespace comparison {
namespace {

std::string as_json(const wavesim::counters& counts, std::size_t scratch_bytes) {
  std::ostringstream text;
  text << R"({"instructions": )" << counts.instructions                               //
       << R"(, "line_bytes": )" << counts.line_bytes                                  //
       << R"(, "launches": )" << counts.launches                                      //
       << R"(, "memsets": )" << counts.memsets                                        //
       << R"(, "blocks": )" << counts.blocks                                          //
       << R"(, "wide_bytes": )" << counts.wide_bytes                                  //
       << R"(, "lds_bank_conflicts": )" << counts.lds_bank_conflicts                  //
       << R"(, "lds_bytes": )" << counts.lds_bytes                                    //
       << R"(, "vector_registers": )" << counts.vector_registers                      //
       << R"(, "private_bytes": )" << counts.private_bytes                            //
       << R"(, "busiest_block_instructions": )" << counts.busiest_block_instructions  //
       << R"(, "scratch_bytes": )" << scratch_bytes << "}";
  return text.str();
}

void print_row(const definition& which, const costs& counted,
               const std::vector<std::string>& misses) {
  const auto number = [](std::uint64_t count) { return static_cast<double>(count); };
  const double items = counted.items == 0 ? 1 : number(counted.items);
  const wavesim::counters& ours = counted.ours;
  std::printf("%-5s %10.0f", counted.match ? "yes" : "NO", number(ours.instructions));
  if (counted.peer) {
    const wavesim::counters& peer = *counted.peer;
    std::printf(" %10.0f %5.2f %7.2f %7.2f %4.0f %4.0f", number(peer.instructions),
                number(ours.instructions) / number(peer.instructions),
                number(ours.line_bytes) / items, number(peer.line_bytes) / items,
                number(ours.launches + ours.memsets), number(peer.launches + peer.memsets));
  } else {
    std::printf(" %10s %5s %7.2f %7s %4.0f %4s", "-", "-", number(ours.line_bytes) / items, "-",
                number(ours.launches + ours.memsets), "-");
  }
  if (counted.flat) {
    std::printf("  %.2f of %s", number(ours.instructions) / number(counted.flat->instructions),
                which.limits.only_forwards ? "native" : "flat");
  }
  if (which.limits.only_forwards) {
    std::printf(", %+.0f launches", number(ours.launches) - number(counted.flat->launches));
  }
  const char* separator = "  misses: ";
  for (const std::string& missed : misses) {
    std::printf("%s%s", separator, missed.c_str());
    separator = ", ";
  }
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace

std::vector<row> report_counts(const std::vector<definition>& cases, std::size_t items) {
  std::printf("%-54s %-5s %27s %15s %9s\n", "", "", "wave-instructions", "bytes per item",
              "launches");
  std::printf("%-54s %-5s %10s %10s %5s %7s %7s %4s %4s\n", "case", "match", "ours", peer_name(),
              "ratio", "ours", "peer", "ours", "peer");
  std::vector<row> rows;
  for (const definition& which : cases) {
    print_progress(cases, rows.size());
    const costs counted = count_costs(which, items);
    const std::vector<std::string> misses = missed_targets(which, counted);
    print_row(which, counted, misses);
    rows.push_back({which.name, items, counted.match,
                    static_cast<double>(counted.ours.instructions),
                    counted.peer ? static_cast<double>(counted.peer->instructions) : 0, misses,
                    as_json(counted.ours, counted.scratch_bytes),
                    counted.peer ? as_json(*counted.peer, counted.peer_scratch_bytes) : "null"});
  }
  std::printf("These are the simulator's counts%s, not time.\n", WAVEPRIM_NVIDIA ? " of PTX" : "");
  return rows;
}

}  // namespace comparison
