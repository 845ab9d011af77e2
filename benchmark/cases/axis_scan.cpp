// Scans along an axis, beside our own flat scan and the peer's segmented one.
#include "cases/axis_lines.hpp"
#include "peer.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/tensor/scan.hpp"

#if !WAVEPRIM_NVIDIA
#include <rocprim/device/device_segmented_scan.hpp>
#endif

namespace comparison {
namespace {

/// Scans along the middle of three extents.
template <int Outer, int Length, int Inner>
void scan_axis_case(trial& run) {
  const line_shape shape{{Outer, Length, Inner}, run.items};
  const std::vector<float> items = support::random_items<float>(shape.size());
  const float* input = run.input(items);
#if WAVEPRIM_NVIDIA
  // CUB has no such scan.
  std::vector<float> sums = items;
  for (int i = 0; i < shape.size(); ++i) {
    sums[shape.place(i)] += i % shape.length > 0 ? sums[shape.place(i - 1)] : 0;
  }
  float* ours = run.expecting(sums);
  run.least_bytes += sizeof(float) * sums.size();
#else
  const auto output = run.outputs<float>(items.size());
  float* ours = output.ours;
  run.stand_in = "a segmented scan";
  const auto from = along_lines < Inner == 1 > (input, shape);
  const auto to = along_lines < Inner == 1 > (output.peer, shape);
  if constexpr (Length != scaled && Length < 32) {
    // With offsets the peer would give each line a block, at hundreds of times the cost.
    std::vector<int> flags(items.size());
    for (std::size_t i = 0; i < flags.size(); i += Length) {
      flags[i] = 1;
    }
    run.peer = [=, heads = support::device_array<int>{flags}](auto scratch, std::size_t& bytes,
                                                              hipStream_t stream) {
      return rocprim::segmented_inclusive_scan(scratch, bytes, from, to, heads.data(), heads.size(),
                                               rocprim::plus<float>{}, stream);
    };
  } else {
    run.peer = [=, offsets = line_offsets(shape)](auto scratch, std::size_t& bytes,
                                                  hipStream_t stream) {
      return rocprim::segmented_inclusive_scan(scratch, bytes, from, to, shape.lines(),
                                               offsets.data(), offsets.data() + 1,
                                               rocprim::plus<float>{}, stream);
    };
  }
#endif
  run.ours = [=](wp::context& ctx) {
    return wp::scan_axis(ctx, wp::tensor_view{input, shape.extents()},
                         wp::tensor_view{ours, shape.extents()}, 1, wp::op::sum{});
  };
  run.flat = [=, flat = support::device_array<float>{items.size()}](wp::context& ctx) {
    return wp::inclusive_scan(ctx, wp::span{input, flat.size()}, flat.span(), wp::plus{});
  };
}

const add_cases cases{
    {"scan_axis/f32/4096x1024/axis_0", axis_target(4096), scan_axis_case<1, scaled, 1024>},
    {"scan_axis/f32/4096x1024/axis_1", axis_target(1024), scan_axis_case<scaled, 1024, 1>},
    {"scan_axis/f32/4x1048576/axis_0", axis_target(4), scan_axis_case<1, 4, scaled>},
    {"scan_axis/f32/4x1048576/axis_1", axis_target(1 << 20), scan_axis_case<4, scaled, 1>},
    {"scan_axis/f32/1048576x4/axis_0", axis_target(1 << 20), scan_axis_case<1, scaled, 4>},
    {"scan_axis/f32/1048576x4/axis_1", axis_target(4), scan_axis_case<scaled, 4, 1>},
    {"scan_axis/f32/64x256x256/axis_1", axis_target(256), scan_axis_case<scaled, 256, 256>},
    {"scan_axis/f32/32513x129/axis_0", axis_target(32513), scan_axis_case<1, scaled, 129>},
    {"scan_axis/f32/4100x1023/axis_1", axis_target(1023), scan_axis_case<scaled, 1023, 1>},
    {"scan_axis/f32/1398101x3/axis_0", axis_target(1 << 20), scan_axis_case<1, scaled, 3>},
    {"scan_axis/f32/1398101x3/axis_1", axis_target(3), scan_axis_case<scaled, 3, 1>},
};

}  // namespace
}  // namespace comparison
