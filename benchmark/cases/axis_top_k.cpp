// Top-k and sorts along an axis. The peer sorts the same lines as segments.
#include "cases/axis_lines.hpp"
#include "cases/scores.hpp"
#include "peer_segments.hpp"
#include "support/best.hpp"
#include "waveprim/tensor/sort.hpp"
#include "waveprim/tensor/top_k.hpp"

namespace comparison {
namespace {

template <class Input, class Output>
void sort_as_peer(trial& run, line_shape shape, Input input, Output sorted) {
  run.peer = [=, offsets = line_offsets(shape)](auto scratch, std::size_t& bytes,
                                                hipStream_t stream) {
#if WAVEPRIM_NVIDIA
    return cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, input, sorted, shape.size(),
                                                   shape.lines(), offsets.data(),
                                                   offsets.data() + 1, 0, 32, stream);
#else
    return rocprim::segmented_radix_sort_keys(scratch, bytes, input, sorted, shape.size(),
                                              shape.lines(), offsets.data(), offsets.data() + 1, 0,
                                              32, stream);
#endif
  };
}

template <int K>
void top_k_case(trial& run) {
  const line_shape shape{{32, scaled, 1}, run.items};
  const int k = std::min(K, shape.length);
  const std::vector<float> keys = scores(shape.size());
  std::vector<float> best;
  std::vector<std::uint32_t> indices;
  for (int line = 0; line < shape.lines(); ++line) {
    const float* row = keys.data() + shape.place(0, line);
    for (const auto index : support::best_indices(row, shape.length, k, support::greatest_first)) {
      best.push_back(row[index]);
      indices.push_back(index);
    }
  }
  const wp::tensor_view x{run.input(keys), shape.extents()};
  const wp::tensor_view values{run.expecting(best), {shape.outer, k, 1}};
  const wp::tensor_view places{run.expecting(indices), {shape.outer, k, 1}};
  run.ours = [=](wp::context& ctx) { return wp::top_k_axis(ctx, x, values, places, 1, k); };
  sort_as_peer(run, shape, x.data(), run.peer_only<float>(keys.size()));
}

template <int Outer, int Length, int Inner>
void sort_case(trial& run) {
  const line_shape shape{{Outer, Length, Inner}, run.items};
  const std::vector<float> keys = scores(shape.size());
  const wp::tensor_view x{run.input(keys), shape.extents()};
  float* ours = nullptr;
  // CUB sorts only arrays.
  if constexpr (WAVEPRIM_NVIDIA && Inner != 1) {
    std::vector<float> sorted(keys.size());
    std::vector<float> row(shape.length);
    for (int line = 0; line < shape.lines(); ++line) {
      for (int i = 0; i < shape.length; ++i) {
        row[i] = keys[shape.place(i, line)];
      }
      std::stable_sort(row.begin(), row.end());
      for (int i = 0; i < shape.length; ++i) {
        sorted[shape.place(i, line)] = row[i];
      }
    }
    ours = run.expecting(sorted);
    run.least_bytes += sizeof(float) * sorted.size();
  } else {
    const auto output = run.outputs<float>(keys.size());
    ours = output.ours;
    sort_as_peer(run, shape, along_lines < Inner == 1 > (x.data(), shape),
                 along_lines < Inner == 1 > (output.peer, shape));
  }
  run.ours = [=](wp::context& ctx) {
    return wp::sort_axis(ctx, x, wp::tensor_view{ours, shape.extents()}, 1);
  };
}

constexpr target few_target = sort_target(0.25, 2.2);

const add_cases cases{
    {"top_k_axis/f32/32x131072/k1", few_target, top_k_case<1>},
    {"top_k_axis/f32/32x131072/k50", few_target, top_k_case<50>},
    {"top_k_axis/f32/32x131072/k1024", few_target, top_k_case<1024>},
    {"sort_axis/f32/4096x1024/axis_0", sort_target(1.0), sort_case<1, scaled, 1024>},
    {"sort_axis/f32/4096x1024/axis_1", sort_target(1.0), sort_case<scaled, 1024, 1>},
};

}  // namespace
}  // namespace comparison
