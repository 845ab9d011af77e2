// Every warp and block collective, once, from their own headers alone.
#include "waveprim/block/adjacent.hpp"
#include "waveprim/block/exchange.hpp"
#include "waveprim/block/histogram.hpp"
#include "waveprim/block/load.hpp"
#include "waveprim/block/merge_sort.hpp"
#include "waveprim/block/radix_rank.hpp"
#include "waveprim/block/radix_sort.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/block/run_length_decode.hpp"
#include "waveprim/block/scan.hpp"
#include "waveprim/block/shuffle.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/block/top_k.hpp"
#include "waveprim/warp/exchange.hpp"
#include "waveprim/warp/load.hpp"
#include "waveprim/warp/reduce.hpp"
#include "waveprim/warp/scan.hpp"
#include "waveprim/warp/shuffle.hpp"
#include "waveprim/warp/sort.hpp"
#include "waveprim/warp/store.hpp"
#include "waveprim/warp/vote.hpp"

namespace wp = waveprim;

constexpr int threads = 128;
constexpr int items = 3;

__global__ void call_warp_functions(int* numbers) {
  int x = numbers[wp::warp_id() * wp::wave_size() + wp::lane_id()];
  x += wp::warp_ballot(x > 0).rank() + wp::warp_match_any(x).count() + wp::active_lanes().last();
  x += wp::warp_any(x > 1) && wp::warp_all(x > 2) && wp::warp_elect() ? 1 : 0;
  x += wp::warp_broadcast(x, 1) + wp::warp_shuffle(x, x) + wp::warp_shuffle_xor(x, 1);
  x += wp::warp_shuffle_up(x, 1) + wp::warp_shuffle_down(x, 1);
  x += wp::warp_reduce(x, wp::plus{}) + wp::warp_scan(x, 0, wp::plus{}).inclusive;
  x += wp::warp_head_segmented_reduce(x, x > 3, wp::plus{});
  x += wp::warp_tail_segmented_reduce(x, x > 4, wp::plus{});
  x += wp::warp_inclusive_scan(x, wp::plus{}) + wp::warp_exclusive_scan<8>(x, 0, wp::plus{});
  wp::warp_sort(x);
  numbers[threadIdx.x] = x;
}

template <class Collective>
__device__ Collective with_storage() {
  __shared__ typename Collective::storage shared;
  return Collective{shared};
}

__global__ void call_warp_tiles(int* numbers) {
  int keys[items];
  int values[items];
  wp::striped<int, items> stripes;
  with_storage<wp::warp_load<int, items>>().load(numbers, keys);
  wp::warp_reduce_each(keys, values, wp::plus{});
  wp::warp_sort_by_key(keys, values);
  with_storage<wp::warp_exchange<int, items>>().rearrange(values, stripes);
  with_storage<wp::warp_store<int, items>>().store(stripes, numbers);
}

__global__ void call_block_collectives(int* numbers, unsigned* counters) {
  int keys[items];
  int values[items];
  wp::striped<int, items> stripes;
  with_storage<wp::block_load<int, threads, items>>().load(numbers, keys);
  keys[0] += with_storage<wp::block_reduce<int, threads>>().reduce(keys, wp::plus{});
  with_storage<wp::block_scan<int, threads>>().inclusive(keys, values, wp::plus{});
  with_storage<wp::block_shuffle<int, threads>>().shift_up(keys, keys);
  with_storage<wp::block_adjacent<int, threads>>().difference_left(keys, keys, wp::plus{});
  with_storage<wp::block_histogram<int, threads, 10>>().count(keys, counters);
  auto runs = with_storage<wp::block_run_length_decode<int, threads, items>>();
  runs.decode(keys, runs.assign(keys, values) / 2);
  with_storage<wp::block_radix_rank<int, threads, items>>().rank(keys, values, 0);
  with_storage<wp::block_radix_sort<int, threads, items, int>>().sort_by_key(keys, values);
  with_storage<wp::block_merge_sort<int, threads, items, int>>().sort_by_key(values, keys);
  with_storage<wp::block_top_k<int, threads, items>>().select(keys, *numbers);
  with_storage<wp::block_exchange<int, threads, items>>().rearrange(keys, stripes);
  with_storage<wp::block_store<int, threads, items>>().store(stripes, numbers);
}
