// Run-length encoding, ours and the peer's.
#include "waveprim/device/run_length.hpp"

#include "cases/select.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/device/device_run_length_encode.cuh>
#else
#include <rocprim/device/device_run_length_encode.hpp>
#endif

namespace comparison {
namespace {

template <class T, int RunLength>
void encode_case(trial& run) {
  const std::vector<T> items = support::random_runs<T>(run.items, RunLength);
  const wp::span input{run.input(items), run.items};
  const auto values = run.outputs<T>(run.items, count_runs(items));
  const auto lengths = run.outputs<unsigned>(run.items, count_runs(items));
  const auto count = run.outputs<unsigned>(1);
  run.ours = [=](wp::context& ctx) {
    return wp::run_length_encode(ctx, input, wp::span{values.ours, input.size()},
                                 wp::span{lengths.ours, input.size()}, count.ours);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
#if WAVEPRIM_NVIDIA
    return cub::DeviceRunLengthEncode::Encode(scratch, bytes, input.data(), values.peer,
                                              lengths.peer, count.peer, peer_size(input), stream);
#else
    return rocprim::run_length_encode(scratch, bytes, input.data(), input.size(), values.peer,
                                      lengths.peer, count.peer, stream);
#endif
  };
}

template <int RunLength>
void non_trivial_case(trial& run) {
  const std::vector<int> items = support::random_runs<int>(run.items, RunLength);
  std::size_t runs = 0;
  for (std::size_t i = 1; i < items.size(); ++i) {
    runs += items[i] == items[i - 1] && (i == 1 || items[i] != items[i - 2]) ? 1 : 0;
  }
  const wp::span input{run.input(items), run.items};
  const auto offsets = run.outputs<unsigned>(run.items, runs);
  const auto lengths = run.outputs<unsigned>(run.items, runs);
  const auto count = run.outputs<unsigned>(1);
  run.ours = [=](wp::context& ctx) {
    return wp::non_trivial_runs(ctx, input, wp::span{offsets.ours, input.size()},
                                wp::span{lengths.ours, input.size()}, count.ours);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
#if WAVEPRIM_NVIDIA
    return cub::DeviceRunLengthEncode::NonTrivialRuns(scratch, bytes, input.data(), offsets.peer,
                                                      lengths.peer, count.peer, peer_size(input),
                                                      stream);
#else
    return rocprim::run_length_encode_non_trivial_runs(
        scratch, bytes, input.data(), input.size(), offsets.peer, lengths.peer, count.peer, stream);
#endif
  };
}

const add_cases cases{
    {"run_length_encode/i32/runs_of_2", select_target, encode_case<int, 2>},
    {"run_length_encode/i32/runs_of_500", select_target, encode_case<int, 500>},
    {"run_length_encode/u8/runs_of_500", select_target, encode_case<std::uint8_t, 500>},
    {"non_trivial_runs/i32/runs_of_2", select_target, non_trivial_case<2>},
    {"non_trivial_runs/i32/runs_of_500", select_target, non_trivial_case<500>},
};

}  // namespace
}  // namespace comparison
