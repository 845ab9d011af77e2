// One call into each engine, for the GPUs that can only be compiled for.
#include "waveprim/waveprim.hpp"

namespace wp = waveprim;

void call_each(wp::context& ctx, wp::span<float> keys, wp::span<int> values, int* count) {
  constexpr auto tile = wp::tuning<128, 3>;
  wp::sum(ctx, values, count).check();
  wp::inclusive_scan(ctx, keys, keys, wp::plus{}).check();
  wp::unique(ctx, keys, keys, count).check();
  wp::adjacent_difference(ctx, keys, keys).check();
  wp::search(ctx, keys, keys, count).check();
  wp::histogram_range(ctx, keys, keys, values).check();
  wp::segmented_reduce(ctx, keys, wp::offsets(values), keys, 0, wp::plus{}, tile).check();
  wp::radix_sort_by_key(ctx, keys, values, keys, values, tile).check();
  wp::segmented_sort(ctx, keys, wp::offsets(values), keys, tile).check();
  wp::segmented_top_k(ctx, keys, wp::fixed_segments(100), wp::discard, values, 3, wp::unsorted,
                      tile)
      .check();
  const wp::tensor_view rows{keys.data(), {10, 100}};
  wp::reduce_axis(ctx, rows, rows, 1, wp::op::sum{}).check();
  wp::scan_axis(ctx, rows, rows, 1, wp::op::sum{}).check();
  wp::copy(ctx, rows, rows).check();
}

#if WAVEPRIM_NVIDIA
// What NVIDIA's GPUs do with 16-bit floats and with integer reductions depends on their age.
void call_each(wp::context& ctx, wp::span<wp::half> halves, wp::span<wp::bfloat16> bfloats,
               wp::span<unsigned> words) {
  wp::sum(ctx, halves, halves.data()).check();
  wp::reduce(ctx, bfloats, bfloats.data(), wp::bfloat16{}, wp::maximum{}).check();
  wp::inclusive_scan(ctx, bfloats, bfloats, wp::plus{}).check();
  wp::reduce(ctx, words, words.data(), 0U, wp::minimum{}).check();
}
#endif
