#include <benchmark/benchmark.h>

#include <algorithm>
#include <sstream>

#include "report.hpp"

namespace comparison {
namespace {

using support::check_hip;

/// The GPU's time between two events around some work.
class stopwatch {
 public:
  stopwatch() {
    check_hip(hipEventCreate(&start_));
    check_hip(hipEventCreate(&stop_));
  }
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;
  ~stopwatch() {
    static_cast<void>(hipEventDestroy(start_));
    static_cast<void>(hipEventDestroy(stop_));
  }

  double seconds(hipStream_t stream, const std::function<void()>& work) const {
    check_hip(hipEventRecord(start_, stream));
    work();
    check_hip(hipEventRecord(stop_, stream));
    check_hip(hipEventSynchronize(stop_));
    float milliseconds = 0;
    check_hip(hipEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds / 1e3;
  }

 private:
  hipEvent_t start_{};
  hipEvent_t stop_{};
};

/// Keeps the median of a benchmark's repetitions and prints nothing.
class median_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name == "median") {
        microseconds = run.GetAdjustedRealTime();
      }
    }
  }

  double microseconds = 0;
};

double median_microseconds(hipStream_t stream, const std::function<void()>& work) {
  const stopwatch watch;
  work();  // Loads the kernels and warms the scratch.
  benchmark::RegisterBenchmark("work",
                               [&](benchmark::State& state) {
                                 while (state.KeepRunning()) {
                                   state.SetIterationTime(watch.seconds(stream, work));
                                 }
                               })
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond)
      ->MinTime(0.02)
      ->Repetitions(5);
  median_reporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  return reporter.microseconds;
}

/// A plain copy that moves as many bytes, read and written together: the ceiling.
double copy_microseconds(hipStream_t stream, std::size_t bytes) {
  const support::device_array<unsigned char> source{std::max<std::size_t>(bytes / 2, 1)};
  const support::device_array<unsigned char> target{source.size()};
  return median_microseconds(stream, [&] {
    check_hip(hipMemcpyAsync(target.data(), source.data(), source.size(), hipMemcpyDeviceToDevice,
                             stream));
  });
}

/// Only the simulator can count, so those fields are null.
std::string as_json(double microseconds, double copy) {
  std::ostringstream text;
  text << R"({"instructions": null, "line_bytes": null, "launches": null, "microseconds": )"
       << microseconds << R"(, "copy_microseconds": )" << copy << "}";
  return text.str();
}

}  // namespace

std::vector<row> report_times(const std::vector<definition>& cases, std::size_t items) {
  std::printf("%-54s %-5s %10s %10s %10s %8s %8s\n", "case (median microseconds)", "match", "ours",
              peer_name(), "copy", "speed-up", "of copy");
  std::vector<row> rows;
  for (const definition& which : cases) {
    print_progress(cases, rows.size());
    trial run{items, 0};
    which.prepare(run);
    wp::context ctx;
    const double ours = median_microseconds(ctx.stream(), [&] { run.ours(ctx).check(); });
    double peer = 0;
    if (run.peer) {
      run.prepare_peer();
      peer = median_microseconds(ctx.stream(), [&] { run.run_peer(ctx.stream()); });
    }
    const double copy = copy_microseconds(ctx.stream(), run.least_bytes);
    const bool match = run.matches();

    std::printf("%-5s %10.1f", match ? "yes" : "NO", ours);
    if (run.peer) {
      std::printf(" %10.1f %10.1f %8.2f", peer, copy, peer / ours);
    } else {
      std::printf(" %10s %10.1f %8s", "-", copy, "-");
    }
    std::printf(" %7.0f%%\n", 100 * copy / ours);
    std::fflush(stdout);
    rows.push_back({which.name,
                    items,
                    match,
                    ours,
                    peer,
                    {},
                    as_json(ours, copy),
                    run.peer ? as_json(peer, copy) : "null"});
  }
  return rows;
}

}  // namespace comparison
