// What release 0.1 offers inside a kernel, which every later release must compile. Add lines, but
// change none.
#include "waveprim/waveprim.hpp"

namespace wp = waveprim;

static_assert(wp::max_wave_size == 64 && sizeof(wp::lane_mask) == 8);

template <class... Values>
__device__ void use(const Values&... /*values*/) {}

template <class Collective>
__device__ Collective make() {
  __shared__ typename Collective::storage storage;
  return Collective{storage};
}

struct keep {
  __device__ float operator()(float total) const { return total; }
};

template <class... Operators>
__device__ void apply_each(Operators... operators) {
  use(operators(1, 2)...);
}

__global__ void pin_values(wp::span<const int> items, wp::tensor_view<float> x) {
  apply_each(wp::plus{}, wp::minus{}, wp::multiplies{}, wp::minimum{}, wp::maximum{},
             wp::min_number{}, wp::max_number{}, wp::bit_and{}, wp::bit_or{}, wp::bit_xor{},
             wp::equal_to{}, wp::not_equal_to{}, wp::less{}, wp::greater{});
  use(wp::complex_multiplies{}(float2{}, float2{}), wp::componentwise_multiplies{}(2, 3));
  const wp::tuple pair{1, 2.F};
  const auto [whole, real] = pair;
  const wp::tuple<int, float> other{whole, real};
  use(wp::get<1>(pair), pair == other, pair != other, pair < other);
  const wp::span<const int>::iterator start = items.begin();
  use(start, items.size(), items.length(), items.data(), items[0], x(1, 2));
}

__global__ void pin_warps(const float* input, float* output) {
  const float x = *input;
  const wp::lane_mask mask = wp::warp_ballot<wp::whole_wave>(x > 0);
  const wp::basic_lane_mask<16> half_mask = wp::warp_match_any<16>(x, wp::valid(9));
  use(mask.bits(), mask.any(), mask.contains(3), mask.count(), mask.rank(), mask.first(),
      mask.last(), ((~mask & wp::active_lanes()) | (mask ^ wp::lane_mask{1})) == mask,
      half_mask != wp::basic_lane_mask<16>{0});
  use(wp::wave_size(), wp::lane_id<16>(), wp::warp_id(), wp::warp_any(true), wp::warp_all(true),
      wp::warp_elect());
  use(wp::warp_broadcast(x, 1), wp::warp_shuffle(x, 1), wp::warp_shuffle_up(x, 1),
      wp::warp_shuffle_down(x, 1), wp::warp_shuffle_xor(x, 1));
  use(wp::warp_reduce(x, wp::plus{}), wp::warp_head_segmented_reduce(x, true, wp::plus{}),
      wp::warp_tail_segmented_reduce(x, true, wp::plus{}));
  const wp::scan_result<float> both = wp::warp_scan(x, 0.F, wp::plus{}, wp::total_to(output));
  use(both.inclusive, both.exclusive, wp::warp_inclusive_scan(x, wp::plus{}),
      wp::warp_inclusive_scan(x, 0.F, wp::plus{}), wp::warp_exclusive_scan(x, 0.F, wp::plus{}));

  wp::blocked<float, 2> keys;
  wp::striped<float, 2> stripes;
  int values[2]{};
  make<wp::warp_load<float, 2, 16>>().load(input, keys, wp::valid(5), wp::pad_with(0.F));
  wp::warp_reduce_each(keys, keys, wp::plus{});
  wp::warp_sort(keys, wp::descending);
  wp::warp_sort_by_key(keys, values, wp::less{});
  make<wp::warp_exchange<float, 2, 16>>().rearrange(keys, stripes);
  make<wp::warp_store<float, 2, 16>>().store(stripes, output);
}

__global__ void pin_blocks(const float* input, float* output, unsigned* counters) {
  __shared__ float staged[128];
  float tile[2];
  float result[2];
  int integers[2]{};
  bool flags[2]{};
  wp::warp_striped<float, 2> stripes;
  const float(&items)[2] = tile;
  const float x = *input;

  using load = wp::block_load<float, 64, 2>;
  make<load>().load(input, tile, wp::no_barrier);
  load::load_shared(input, staged);
  auto exchange = make<wp::block_exchange<float, 64, 2>>();
  exchange.rearrange(items, stripes);
  exchange.scatter(items, result, integers, wp::only_if(flags));
  exchange.gather(items, result, integers);
  make<wp::block_store<float, 64, 2>>().store(items, output);

  auto reduce = make<wp::block_reduce<float, 64>>();
  use(reduce.reduce(x, wp::plus{}), reduce.reduce(items, 0.F, wp::plus{}, wp::reproducible));
  auto scan = make<wp::block_scan<float, 64>>();
  keep callback;
  use(scan.inclusive(x, wp::plus{}), scan.inclusive(x, 0.F, wp::plus{}),
      scan.exclusive(x, wp::running_prefix(callback), wp::plus{}));
  scan.inclusive(items, result, wp::plus{});
  scan.inclusive(items, result, 0.F, wp::plus{});
  scan.exclusive(items, result, 0.F, wp::plus{});

  auto shuffle = make<wp::block_shuffle<float, 64>>();
  shuffle.offset(x, result[0], -1);
  use(shuffle.rotate(x, 1), shuffle.shift_up(items, result), shuffle.shift_down(items, result));
  auto adjacent = make<wp::block_adjacent<float, 64>>();
  adjacent.difference_left(items, result, wp::minus{}, wp::preceded_by(x));
  adjacent.difference_right(items, result, wp::minus{}, wp::followed_by(x));
  adjacent.flag_heads(items, flags, wp::not_equal_to{});
  adjacent.flag_tails(items, flags, wp::not_equal_to{});
  adjacent.flag_heads_and_tails(items, flags, integers, wp::not_equal_to{});

  auto histogram = make<wp::block_histogram<int, 64, 10>>();
  histogram.count(integers, counters);
  histogram.accumulate(integers[0], counters);
  auto runs = make<wp::block_run_length_decode<float, 64, 2, std::uint64_t>>();
  runs.decode(result, runs.assign(items, integers) / 2);
  runs.decode(result, integers, 0);

  make<wp::block_radix_rank<float, 64, 2, 4>>().rank(items, integers, 0,
                                                     wp::digit_starts_to(counters));
  auto radix = make<wp::block_radix_sort<float, 64, 2, int>>();
  radix.sort(tile);
  radix.sort_by_key(tile, integers);
  auto merging = make<wp::block_merge_sort<float, 64, 2, int>>();
  merging.sort(tile, wp::less{});
  merging.sort_by_key(tile, integers);
  auto best = make<wp::block_top_k<float, 64, 2, int>>();
  use(best.select(tile, 3), best.select_by_key(tile, integers, 3));
}
