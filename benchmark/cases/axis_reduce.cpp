// Reductions along an axis, beside our own flat reduction and the peer's segmented one.
#include <limits>

#include "cases/axis_lines.hpp"
#include "peer.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/tensor/reduce.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/device/device_segmented_reduce.cuh>
#else
#include <rocprim/device/device_segmented_reduce.hpp>
#endif

namespace comparison {
namespace {

/// Reduces along the middle of three extents.
template <class T, class Operation, class Result, bool AreContiguous>
void reduce_axis_case(trial& run, const std::array<int, 3>& extents) {
  using binary = decltype(wp::detail::as_operator(Operation{}));
  constexpr bool is_sum = std::is_same_v<binary, wp::plus>;
  // Only a sum has a result for an empty axis.
  const line_shape shape{extents, is_sum ? run.items : std::max<std::size_t>(run.items, 1024)};
  const T* input = run.input(support::random_items<T>(shape.size()));
  const auto output = run.outputs<Result>(shape.lines());
  const Result initial = is_sum ? 0 : std::numeric_limits<Result>::lowest();

  run.ours = [=](wp::context& ctx) {
    return wp::reduce_axis(ctx, wp::tensor_view{input, shape.extents()},
                           wp::tensor_view{output.ours, {shape.outer, 1, shape.inner}}, 1,
                           Operation{});
  };
  run.flat = [=, total = support::device_array<Result>{1}](wp::context& ctx) {
    return wp::reduce(ctx, wp::span{input, shape.size()}, total.data(), initial, binary{});
  };
  run.stand_in = "a segmented reduction";
  run.peer = [=, offsets = line_offsets(shape)](auto scratch, std::size_t& bytes,
                                                hipStream_t stream) {
    const auto lines = along_lines<AreContiguous>(input, shape);
    const auto op = peer_operator<binary, Result>();
#if WAVEPRIM_NVIDIA
    return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, lines, output.peer, shape.lines(),
                                              offsets.data(), offsets.data() + 1, op, initial,
                                              stream);
#else
    return rocprim::segmented_reduce(scratch, bytes, lines, output.peer, shape.lines(),
                                     offsets.data(), offsets.data() + 1, op, initial, stream);
#endif
  };
}

template <int Outer, int Length, int Inner, class T = float, class Operation = wp::op::sum,
          class Result = T>
definition row(const char* name) {
  target limits = axis_target(Length == scaled ? target_items : Length);
  limits.has_tiny_segments = Length != scaled && Length <= 32;
  return {std::string{"reduce_axis/"} + name, limits, [](trial& run) {
            reduce_axis_case<T, Operation, Result, (Inner == 1)>(run, {Outer, Length, Inner});
          }};
}

const add_cases cases{
    row<1, scaled, 1024>("sum/f32/4096x1024/axis_0"),
    row<scaled, 1024, 1>("sum/f32/4096x1024/axis_1"),
    row<1, 4, scaled>("sum/f32/4x1048576/axis_0"),
    row<4, scaled, 1>("sum/f32/4x1048576/axis_1"),
    row<1, scaled, 4>("sum/f32/1048576x4/axis_0"),
    row<scaled, 4, 1>("sum/f32/1048576x4/axis_1"),
    row<scaled, 256, 256>("sum/f32/64x256x256/axis_1"),
    row<scaled, 32, 1>("sum/f32/131072x32/axis_1"),
    row<1, scaled, 1023>("sum/f32/4100x1023/axis_0"),
    row<scaled, 1023, 1>("sum/f32/4100x1023/axis_1"),
    row<1, scaled, 3>("sum/f32/1398101x3/axis_0"),
    row<scaled, 3, 1>("sum/f32/1398101x3/axis_1"),
    row<1, scaled, 1024, int, wp::op::max>("max/i32/4096x1024/axis_0"),
    row<scaled, 1024, 1, int, wp::op::max>("max/i32/4096x1024/axis_1"),
    row<scaled, 1024, 1, std::uint8_t, wp::op::max>("max/u8/4096x1024/axis_1"),
    row<1, scaled, 1024, double>("sum/f64/4096x1024/axis_0"),
    row<1, scaled, 1024, std::int16_t, wp::op::sum, int>("sum/i16_into_i32/4096x1024/axis_0"),
    row<scaled, 1024, 1, std::int16_t, wp::op::sum, int>("sum/i16_into_i32/4096x1024/axis_1"),
};

}  // namespace
}  // namespace comparison
