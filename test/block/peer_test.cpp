// The warp and block collectives beside rocPRIM's, in one kernel and on the same data.
#include <iostream>  // The rocPRIM of ROCm 5.3 uses it without including it.

#include <rocprim/block/block_shuffle.hpp>
#include <rocprim/rocprim.hpp>

#include "support/checks.hpp"
#include "waveprim/waveprim.hpp"

namespace {

using namespace support;

constexpr int threads = 128;
constexpr int items = 4;
constexpr int most_results = 64;

struct join_digits {
  __host__ __device__ digits operator()(const digits& a, const digits& b) const {
    return join{0}(a, b);
  }
};

/// Collects both sides' results in step.
template <class T>
struct recorder {
  T* ours;
  T* theirs;
  int next = 0;

  __device__ void operator()(const T& our, const T& their, bool counts = true) {
    if (counts) {
      ours[next * threads + threadIdx.x] = our;
      theirs[next * threads + threadIdx.x] = their;
    }
    ++next;
  }

  template <class Tile>
  __device__ void tiles(const Tile& our, const T (&their)[items]) {
    for (int i = 0; i < items; ++i) {
      (*this)(our[i], their[i]);
    }
  }
};

template <class T, class Kernel, class... Arguments>
void expect_agreement(Kernel kernel, Arguments... arguments) {
  for (const int valid : {1, 13, 16, 31}) {
    const device_array<T> input{random_items<T>(threads * items, valid), 1};
    const device_array<T> ours{threads * most_results};
    const device_array<T> theirs{ours.size()};
    run(kernel, 1, threads, input.data(), valid, recorder<T>{ours.data(), theirs.data()},
        arguments...);
    EXPECT_TRUE(holds(ours, theirs.read())) << "valid " << valid;
    EXPECT_FALSE(is_untouched(ours));
  }
}

template <int Logical, class T, class Operator>
__global__ __launch_bounds__(threads) void warps(const T* input, int given, recorder<T> keep,
                                                 Operator op) {
  constexpr int width = Logical == wp::whole_wave ? wp::wave_size() : Logical;
  using reduce = rocprim::warp_reduce<T, width, true>;
  using scan = rocprim::warp_scan<T, width>;
  __shared__ typename reduce::storage_type reducing[threads / width];
  __shared__ typename scan::storage_type scanning[threads / width];
  const int warp = wp::warp_id<width>();
  const int lane = wp::lane_id<width>();
  const int valid = given % width + 1;
  const T value = input[threadIdx.x];
  const T initial = input[threads];
  const bool flag = (threadIdx.x * given) % 7 == 3;
  T theirs = value;

  reduce{}.reduce(value, theirs, reducing[warp], op);
  keep(wp::warp_reduce<width>(value, op), theirs);
  reduce{}.reduce(value, theirs, valid, reducing[warp], op);
  keep(wp::warp_reduce<width>(value, op, wp::valid(valid)), theirs, lane == 0);
  // rocPRIM gives a segment's result to its first lane alone.
  reduce{}.head_segmented_reduce(value, theirs, flag, reducing[warp], op);
  keep(wp::warp_head_segmented_reduce<width>(value, flag, op), theirs, flag || lane == 0);
  const bool after_tail = wp::warp_shuffle_up<width>(flag, 1) || lane == 0;
  reduce{}.tail_segmented_reduce(value, theirs, flag, reducing[warp], op);
  keep(wp::warp_tail_segmented_reduce<width>(value, flag, op), theirs, after_tail);

  T our_total = value;
  T their_total = value;
  scan{}.inclusive_scan(value, theirs, their_total, scanning[warp], op);
  keep(wp::warp_inclusive_scan<width>(value, op, wp::total_to(&our_total)), theirs);
  keep(our_total, their_total);
  scan{}.exclusive_scan(value, theirs, initial, scanning[warp], op);
  keep(wp::warp_exclusive_scan<width>(value, initial, op), theirs);

  keep(wp::warp_broadcast<width>(value, valid - 1),
       scan{}.broadcast(value, valid - 1, scanning[warp]));
  keep(wp::warp_shuffle<width>(value, lane * given),
       rocprim::warp_shuffle(value, lane * given % width, width));
  keep(wp::warp_shuffle_up<width>(value, given), rocprim::warp_shuffle_up(value, given, width));
  keep(wp::warp_shuffle_down<width>(value, given), rocprim::warp_shuffle_down(value, given, width));
  keep(wp::warp_shuffle_xor<width>(value, valid - 1),
       rocprim::warp_shuffle_xor(value, valid - 1, width));
}

__global__ void votes(const std::uint64_t* input, int valid, recorder<std::uint64_t> keep) {
  const bool vote = input[threadIdx.x] % (valid * 4) == 0;
  const wp::lane_mask ours = wp::warp_ballot(vote);
  const auto theirs = rocprim::ballot(vote);
  keep(ours.bits(), theirs);
  keep(ours.count(), rocprim::bit_count(theirs));
  keep(ours.rank(), rocprim::masked_bit_count(theirs));
  keep(wp::warp_any(vote), rocprim::detail::warp_any(vote) != 0);
  keep(wp::warp_all(!vote), rocprim::detail::warp_all(!vote) != 0);
  keep(wp::lane_id(), rocprim::lane_id());
  keep(wp::warp_id(), rocprim::warp_id());
}

TEST(BesideRocprim, WarpOperations) {
  expect_agreement<int>(warps<wp::whole_wave, int, wp::plus>, wp::plus{});
  expect_agreement<digits>(warps<wp::whole_wave, digits, join_digits>, join_digits{});
  expect_agreement<digits>(warps<16, digits, join_digits>, join_digits{});
  expect_agreement<std::uint64_t>(votes);
}

template <class T, class Operator>
__global__ __launch_bounds__(threads) void blocks(const T* input, int given, recorder<T> keep,
                                                  Operator op) {
  using their_load =
      rocprim::block_load<T, threads, items, rocprim::block_load_method::block_load_transpose>;
  using their_store =
      rocprim::block_store<T, threads, items, rocprim::block_store_method::block_store_transpose>;
  using their_exchange = rocprim::block_exchange<T, threads, items>;
  using their_scan = rocprim::block_scan<T, threads>;
  using their_reduce = rocprim::block_reduce<T, threads>;
  using their_shuffle = rocprim::block_shuffle<T, threads>;
  __shared__ typename wp::block_load<T, threads, items>::storage loading;
  __shared__ typename wp::block_store<T, threads, items>::storage storing;
  __shared__ typename wp::block_exchange<T, threads, items>::storage exchanging;
  __shared__ typename wp::block_scan<T, threads>::storage scanning;
  __shared__ typename wp::block_reduce<T, threads>::storage reducing;
  __shared__ typename wp::block_shuffle<T, threads>::storage shuffling;
  const wp::block_exchange<T, threads, items> exchange{exchanging};
  const wp::block_scan<T, threads> scan{scanning};
  const wp::block_reduce<T, threads> reduce{reducing};
  const wp::block_shuffle<T, threads> shuffle{shuffling};
  const int valid = given * 15;
  const T initial = input[0];
  T tile[items];
  T ours[items];
  T theirs[items];

  // Each of our calls ends with a barrier, which also parts rocPRIM's uses of its storage.
  their_load{}.load(input, tile, valid, initial);
  wp::block_load<T, threads, items>{loading}.load(input, ours, wp::valid(valid),
                                                  wp::pad_with(initial));
  keep.tiles(ours, tile);

  // rocPRIM gives a block's result to thread 0 alone.
  their_reduce{}.reduce(tile, theirs[0], op);
  keep(reduce.reduce(tile, op), theirs[0], threadIdx.x == 0);
  their_reduce{}.reduce(tile[0], theirs[0], given * 4, op);
  keep(reduce.reduce(tile[0], op, wp::valid(given * 4)), theirs[0], threadIdx.x == 0);
  their_scan{}.inclusive_scan(tile, theirs, op);
  scan.inclusive(tile, ours, op);
  keep.tiles(ours, theirs);
  their_scan{}.exclusive_scan(tile, theirs, initial, op);
  scan.exclusive(tile, ours, initial, op);
  keep.tiles(ours, theirs);

  wp::striped<T, items> stripes;
  their_exchange{}.blocked_to_striped(tile, theirs);
  exchange.rearrange(tile, stripes);
  keep.tiles(stripes, theirs);
  wp::warp_striped<T, items> warp_stripes;
  their_exchange{}.blocked_to_warp_striped(tile, theirs);
  exchange.rearrange(tile, warp_stripes);
  keep.tiles(warp_stripes, theirs);
  unsigned ranks[items];
  for (int i = 0; i < items; ++i) {
    ranks[i] = (threadIdx.x * items + i) * (2 * given + 1) % (threads * items);
  }
  their_exchange{}.scatter_to_blocked(tile, theirs, ranks);
  exchange.scatter(tile, ours, ranks);
  keep.tiles(ours, theirs);

  ours[0] = theirs[0] = initial;
  their_shuffle{}.offset(tile[0], theirs[0], -given);
  shuffle.offset(tile[0], ours[0], -given);
  keep(ours[0], theirs[0]);
  their_shuffle{}.rotate(tile[0], theirs[0], given);
  keep(shuffle.rotate(tile[0], given), theirs[0]);
  ours[0] = theirs[0] = initial;
  their_shuffle{}.up(tile, theirs);
  shuffle.shift_up(tile, ours);
  keep.tiles(ours, theirs);
  their_shuffle{}.down(tile, theirs);
  shuffle.shift_down(tile, ours);
  keep.tiles(ours, theirs);

  wp::block_store<T, threads, items>{storing}.store(tile, keep.ours + keep.next * threads,
                                                    wp::valid(valid));
  // Last, since it rearranges the tile.
  their_store{}.store(keep.theirs + keep.next * threads, tile, valid);
}

TEST(BesideRocprim, BlockCollectives) {
  expect_agreement<int>(blocks<int, wp::plus>, wp::plus{});
  expect_agreement<digits>(blocks<digits, join_digits>, join_digits{});
}

}  // namespace
