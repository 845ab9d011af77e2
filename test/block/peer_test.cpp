// The warp and block collectives beside rocPRIM's or CUB's, in one kernel and on the same data.
#include "peer.hpp"

#include "support/checks.hpp"
#include "waveprim/block/exchange.hpp"
#include "waveprim/block/load.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/block/scan.hpp"
#include "waveprim/block/shuffle.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/warp/load.hpp"
#include "waveprim/warp/reduce.hpp"
#include "waveprim/warp/scan.hpp"
#include "waveprim/warp/shuffle.hpp"
#include "waveprim/warp/vote.hpp"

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
  using their_warp = peer::warp<T, width>;
  __shared__ typename their_warp::storage storage[threads / width];
  const their_warp other{storage[wp::warp_id<width>()]};
  const int lane = wp::lane_id<width>();
  const int valid = given % width + 1;
  const T value = input[threadIdx.x];
  const T initial = input[threads];
  const bool flag = (threadIdx.x * given) % 7 == 3;

  // A peer may give the result of a warp, or of a segment, to its first lane alone.
  keep(wp::warp_reduce<width>(value, op), other.reduce(value, op),
       peer::reduces_to_all_lanes || lane == 0);
  keep(wp::warp_reduce<width>(value, op, wp::valid(valid)), other.reduce(value, op, valid),
       lane == 0);
  keep(wp::warp_head_segmented_reduce<width>(value, flag, op),
       other.head_segmented_reduce(value, flag, op), flag || lane == 0);
  const bool after_tail = wp::warp_shuffle_up<width>(flag, 1) || lane == 0;
  keep(wp::warp_tail_segmented_reduce<width>(value, flag, op),
       other.tail_segmented_reduce(value, flag, op), after_tail);

  T our_total = value;
  T their_total = value;
  keep(wp::warp_inclusive_scan<width>(value, op, wp::total_to(&our_total)),
       other.inclusive_scan(value, op, their_total));
  keep(our_total, their_total);
  keep(wp::warp_exclusive_scan<width>(value, initial, op),
       other.exclusive_scan(value, initial, op));

  keep(wp::warp_broadcast<width>(value, valid - 1), other.broadcast(value, valid - 1));
  keep(wp::warp_shuffle<width>(value, lane * given), other.shuffle(value, lane * given % width));
  keep(wp::warp_shuffle_up<width>(value, given), other.shuffle_up(value, given));
  keep(wp::warp_shuffle_down<width>(value, given), other.shuffle_down(value, given));
  keep(wp::warp_shuffle_xor<width>(value, valid - 1), other.shuffle_xor(value, valid - 1));
}

__global__ void votes(const std::uint64_t* input, int valid, recorder<std::uint64_t> keep) {
  const bool vote = input[threadIdx.x] % (valid * 4) == 0;
  const wp::lane_mask ours = wp::warp_ballot(vote);
  const peer::votes theirs = peer::take_votes(vote);
  keep(ours.bits(), theirs.bits);
  keep(ours.count(), theirs.count);
  keep(ours.rank(), theirs.rank);
  keep(wp::warp_any(vote), theirs.any);
  keep(wp::warp_all(!vote), theirs.none);
  keep(wp::lane_id(), peer::lane_id());
  keep(wp::warp_id(), peer::warp_id());
}

TEST(BesideThePeer, WarpOperations) {
  expect_agreement<int>(warps<wp::whole_wave, int, wp::plus>, wp::plus{});
  expect_agreement<digits>(warps<wp::whole_wave, digits, join_digits>, join_digits{});
  expect_agreement<digits>(warps<16, digits, join_digits>, join_digits{});
  expect_agreement<std::uint64_t>(votes);
}

template <class T, class Operator>
__global__ __launch_bounds__(threads) void blocks(const T* input, int given, recorder<T> keep,
                                                  Operator op) {
  using other = peer::block<T, threads, items>;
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

  // Each of our calls ends with a barrier, which also parts the peer's uses of its storage.
  other::load(input, tile, valid, initial);
  wp::block_load<T, threads, items>{loading}.load(input, ours, wp::valid(valid),
                                                  wp::pad_with(initial));
  keep.tiles(ours, tile);

  // The peers give a block's result to thread 0 alone.
  theirs[0] = other::reduce(tile, op);
  keep(reduce.reduce(tile, op), theirs[0], threadIdx.x == 0);
  theirs[0] = other::reduce(tile[0], op, given * 4);
  keep(reduce.reduce(tile[0], op, wp::valid(given * 4)), theirs[0], threadIdx.x == 0);
  other::inclusive_scan(tile, theirs, op);
  scan.inclusive(tile, ours, op);
  keep.tiles(ours, theirs);
  other::exclusive_scan(tile, theirs, initial, op);
  scan.exclusive(tile, ours, initial, op);
  keep.tiles(ours, theirs);

  wp::striped<T, items> stripes;
  other::blocked_to_striped(tile, theirs);
  exchange.rearrange(tile, stripes);
  keep.tiles(stripes, theirs);
  wp::warp_striped<T, items> warp_stripes;
  other::blocked_to_warp_striped(tile, theirs);
  exchange.rearrange(tile, warp_stripes);
  keep.tiles(warp_stripes, theirs);
  unsigned ranks[items];
  for (int i = 0; i < items; ++i) {
    ranks[i] = (threadIdx.x * items + i) * (2 * given + 1) % (threads * items);
  }
  other::scatter_to_blocked(tile, theirs, ranks);
  exchange.scatter(tile, ours, ranks);
  keep.tiles(ours, theirs);

  ours[0] = theirs[0] = initial;
  other::offset(tile[0], theirs[0], -given);
  shuffle.offset(tile[0], ours[0], -given);
  keep(ours[0], theirs[0]);
  other::rotate(tile[0], theirs[0], given);
  keep(shuffle.rotate(tile[0], given), theirs[0]);
  ours[0] = theirs[0] = initial;
  other::up(tile, theirs);
  shuffle.shift_up(tile, ours);
  keep.tiles(ours, theirs);
  other::down(tile, theirs);
  shuffle.shift_down(tile, ours);
  keep.tiles(ours, theirs);

  wp::block_store<T, threads, items>{storing}.store(tile, keep.ours + keep.next * threads,
                                                    wp::valid(valid));
  // Last, since it rearranges the tile.
  other::store(keep.theirs + keep.next * threads, tile, valid);
}

TEST(BesideThePeer, BlockCollectives) {
  expect_agreement<int>(blocks<int, wp::plus>, wp::plus{});
  expect_agreement<digits>(blocks<digits, join_digits>, join_digits{});
}

}  // namespace
