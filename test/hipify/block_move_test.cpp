// Loads, stores, exchanges, shuffles and the calls on neighbours.
#include <hipcub/block/block_adjacent_difference.hpp>
#include <hipcub/block/block_discontinuity.hpp>
#include <hipcub/block/block_exchange.hpp>
#include <hipcub/block/block_load.hpp>
#include <hipcub/block/block_shuffle.hpp>
#include <hipcub/block/block_store.hpp>
#include <hipcub/thread/thread_operators.hpp>

#include "hipify/calls.hpp"

namespace {

using namespace support;
using namespace hipcub;

constexpr int threads = 128;
constexpr int size = 4 * threads;
constexpr int valid = 301;

/// The place in a tile of slot `slot` of the threads' arrays, where `group` threads are striped.
int striped_place(int slot, int group) {
  const int thread = slot / 4;
  return thread / group * group * 4 + slot % 4 * group + thread % group;
}

template <int Algorithm>
__global__ void load_and_store(const int* input, int* results) {
  using load = BlockLoad<int, threads, 4, static_cast<BlockLoadAlgorithm>(Algorithm)>;
  using store = BlockStore<int, threads, 4, static_cast<BlockStoreAlgorithm>(Algorithm)>;
  __shared__ union {
    typename load::TempStorage loading;
    typename store::TempStorage storing;
  } storage;
  vector_writer<4> write{results + 2 * size};
  int items[4] = {-1, -1, -1, -1};
  load(storage.loading).Load(input, items, valid), write(items);
  load(storage.loading).Load(input, items, valid, -2), write(items);
  load(storage.loading).Load(input, items), write(items);
  store(storage.storing).Store(results, items);
  __syncthreads();
  load(storage.loading).Load(input, items);
  __syncthreads();
  store(storage.storing).Store(results + size, items, valid);
}

template <int Algorithm>
void expect_transfers(int group = 1) {
  SCOPED_TRACE(Algorithm);
  for (const std::size_t offset : {0, 1}) {
    const result_rows rows{5, size};
    run(load_and_store<Algorithm>, 1, threads, device_array<int>{indices(size), offset}.data(),
        rows.data());
    const auto loaded = [&](int count, int rest) {
      return tabulated(size, [&](int i) {
        return striped_place(i, group) < count ? striped_place(i, group) : rest;
      });
    };
    EXPECT_EQ(rows[0], indices(size));
    EXPECT_EQ(rows[1], then_untouched(indices(valid), size));
    EXPECT_EQ(rows[2], loaded(valid, -1));
    EXPECT_EQ(rows[3], loaded(valid, -2));
    EXPECT_EQ(rows[4], loaded(size, 0));
  }
}

TEST(BlockLoadAndStore, MoveWholeAndPartialTilesAndKeepTheRest) {
  expect_transfers<BLOCK_LOAD_DIRECT>();
  expect_transfers<BLOCK_LOAD_STRIPED>(threads);
  expect_transfers<BLOCK_LOAD_VECTORIZE>();
  expect_transfers<BLOCK_LOAD_TRANSPOSE>();
  expect_transfers<BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>();
}

static_assert(!on_facade ||
              sizeof(BlockLoad<int, 1024, 16, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>::TempStorage) <
                  4096);

__global__ void move_directly(int* input, int* results) {
  const int rank = threadIdx.x;
  vector_writer<4> write{results + 4 * size};
  int items[4];
  LoadDirectBlocked(rank, input, items, valid, -1), write(items);
  StoreDirectBlocked(rank, results, items, valid);
  LoadDirectStriped<threads>(rank, input, items), write(items);
  StoreDirectStriped<threads>(rank, results + size, items);
  LoadDirectWarpStriped(rank, input, items), write(items);
  StoreDirectWarpStriped(rank, results + 2 * size, items);
  LoadDirectBlockedVectorized(rank, input, items), write(items);
  StoreDirectBlockedVectorized(rank, results + 3 * size, items);
}

TEST(BlockLoadAndStore, ComeAsFunctionsToo) {
  const result_rows rows{8, size};
  run(move_directly, 1, threads, device_array<int>{indices(size)}.data(), rows.data());
  EXPECT_EQ(rows[0], then_untouched(indices(valid), size));
  for (const int row : {1, 2, 3, 7}) {
    EXPECT_EQ(rows[row], indices(size)) << row;
  }
  EXPECT_EQ(rows[4], tabulated(size, [](int i) { return i < valid ? i : -1; }));
  EXPECT_EQ(rows[5], tabulated(size, [](int i) { return striped_place(i, threads); }));
  EXPECT_EQ(rows[6], tabulated(size, [](int i) { return striped_place(i, wave_size()); }));
}

__global__ void exchange_every_way(const int* input, int* results) {
  using exchange = BlockExchange<int, threads, 4>;
  __shared__ exchange::TempStorage storage;
  vector_writer<4> write{results};
  int items[4];
  long wide[4];
  write.read(input, items);
  exchange(storage).BlockedToStriped(items), write(items);
  exchange(storage).StripedToBlocked(items, wide), write(wide);
  exchange(storage).StripedToBlocked(items), write(items);
  exchange(storage).BlockedToWarpStriped(items), write(items);
  exchange(storage).WarpStripedToBlocked(items), write(items);

  int ranks[4];
  int is_odd[4];
  int out[4];
  for (int i = 0; i < 4; ++i) {
    ranks[i] = size - 1 - items[i];
    is_odd[i] = items[i] % 2;
  }
  exchange(storage).ScatterToBlocked(items, out, ranks), write(out);
  exchange(storage).ScatterToStriped(items, out, ranks), write(out);
  // The odd items fill the first half, and leave the second undefined.
  for (int i = 0; i < 4; ++i) {
    ranks[i] = items[i] / 2;
  }
  exchange(storage).ScatterToStripedFlagged(items, out, ranks, is_odd), write(out[1]);
  for (int i = 0; i < 4; ++i) {
    ranks[i] = is_odd[i] ? -1 : ranks[i];
  }
  exchange(storage).ScatterToStripedGuarded(items, ranks), write(items[1]);
}

TEST(BlockExchange, RearrangesAndScatters) {
  const result_rows rows{9, size};
  run(exchange_every_way, 1, threads, device_array<int>{indices(size)}.data(), rows.data());
  EXPECT_EQ(rows[0], tabulated(size, [](int i) { return striped_place(i, threads); }));
  EXPECT_EQ(rows[1], indices(size));
  EXPECT_EQ(rows[2], indices(size));
  EXPECT_EQ(rows[3], tabulated(size, [](int i) { return striped_place(i, wave_size()); }));
  EXPECT_EQ(rows[4], indices(size));
  EXPECT_EQ(rows[5], tabulated(size, [](int i) { return size - 1 - i; }));
  EXPECT_EQ(rows[6], tabulated(size, [](int i) { return size - 1 - striped_place(i, threads); }));
  EXPECT_EQ(rows[7], tabulated(size, [](int i) { return 2 * (threads + i / 4) + 1; }));
  EXPECT_EQ(rows[8], tabulated(size, [](int i) { return 2 * (threads + i / 4); }));
}

__global__ void shuffle_every_way(const int* input, int* results) {
  using shuffle = BlockShuffle<int, threads>;
  __shared__ shuffle::TempStorage storage;
  vector_writer<4> write{results};
  int items[4];
  int up[4] = {-1};
  int down[4] = {0, 0, 0, -1};
  int value = -1;
  write.read(input, items);
  shuffle(storage).Offset(items[0], value, -3), write(value);
  shuffle(storage).Rotate(items[0], value, 5), write(value);
  shuffle(storage).Up(items, up), write(up);
  shuffle(storage).Down(items, down), write(down);
  shuffle(storage).Up(items, up, value), write(value);
  shuffle(storage).Down(items, down, value), write(value);
}

TEST(BlockShuffle, MovesValuesAndTiles) {
  const result_rows rows{6, size};
  run(shuffle_every_way, 1, threads, device_array<int>{indices(size)}.data(), rows.data());
  EXPECT_EQ(rows[0], tabulated(size, [](int i) { return i < 12 ? -1 : i / 4 * 4 - 12; }));
  EXPECT_EQ(rows[1], tabulated(size, [](int i) { return (i / 4 * 4 + 20) % size; }));
  EXPECT_EQ(rows[2], tabulated(size, [](int i) { return i - 1; }));
  EXPECT_EQ(rows[3], tabulated(size, [](int i) { return i + 1 < size ? i + 1 : -1; }));
  EXPECT_EQ(rows[4], std::vector<int>(size, size - 1));
  EXPECT_EQ(rows[5], std::vector<int>(size, 0));
}

struct rises_at_even_index {
  __host__ __device__ bool operator()(int a, int b, int index) const {
    return a < b && index % 2 == 0;
  }
};

__global__ void visit_neighbours(const int* input, int* results) {
  using flags = BlockDiscontinuity<int, threads>;
  using differences = BlockAdjacentDifference<int, threads>;
  __shared__ flags::TempStorage flagging;
  __shared__ differences::TempStorage storage;
  vector_writer<4> write{results};
  int items[4];
  int out[4];
  int tails[4];
  write.read(input, items);
  flags(flagging).FlagHeads(out, items, Inequality{}), write(out);
  flags(flagging).FlagTails(out, items, Inequality{}), write(out);
  flags(flagging).FlagHeadsAndTails(out, 1, tails, 1, items, rises_at_even_index{}), write(out);
  write(tails);
  differences(storage).SubtractLeft(items, out, Difference{}), write(out);
  differences(storage).SubtractLeft(items, out, Difference{}, 7), write(out);
  differences(storage).SubtractRight(items, out, Difference{}, 7), write(out);
  differences(storage).SubtractLeftPartialTile(items, out, Difference{}, valid, 7), write(out);
  differences(storage).SubtractRightPartialTile(items, out, Difference{}, valid), write(out);
  flags(flagging).FlagHeadsAndTails(out, tails, 1, items, Inequality{}), write(out), write(tails);
  flags(flagging).FlagHeadsAndTails(out, 1, tails, items, Inequality{}), write(out), write(tails);
}

TEST(BlockNeighbours, AreFlaggedAndSubtracted) {
  const std::vector<int> items = numbers(size, 3);
  const result_rows rows{13, size};
  run(visit_neighbours, 1, threads, device_array<int>{items}.data(), rows.data());
  const auto at = [&](int i, int outside, int end = size) {
    return i < 0 || i >= end ? outside : items[i];
  };
  const auto expect = [&](int row, const std::function<int(int)>& value) {
    EXPECT_EQ(rows[row], tabulated(size, value)) << "row " << row;
  };
  expect(0, [&](int i) { return at(i - 1, -1) != items[i]; });
  expect(1, [&](int i) { return at(i + 1, -1) != items[i]; });
  expect(2, [&](int i) { return rises_at_even_index{}(at(i - 1, 1), items[i], i); });
  expect(3, [&](int i) { return rises_at_even_index{}(items[i], at(i + 1, 1), i + 1); });
  expect(4, [&](int i) { return items[i] - at(i - 1, 0); });
  expect(5, [&](int i) { return items[i] - at(i - 1, 7); });
  expect(6, [&](int i) { return items[i] - at(i + 1, 7); });
  expect(7, [&](int i) { return items[i] - (i < valid ? at(i - 1, 7) : 0); });
  expect(8, [&](int i) { return items[i] - at(i + 1, 0, valid); });
  EXPECT_EQ(rows[9], rows[0]);
  expect(10, [&](int i) { return at(i + 1, 1) != items[i]; });
  expect(11, [&](int i) { return at(i - 1, 1) != items[i]; });
  EXPECT_EQ(rows[12], rows[1]);
}

// hipCUB 4 has dropped these calls.
#if defined(WAVEPRIM_HIPCUB)
struct difference_and_index {
  __device__ int operator()(int a, int b, int index) const { return 1000 * (a - b) + index; }
};

struct is_greater {
  __device__ bool operator()(int a, int b) const { return a > b; }
};

__global__ void flag_by_differences(const int* input, int* results) {
  using differences = BlockAdjacentDifference<int, threads>;
  __shared__ differences::TempStorage storage;
  vector_writer<4> write{results};
  int items[4];
  int heads[4];
  int tails[4];
  write.read(input, items);
  differences(storage).FlagHeads(heads, items, is_greater{}), write(heads);
  differences(storage).FlagTails(tails, items, is_greater{}), write(tails);
  differences(storage).FlagHeadsAndTails(heads, -10, tails, 10 * size, items,
                                         difference_and_index{});
  write(heads);
  write(tails);
}

TEST(BlockAdjacentDifference, FlagsWithTheLaterItemFirst) {
  const device_array<int> tens{tabulated(size, [](int i) { return 10 * i; })};
  const result_rows rows{4, size};
  run(flag_by_differences, 1, threads, tens.data(), rows.data());
  EXPECT_EQ(rows[0], std::vector<int>(size, 1));
  EXPECT_EQ(rows[1], std::vector<int>(size, 1));
  EXPECT_EQ(rows[2], tabulated(size, [](int i) { return 10'000 + i; }));
  EXPECT_EQ(rows[3], tabulated(size, [](int i) { return 10'001 + i; }));
}
#endif

}  // namespace
