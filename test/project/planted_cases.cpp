// Cases that go wrong or are unusual on purpose, for the tests of the comparison itself.
#include <unistd.h>

#include <cstdlib>

#include "case.hpp"
#include "waveprim/device/reduce.hpp"

namespace comparison {
namespace {

__global__ void increment(int* counter) { ++*counter; }

void without_peer(trial& run) {
  const wp::span ones{run.input(std::vector<int>(run.items, 1)), run.items};
  int* total = run.expecting(std::vector{static_cast<int>(run.items)});
  run.ours = [=](wp::context& ctx) { return wp::reduce(ctx, ones, total, 0, wp::plus{}); };
}

/// Each side adds to its output, so they agree only after equally many calls. The peer launches
/// that many times, on that many threads.
template <int PeerLaunches, int PeerThreads = 1>
void in_place(trial& run) {
  const auto counters = run.outputs<int>(1);
  run.ours = [=](wp::context& ctx) {
    increment<<<1, 1, 0, ctx.stream()>>>(counters.ours);
    return wp::status{};
  };
  run.peer = [=](void* scratch, std::size_t& bytes, hipStream_t stream) {
    bytes = 1;
    for (int i = 0; i < PeerLaunches && scratch != nullptr; ++i) {
      increment<<<1, PeerThreads, 0, stream>>>(counters.peer);
    }
    return hipGetLastError();
  };
}

void stand_in(trial& run) {
  in_place<1>(run);
  run.stand_in = "something else";
}

void waits(trial& run) {
  run.ours = [](wp::context& ctx) {
    support::check_hip(hipStreamSynchronize(ctx.stream()));
    return wp::status{};
  };
}

void refused(trial& run) {
  run.ours = [](wp::context& ctx) {
    return wp::reduce(ctx, wp::span<const int>{nullptr, 5}, wp::discard, 0, wp::plus{});
  };
}

const add_cases cases{
    {"reduce/without_peer", reduce_target, without_peer},
    {"fatal/crashes", no_target, [](trial& /*run*/) { std::_Exit(9); }},
    {"fatal/hangs", no_target, [](trial& /*run*/) { pause(); }},
    {"faulty/peer_cannot_launch", no_target, in_place<1, 4096>},
    {"faulty/refused", no_target, refused},
    {"faulty/wrong", no_target, in_place<2>},
    {"sound/in_place", no_target, in_place<1>},
    {"sound/stand_in", no_target, stand_in},
    {"sound/waits", no_target, waits},
};

}  // namespace
}  // namespace comparison
