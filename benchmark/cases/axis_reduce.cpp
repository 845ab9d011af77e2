// Reductions along an axis. The peer's segmented reduce reads a strided axis through an iterator.
#include "peer.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/tensor/reduce.hpp"

#if WAVEPRIM_NVIDIA
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_segmented_reduce.cuh>
#else
#include <rocprim/device/device_segmented_reduce.hpp>
#include <rocprim/iterator/counting_iterator.hpp>
#include <rocprim/iterator/transform_iterator.hpp>
#endif

namespace comparison {
namespace {

/// The extent that is scaled to the case's size.
constexpr int rest = 0;

template <class Function>
auto computed(Function function) {
#if WAVEPRIM_NVIDIA
  return thrust::make_transform_iterator(thrust::counting_iterator<int>{0}, function);
#else
  return rocprim::make_transform_iterator(rocprim::counting_iterator<int>{0}, function);
#endif
}

struct times {
  int factor;
  __host__ __device__ int operator()(int index) const { return index * factor; }
};

/// Reads [outer, length, inner] as [outer, inner, length].
template <class T>
struct transposing {
  const T* items;
  unsigned length;
  unsigned inner;

  __host__ __device__ T operator()(int index) const {
    const unsigned line = index / length;
    return items[(line / inner * length + index % length) * inner + line % inner];
  }
};

template <class Input, class Result, class Operator>
hipError_t peer_reduce(void* scratch, std::size_t& bytes, Input input, Result* output, int count,
                       int length, Operator op, Result initial, hipStream_t stream) {
  const auto bounds = computed(times{length});
#if WAVEPRIM_NVIDIA
  return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, input, output, count, bounds,
                                            bounds + 1, op, initial, stream);
#else
  return rocprim::segmented_reduce(scratch, bytes, input, output, count, bounds, bounds + 1, op,
                                   initial, stream);
#endif
}

template <class T, class Operation, class Result>
void axis_case(trial& run, int outer, int length, int inner) {
  int& scaled = outer == rest ? outer : (length == rest ? length : inner);
  scaled = 1;
  scaled = std::max(static_cast<int>(run.items) / (outer * length * inner), 1);
  const int count = outer * inner;
  const T* items = run.input(support::random_items<T>(count * std::size_t(length)));
  const auto output = run.outputs<Result>(count);
  Result* total = run.peer_only<Result>(1);

  using binary = decltype(wp::detail::as_operator(Operation{}));
  const Result initial =
      std::is_same_v<binary, wp::plus> ? 0 : std::numeric_limits<Result>::lowest();
  run.ours = [=](wp::context& ctx) {
    return wp::reduce_axis(ctx, wp::tensor_view{items, {outer, length, inner}},
                           wp::tensor_view{output.ours, {outer, 1, inner}}, 1, Operation{});
  };
  run.flat = [=](wp::context& ctx) {
    return wp::reduce(ctx, wp::span{items, count * length}, total, initial, binary{});
  };
  run.peer = [=](void* scratch, std::size_t& bytes, hipStream_t stream) {
    const auto reduce = [&](auto input) {
      return peer_reduce(scratch, bytes, input, output.peer, count, length,
                         peer_operator<binary, Result>(), initial, stream);
    };
    return inner == 1 ? reduce(items)
                      : reduce(computed(transposing<T>{items, unsigned(length), unsigned(inner)}));
  };
}

template <int Outer, int Length, int Inner, class T = float, class Operation = wp::op::sum,
          class Result = T>
definition row(const char* name, const char* misses = "") {
  return {std::string{"reduce_axis/"} + name,
          missing(misses, axis_target(Length == rest ? target_items : Length)),
          [](trial& run) { axis_case<T, Operation, Result>(run, Outer, Length, Inner); }};
}

const add_cases cases{
    row<1, rest, 1024>("sum/f32/4096x1024/axis_0"),
    row<rest, 1024, 1>("sum/f32/4096x1024/axis_1"),
    row<1, 4, rest>("sum/f32/4x1048576/axis_0"),
    row<4, rest, 1>("sum/f32/4x1048576/axis_1"),
    row<1, rest, 4>("sum/f32/1048576x4/axis_0"),
    row<rest, 4, 1>("sum/f32/1048576x4/axis_1"),
    row<rest, 256, 256>("sum/f32/64x256x256/axis_1"),
    row<rest, 32, 1>("sum/f32/131072x32/axis_1"),
    row<1, rest, 1023>("sum/f32/4100x1023/axis_0", "traffic"),
    row<rest, 1023, 1>("sum/f32/4100x1023/axis_1", "instructions"),
    row<1, rest, 3>("sum/f32/1398101x3/axis_0", "traffic, instructions, narrow accesses"),
    row<rest, 3, 1>("sum/f32/1398101x3/axis_1", "traffic, instructions"),
    row<1, rest, 1024, int, wp::op::max>("max/i32/4096x1024/axis_0"),
    row<rest, 1024, 1, int, wp::op::max>("max/i32/4096x1024/axis_1"),
    row<1, rest, 1024, std::int16_t, wp::op::sum, int>("sum/i16_into_i32/4096x1024/axis_0"),
    row<rest, 1024, 1, std::int16_t, wp::op::sum, int>("sum/i16_into_i32/4096x1024/axis_1"),
};

}  // namespace
}  // namespace comparison
