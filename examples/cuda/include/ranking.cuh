// The kernels of leaderboard.cu.
#pragma once

#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>

constexpr int rounds = 16;
constexpr int threads = 128;

/// A logical warp adds up one player's rounds.
static __global__ void add_rounds(const int* scores, int* totals, int* names) {
  using reduce = cub::WarpReduce<int, rounds>;
  __shared__ reduce::TempStorage storage[threads / rounds];
  const int index = blockIdx.x * threads + threadIdx.x;
  const int total = reduce(storage[threadIdx.x / rounds]).Sum(scores[index]);
  if (index % rounds == 0) {
    totals[index / rounds] = total;
    names[index / rounds] = index / rounds;
  }
}

struct differ {
  __device__ bool operator()(int a, int b) const { return a != b; }
};

struct greater_one {
  __device__ int operator()(int a, int b) const { return a < b ? b : a; }
};

struct last_place {
  int place = 0;

  __device__ int operator()(int in_tile) {
    const int before = place;
    place = greater_one{}(place, in_tile);
    return before;
  }
};

/// One block walks the sorted totals. Equal ones share the place of the first.
static __global__ void assign_places(const int* totals, int count, int* places) {
  constexpr int items = 4;
  using load = cub::BlockLoad<int, threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using flag = cub::BlockDiscontinuity<int, threads>;
  using scan = cub::BlockScan<int, threads>;
  using store = cub::BlockStore<int, threads, items, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    load::TempStorage loading;
    flag::TempStorage flagging;
    scan::TempStorage scanning;
    store::TempStorage storing;
  } storage;

  last_place carried;
  for (int first = 0; first < count; first += threads * items) {
    int tile[items];
    int place[items];
    load(storage.loading).Load(totals + first, tile, count - first, 0);
    __syncthreads();
    flag(storage.flagging).FlagHeads(place, tile, differ{}, first == 0 ? -1 : totals[first - 1]);
    __syncthreads();
    for (int i = 0; i < items; ++i) {
      place[i] *= first + threadIdx.x * items + i + 1;
    }
    scan(storage.scanning).InclusiveScan(place, place, greater_one{}, carried);
    __syncthreads();
    store(storage.storing).Store(places + first, place, count - first);
    __syncthreads();
  }
}
