// CUB's or rocPRIM's warp and block collectives under one set of names.
#pragma once

#include "waveprim/platform/target.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_shuffle.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/ptx>
#else
// Some releases of rocPRIM use these two without including them.
#include <cstring>
#include <iostream>
#include <rocprim/block/block_shuffle.hpp>
#include <rocprim/rocprim.hpp>
#endif

namespace peer {

struct votes {
  std::uint64_t bits;
  unsigned count;
  unsigned rank;
  bool any;
  bool none;
};

#if WAVEPRIM_NVIDIA

constexpr bool reduces_to_all_lanes = false;

// CUB leaves votes and lane numbers to CUDA.
__device__ inline unsigned lane_id() { return cuda::ptx::get_sreg_laneid(); }
__device__ inline unsigned warp_id() { return threadIdx.x / warpSize; }

__device__ inline votes take_votes(bool vote) {
  const unsigned bits = __ballot_sync(~0U, vote);
  const unsigned count = __popc(bits);
  const unsigned rank = __popc(bits & cuda::ptx::get_sreg_lanemask_lt());
  return {bits, count, rank, __any_sync(~0U, vote) != 0, __all_sync(~0U, !vote) != 0};
}

template <class T, int Width>
struct warp {
  using reducer = cub::WarpReduce<T, Width>;
  using scanner = cub::WarpScan<T, Width>;
  struct storage {
    typename reducer::TempStorage reducing;
    typename scanner::TempStorage scanning;
  };
  storage& shared;

  template <class Operator, class... Valid>
  __device__ T reduce(T value, Operator op, Valid... valid) const {
    return reducer{shared.reducing}.Reduce(value, op, valid...);
  }
  template <class Operator>
  __device__ T head_segmented_reduce(T value, bool flag, Operator op) const {
    return reducer{shared.reducing}.HeadSegmentedReduce(value, flag, op);
  }
  template <class Operator>
  __device__ T tail_segmented_reduce(T value, bool flag, Operator op) const {
    return reducer{shared.reducing}.TailSegmentedReduce(value, flag, op);
  }
  template <class Operator>
  __device__ T inclusive_scan(T value, Operator op, T& total) const {
    scanner{shared.scanning}.InclusiveScan(value, value, op, total);
    return value;
  }
  template <class Operator>
  __device__ T exclusive_scan(T value, T initial, Operator op) const {
    scanner{shared.scanning}.ExclusiveScan(value, value, initial, op);
    return value;
  }
  __device__ T broadcast(T value, int lane) const {
    return scanner{shared.scanning}.Broadcast(value, lane);
  }

  __device__ static T shuffle(T value, int lane) {
    return cub::ShuffleIndex<Width>(value, lane, ~0U);
  }
  __device__ static T shuffle_up(T value, int distance) {
    return cub::ShuffleUp<Width>(value, distance, 0, ~0U);
  }
  __device__ static T shuffle_down(T value, int distance) {
    return cub::ShuffleDown<Width>(value, distance, Width - 1, ~0U);
  }
  __device__ static T shuffle_xor(T value, int mask) {
    return shuffle(value, lane_id() % Width ^ mask);
  }
};

/// Each collective has storage of its own, whose uses the caller parts with barriers.
template <class T, int Threads, int Items>
struct block {
  using tile = T[Items];
  using exchanger = cub::BlockExchange<T, Threads, Items>;
  using reducer = cub::BlockReduce<T, Threads>;
  using scanner = cub::BlockScan<T, Threads>;
  using shuffler = cub::BlockShuffle<T, Threads>;

  __device__ static void load(const T* input, tile& items, int valid, T padding) {
    cub::BlockLoad<T, Threads, Items, cub::BLOCK_LOAD_TRANSPOSE>{}.Load(input, items, valid,
                                                                        padding);
  }
  __device__ static void store(T* output, tile& items, int valid) {
    cub::BlockStore<T, Threads, Items, cub::BLOCK_STORE_TRANSPOSE>{}.Store(output, items, valid);
  }

  template <class Input, class Operator, class... Valid>
  __device__ static T reduce(Input& input, Operator op, Valid... valid) {
    return reducer{}.Reduce(input, op, valid...);
  }
  template <class Operator>
  __device__ static void inclusive_scan(tile& input, tile& output, Operator op) {
    scanner{}.InclusiveScan(input, output, op);
  }
  template <class Operator>
  __device__ static void exclusive_scan(tile& input, tile& output, T initial, Operator op) {
    scanner{}.ExclusiveScan(input, output, initial, op);
  }

  __device__ static void blocked_to_striped(tile& input, tile& output) {
    exchanger{}.BlockedToStriped(input, output);
  }
  __device__ static void blocked_to_warp_striped(tile& input, tile& output) {
    exchanger{}.BlockedToWarpStriped(input, output);
  }
  __device__ static void scatter_to_blocked(tile& input, tile& output, unsigned (&ranks)[Items]) {
    exchanger{}.ScatterToBlocked(input, output, ranks);
  }

