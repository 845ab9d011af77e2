// Mistakes that must not compile. With none of the macros defined, the file compiles.
#include "waveprim/waveprim.hpp"

namespace wp = waveprim;

struct huge {
  char bytes[wp::max_item_bytes + 1];
};

struct finishes_without_length {
  __device__ float start(float item) const { return item; }
  __device__ float combine(float a, float b) const { return a + b; }
  __device__ float finish(float sum) const { return -sum; }
};

__global__ void kernel(int* items) {
#if defined(ODD_WIDTH)
  items[0] = wp::warp_reduce<7>(items[0], wp::plus{});
#elif defined(WIDER_THAN_WAVE)
  items[0] = wp::warp_reduce<128>(items[0], wp::plus{});
#elif defined(STRIPED_SCAN)
  __shared__ wp::block_scan<int, 64>::storage storage;
  wp::striped<int, 2> tile;
  wp::block_scan<int, 64>{storage}.inclusive(tile, tile, wp::plus{});
#else
  items[0] = wp::warp_reduce<8>(items[0], wp::plus{});
#endif
}

wp::status host([[maybe_unused]] wp::context& ctx, [[maybe_unused]] wp::span<float> items,
                [[maybe_unused]] float* total) {
#if defined(WRONG_OPTION)
  return wp::sum(ctx, items, total, wp::no_barrier);
#elif defined(OPTION_TWICE)
  return wp::sum(ctx, items, total, wp::tuning<64, 1>, wp::tuning<64, 2>);
#elif defined(TUNED_REPRODUCIBLE)
  return wp::sum(ctx, items, total, wp::reproducible, wp::tuning<64, 1>);
#elif defined(BARE_POINTER)
  return wp::sum(ctx, total, total);
#elif defined(FLOAT_COUNT)
  return wp::unique(ctx, items, items, total);
#elif defined(HUGE_ITEM)
  const auto first = [] __device__(const huge& a, const huge&) { return a; };
  return wp::inclusive_scan(ctx, wp::span<huge>{}, wp::discard, first);
#elif defined(BITS_WITH_COMPARATOR)
  return wp::sort(ctx, items, items, wp::less{}, wp::bits{0, 8});
#elif defined(RADIX_OF_RECORDS)
  return wp::radix_sort(ctx, wp::span<float2>{}, wp::span<float2>{});
#elif defined(TEMPORARY_BUFFER)
  return wp::radix_sort(ctx, wp::double_buffer{items, items});
#elif defined(WRONG_FINISH)
  return wp::reduce_axis(ctx, wp::tensor_view{total, {1}}, wp::discard, 0,
                         finishes_without_length{});
#elif defined(ONE_RESULT_TWO_OUTPUTS)
  return wp::reduce_axis(ctx, wp::tensor_view{total, {1}}, wp::discard, wp::discard, 0,
                         wp::op::max{});
#elif defined(HIDDEN_RESULT)
  return wp::sum(ctx, wp::transformed(items, [] __device__(float x) { return x; }), total);
#else
  return wp::sum(ctx, items, total, wp::reproducible);
#endif
}
