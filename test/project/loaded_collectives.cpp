// A kernel to compile at run time. load_collectives.cpp runs it, and checks each row of results.
#include "waveprim/block/load.hpp"
#include "waveprim/block/merge_sort.hpp"
#include "waveprim/block/radix_sort.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/block/scan.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/warp/scan.hpp"
#include "waveprim/warp/sort.hpp"

namespace wp = waveprim;

constexpr int threads = 128;
constexpr int items = 3;

template <class Collective>
__device__ Collective with_storage() {
  __shared__ typename Collective::storage shared;
  return Collective{shared};
}

extern "C" __global__ void collectives(const int* input, int* rows) {
  int keys[items];
  int results[items];
  const auto start = [&] {
    __syncthreads();
    with_storage<wp::block_load<int, threads, items>>().load(input, keys);
  };
  const auto store_row = [&](const int(&row)[items]) {
    with_storage<wp::block_store<int, threads, items>>().store(row, rows);
    rows += threads * items;
  };

  start();
  with_storage<wp::block_scan<int, threads>>().inclusive(keys, results, wp::plus{});
  store_row(results);
  with_storage<wp::block_radix_sort<int, threads, items>>().sort(keys);
  store_row(keys);
  start();
  with_storage<wp::block_merge_sort<int, threads, items>>().sort(keys);
  store_row(keys);
  start();
  wp::warp_sort<16>(keys);
  store_row(keys);

  start();
  const int greatest = with_storage<wp::block_reduce<int, threads>>().reduce(keys, wp::maximum{});
  rows[threadIdx.x] = wp::warp_inclusive_scan<32>(input[threadIdx.x], wp::plus{});
  if (threadIdx.x == 0) {
    rows[threads] = greatest;
  }
}
