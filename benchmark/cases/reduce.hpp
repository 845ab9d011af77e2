// Reductions, ours and the peer's.
#pragma once

#include <algorithm>
#include <limits>

#include "case.hpp"
#include "peer.hpp"
#include "waveprim/device/arg_reduce.hpp"
#include "waveprim/device/reduce.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/device/device_reduce.cuh>
#else
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/iterator/arg_index_iterator.hpp>
#include <rocprim/thread/thread_operators.hpp>
#endif

namespace comparison {

/// `Result` is also the accumulator, on both sides.
template <class T, class Operator, class Result = T, class... Options>
void reduce_case(trial& run) {
  const wp::span input{run.input(support::random_items<T>(run.items)), run.items};
  const auto result = run.outputs<Result>(1);
  const auto initial = support::item_from<Result>(7);
  run.ours = [=](wp::context& ctx) {
    return wp::reduce(ctx, input, result.ours, initial, Operator{}, Options{}...);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    const auto op = peer_operator<Operator, Result>();
#if WAVEPRIM_NVIDIA
    return cub::DeviceReduce::Reduce(scratch, bytes, input.data(), result.peer, peer_size(input),
                                     op, initial, stream);
#else
    return rocprim::reduce(scratch, bytes, input.data(), result.peer, initial, input.size(), op,
                           stream);
#endif
  };
}

template <class T>
void minmax_case(trial& run) {
  const std::vector<T> values = support::random_items<T>(run.items);
  std::vector<T> expected{std::numeric_limits<T>::max(), std::numeric_limits<T>::lowest()};
  for (const T& value : values) {
    expected = {std::min(expected[0], value), std::max(expected[1], value)};
  }
  const wp::span input{run.input(values), run.items};
  T* bounds = run.expecting(expected);
  run.ours = [=](wp::context& ctx) { return wp::minmax(ctx, input, bounds, bounds + 1); };
}

/// The peers have their own answers for no items, so there is always at least one.
template <class T, bool Greatest>
void arg_reduce_case(trial& run) {
  const std::size_t items = std::max<std::size_t>(run.items, 1);
  const wp::span input{run.input(support::random_items<T>(items)), items};
#if WAVEPRIM_NVIDIA
  const auto index = run.outputs<std::int64_t>(1);
  const auto value = run.outputs<T>(1);
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    return Greatest ? cub::DeviceReduce::ArgMax(scratch, bytes, input.data(), value.peer,
                                                index.peer, peer_size(input), stream)
                    : cub::DeviceReduce::ArgMin(scratch, bytes, input.data(), value.peer,
                                                index.peer, peer_size(input), stream);
  };
  auto* const our_index = index.ours;
  T* const our_value = value.ours;
#else
  // As hipCUB does it.
  using pair = rocprim::key_value_pair<int, T>;
  const auto best = run.outputs<pair>(1);
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    using limits = std::numeric_limits<T>;
    using op = std::conditional_t<Greatest, rocprim::arg_max, rocprim::arg_min>;
    const pair none{std::numeric_limits<int>::max(), Greatest ? limits::lowest() : limits::max()};
    return rocprim::reduce(scratch, bytes, rocprim::arg_index_iterator<const T*, int>{input.data()},
                           best.peer, none, input.size(), op{}, stream);
  };
  auto* const our_index = &best.ours->key;
  T* const our_value = &best.ours->value;
#endif
  run.ours = [=](wp::context& ctx) {
    if constexpr (Greatest) {
      return wp::arg_max(ctx, input, our_value, our_index);
    } else {
      return wp::arg_min(ctx, input, our_value, our_index);
    }
  };
}

}  // namespace comparison