  __device__ static void offset(T input, T& output, int distance) {
    shuffler{}.Offset(input, output, distance);
  }
  __device__ static void rotate(T input, T& output, int distance) {
    shuffler{}.Rotate(input, output, distance);
  }
  __device__ static void up(tile& input, tile& output) { shuffler{}.Up(input, output); }
  __device__ static void down(tile& input, tile& output) { shuffler{}.Down(input, output); }
};

#else

constexpr bool reduces_to_all_lanes = true;

using rocprim::lane_id;
using rocprim::warp_id;

__device__ inline votes take_votes(bool vote) {
  const auto bits = rocprim::ballot(vote);
  return {bits, rocprim::bit_count(bits), rocprim::masked_bit_count(bits),
          rocprim::detail::warp_any(vote) != 0, rocprim::detail::warp_all(!vote) != 0};
}

template <class T, int Width>
struct warp {
  using reducer = rocprim::warp_reduce<T, Width, reduces_to_all_lanes>;
  using scanner = rocprim::warp_scan<T, Width>;
  struct storage {
    typename reducer::storage_type reducing;
    typename scanner::storage_type scanning;
  };
  storage& shared;

  template <class Operator, class... Valid>
  __device__ T reduce(T value, Operator op, Valid... valid) const {
    reducer{}.reduce(value, value, valid..., shared.reducing, op);
    return value;
  }
  template <class Operator>
  __device__ T head_segmented_reduce(T value, bool flag, Operator op) const {
    reducer{}.head_segmented_reduce(value, value, flag, shared.reducing, op);
    return value;
  }
  template <class Operator>
  __device__ T tail_segmented_reduce(T value, bool flag, Operator op) const {
    reducer{}.tail_segmented_reduce(value, value, flag, shared.reducing, op);
    return value;
  }
  template <class Operator>
  __device__ T inclusive_scan(T value, Operator op, T& total) const {
    scanner{}.inclusive_scan(value, value, total, shared.scanning, op);
    return value;
  }
  template <class Operator>
  __device__ T exclusive_scan(T value, T initial, Operator op) const {
    scanner{}.exclusive_scan(value, value, initial, shared.scanning, op);
    return value;
  }
  __device__ T broadcast(T value, int lane) const {
    return scanner{}.broadcast(value, lane, shared.scanning);
  }

  __device__ static T shuffle(T value, int lane) {
    return rocprim::warp_shuffle(value, lane, Width);
  }
  __device__ static T shuffle_up(T value, int distance) {
    return rocprim::warp_shuffle_up(value, distance, Width);
  }
  __device__ static T shuffle_down(T value, int distance) {
    return rocprim::warp_shuffle_down(value, distance, Width);
  }
  __device__ static T shuffle_xor(T value, int mask) {
    return rocprim::warp_shuffle_xor(value, mask, Width);
  }
};

/// Each collective has storage of its own, whose uses the caller parts with barriers.
template <class T, int Threads, int Items>
struct block {
  using tile = T[Items];
  using exchanger = rocprim::block_exchange<T, Threads, Items>;
  using reducer = rocprim::block_reduce<T, Threads>;
  using scanner = rocprim::block_scan<T, Threads>;
  using shuffler = rocprim::block_shuffle<T, Threads>;

  __device__ static void load(const T* input, tile& items, int valid, T padding) {
    constexpr auto method = rocprim::block_load_method::block_load_transpose;
    rocprim::block_load<T, Threads, Items, method>{}.load(input, items, valid, padding);
  }
  __device__ static void store(T* output, tile& items, int valid) {
    constexpr auto method = rocprim::block_store_method::block_store_transpose;
    rocprim::block_store<T, Threads, Items, method>{}.store(output, items, valid);
  }

  template <class Input, class Operator, class... Valid>
  __device__ static T reduce(Input& input, Operator op, Valid... valid) {
    T total{};
    reducer{}.reduce(input, total, valid..., op);
    return total;
  }
  template <class Operator>
  __device__ static void inclusive_scan(tile& input, tile& output, Operator op) {
    scanner{}.inclusive_scan(input, output, op);
  }
  template <class Operator>
  __device__ static void exclusive_scan(tile& input, tile& output, T initial, Operator op) {
    scanner{}.exclusive_scan(input, output, initial, op);
  }

  __device__ static void blocked_to_striped(tile& input, tile& output) {
    exchanger{}.blocked_to_striped(input, output);
  }
  __device__ static void blocked_to_warp_striped(tile& input, tile& output) {
    exchanger{}.blocked_to_warp_striped(input, output);
  }
  __device__ static void scatter_to_blocked(tile& input, tile& output, unsigned (&ranks)[Items]) {
    exchanger{}.scatter_to_blocked(input, output, ranks);
  }

  __device__ static void offset(T input, T& output, int distance) {
    shuffler{}.offset(input, output, distance);
  }
  __device__ static void rotate(T input, T& output, int distance) {
    shuffler{}.rotate(input, output, distance);
  }
  __device__ static void up(tile& input, tile& output) { shuffler{}.up(input, output); }
  __device__ static void down(tile& input, tile& output) { shuffler{}.down(input, output); }
};

#endif

}  // namespace peer
