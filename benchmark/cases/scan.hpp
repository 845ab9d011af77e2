// Scans, ours and the peer's.
#pragma once

#include "case.hpp"
#include "peer.hpp"
#include "waveprim/device/scan.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/device/device_scan.cuh>
#else
#include <rocprim/device/device_scan.hpp>
#endif

namespace comparison {

template <class T, class Operator, class... Options>
void inclusive_scan_case(trial& run) {
  const wp::span input{run.input(support::random_items<T>(run.items)), run.items};
  const auto output = run.outputs<T>(run.items);
  run.ours = [=](wp::context& ctx) {
    return wp::inclusive_scan(ctx, input, wp::span{output.ours, input.size()}, Operator{},
                              Options{}...);
  };
  constexpr bool is_reproducible = (std::is_same_v<Options, reproducible> || ...);
  if constexpr (is_reproducible) {
#if HAS_ROCPRIM_3_4
    run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
      return rocprim::deterministic_inclusive_scan(scratch, bytes, input.data(), output.peer,
                                                   input.size(), peer_operator<Operator, T>(),
                                                   stream);
    };
    return;
#else
    run.stand_in = "a scan that may not repeat";
#endif
  }
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    const auto op = peer_operator<Operator, T>();
#if WAVEPRIM_NVIDIA
    return cub::DeviceScan::InclusiveScan(scratch, bytes, input.data(), output.peer, op,
                                          peer_size(input), stream);
#else
    return rocprim::inclusive_scan(scratch, bytes, input.data(), output.peer, input.size(), op,
                                   stream);
#endif
  };
}

/// `Result` is also the accumulator, on both sides.
template <class T, class Operator, class Result = T>
void exclusive_scan_case(trial& run) {
  const wp::span input{run.input(support::random_items<T>(run.items)), run.items};
  const auto output = run.outputs<Result>(run.items);
  const auto initial = support::item_from<Result>(7);
  run.ours = [=](wp::context& ctx) {
    return wp::exclusive_scan(ctx, input, wp::span{output.ours, input.size()}, initial, Operator{});
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    const auto op = peer_operator<Operator, Result>();
#if WAVEPRIM_NVIDIA
    return cub::DeviceScan::ExclusiveScan(scratch, bytes, input.data(), output.peer, op, initial,
                                          peer_size(input), stream);
#else
    return rocprim::exclusive_scan(scratch, bytes, input.data(), output.peer, initial, input.size(),
                                   op, stream);
#endif
  };
}

}  // namespace comparison
