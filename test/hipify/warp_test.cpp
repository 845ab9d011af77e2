#include <hipcub/block/block_load.hpp>
#include <hipcub/thread/thread_operators.hpp>
#include <hipcub/util_ptx.hpp>
#include <hipcub/warp/warp_exchange.hpp>
#include <hipcub/warp/warp_load.hpp>
#include <hipcub/warp/warp_merge_sort.hpp>
#include <hipcub/warp/warp_reduce.hpp>
#include <hipcub/warp/warp_scan.hpp>
#include <hipcub/warp/warp_store.hpp>

#include "hipify/calls.hpp"

namespace {

using namespace support;
using namespace hipcub;

constexpr int threads = 64;
constexpr unsigned all_lanes = 0xffff'ffff;

/// A width of 0 stands for the hardware's.
template <int Width>
__global__ void reduce_and_scan(const int* input, int* results) {
  constexpr int width = Width == 0 ? HIPCUB_DEVICE_WARP_THREADS : Width;
  using reduce = WarpReduce<int, width>;
  using scan = WarpScan<int, width>;
  __shared__ typename reduce::TempStorage reducing[threads / width];
  __shared__ typename scan::TempStorage scanning[threads / width];
  reduce reducer(reducing[threadIdx.x / width]);
  scan scanner(scanning[threadIdx.x / width]);
  vector_writer<1> write{results};
  const int item = input[threadIdx.x];
  const int lane = threadIdx.x % width;
  write(reducer.Sum(item));
  write(reducer.Sum(item, 5));
  write(reducer.Reduce(item, latest{}));
  write(reducer.HeadSegmentedSum(item, lane % 4 == 0));
  write(reducer.TailSegmentedReduce(item, lane % 4 == 3, latest{}));

  int out = 0;
  int other = 0;
  scanner.InclusiveSum(item, out, other), write(out), write(other);
  scanner.ExclusiveSum(item, out), write(out);
  scanner.InclusiveScan(item, out, latest{}), write(out);
  scanner.ExclusiveScan(item, out, latest{}), write(lane == 0 ? 0 : out);
  scanner.ExclusiveScan(item, out, 1000, Sum{}, other), write(out), write(other);
  scanner.Scan(item, out, other, 1000, Sum{}), write(out), write(other);
  write(scanner.Broadcast(item, 3));
}

template <int Width>
void expect_folds() {
  const int width = Width == 0 ? wave_size() : Width;
  const std::vector<int> items = numbers(threads, 4);
  const result_rows rows{15, threads};
  run(reduce_and_scan<Width>, 1, threads, device_array<int>{items}.data(), rows.data());
  const auto fold = [&](int first, int count, auto op) {
    return std::accumulate(items.begin() + first, items.begin() + first + count, 0, op);
  };
  const auto expect = [&](int row, int every, const std::function<int(int, int)>& value) {
    const std::vector<int> actual = rows[row];
    for (int i = 0; i < threads; i += every) {
      ASSERT_EQ(actual[i], value(i - i % width, i % width)) << "row " << row << ", thread " << i;
    }
  };
  const std::plus<> add;
  const auto total = [&](int first, int) { return fold(first, width, add); };
  expect(0, width, total);
  expect(1, width, [&](int first, int) { return fold(first, 5, add); });
  expect(2, width, [&](int first, int) { return fold(first, width, latest{}); });
  expect(3, 4, [&](int first, int lane) { return fold(first + lane, 4, add); });
  expect(4, 4, [&](int first, int lane) { return fold(first + lane, 4, latest{}); });
  expect(5, 1, [&](int first, int lane) { return fold(first, lane + 1, add); });
  expect(6, 1, total);
  expect(7, 1, [&](int first, int lane) { return fold(first, lane, add); });
  expect(8, 1, [&](int first, int lane) { return fold(first, lane + 1, latest{}); });
  expect(9, 1, [&](int first, int lane) { return fold(first, lane, latest{}); });
  expect(10, 1, [&](int first, int lane) { return 1000 + fold(first, lane, add); });
  expect(11, 1, total);
  expect(12, 1, [&](int first, int lane) { return 1000 + fold(first, lane + 1, add); });
  expect(13, 1, [&](int first, int lane) { return 1000 + fold(first, lane, add); });
  expect(14, 1, [&](int first, int) { return items[first + 3]; });
}

TEST(WarpReduceAndScan, WorkAtTheHardwaresWidthAndALogicalOne) {
  expect_folds<0>();
  expect_folds<8>();
}

__global__ void reduce_in_32_threads(int* results) {
  using pair = KeyValuePair<int, int>;
  __shared__ WarpReduce<pair>::TempStorage pairs;
  __shared__ WarpReduce<int>::TempStorage numbers;
  __shared__ WarpReduce<int, 7>::TempStorage seven;
  vector_writer<1> write{results};
  const int lane = threadIdx.x;
  write(WarpReduce<pair>(pairs).Reduce({lane, -1 - (lane - 9) * (lane - 9)}, ArgMax{}).key);
  write(WarpReduce<int>(numbers).Reduce(lane + 5, Min{}));
  write(lane < 7 ? WarpReduce<int, 7>(seven).Sum(lane + 1) : 0);
}

TEST(WarpReduce, RunsInHalfAWaveAndAtAnyWidth) {
  const result_rows rows{3, 32};
  run(reduce_in_32_threads, 1, 32, rows.data());
  // hipCUB takes in what the missing lanes of a wave of 64 happen to hold.
  if (on_facade || wave_size() == 32) {
    EXPECT_EQ(rows[0][0], 9);
    EXPECT_EQ(rows[1][0], 5);
  }
  EXPECT_EQ(rows[2][0], 28);
}

__global__ void fold_by_sevens(int* results) {
  __shared__ WarpReduce<int, 7>::TempStorage reducing[9];
  __shared__ WarpScan<int, 7>::TempStorage scanning[9];
  WarpReduce<int, 7> reducer(reducing[threadIdx.x / 7]);
  WarpScan<int, 7> scanner(scanning[threadIdx.x / 7]);
  vector_writer<1> write{results};
  const int rank = threadIdx.x;
  write(reducer.Sum(rank));
  write(reducer.Sum(rank, 3));
  int out = 0;
  int total = 0;
  scanner.InclusiveSum(rank, out, total), write(out), write(total);
  scanner.ExclusiveScan(rank, out, 1000, Sum{}), write(out);
#if defined(WAVEPRIM_HIPCUB)
  write(scanner.Broadcast(rank, 5));
  write(reducer.HeadSegmentedSum(rank, rank % 7 == 2));
  write(reducer.TailSegmentedSum(rank, rank % 7 == 2));
#endif
}

TEST(WarpReduceAndScan, LieSideBySideAtAWidthThatIsNoPowerOfTwo) {
  const int size = wave_size() / 7 * 7;
  const result_rows rows{8, size};
  run(fold_by_sevens, 1, size, rows.data());
  const auto sum = [](int first, int count) { return count * first + count * (count - 1) / 2; };
  const auto expect = [&](int row, int every, const std::function<int(int, int)>& value) {
    const std::vector<int> actual = rows[row];
    for (int i = 0; i < size; i += every) {
      ASSERT_EQ(actual[i], value(i - i % 7, i % 7)) << "row " << row << ", thread " << i;
    }
  };
  expect(0, 7, [&](int first, int) { return sum(first, 7); });
  expect(1, 7, [&](int first, int) { return sum(first, 3); });
  expect(2, 1, [&](int first, int lane) { return sum(first, lane + 1); });
  expect(3, 1, [&](int first, int) { return sum(first, 7); });
  expect(4, 1, [&](int first, int lane) { return 1000 + sum(first, lane); });
  if (on_facade) {
    expect(5, 1, [&](int first, int) { return first + 5; });
    expect(6, 1, [&](int first, int lane) { return lane < 2 ? sum(first, 2) : sum(first + 2, 5); });
    expect(7, 1, [&](int first, int lane) { return lane < 3 ? sum(first, 3) : sum(first + 3, 4); });
  }
}

template <int Algorithm>
__global__ void load_and_store(const int* input, int* results) {
  using load = WarpLoad<int, 2, static_cast<WarpLoadAlgorithm>(Algorithm), 16>;
  using store = WarpStore<int, 2, static_cast<WarpStoreAlgorithm>(Algorithm), 16>;
  __shared__ typename load::TempStorage loading[4];
  __shared__ typename store::TempStorage storing[4];
  const int warp = threadIdx.x / 16;
  vector_writer<2> write{results + 128};
  int items[2];
  load(loading[warp]).Load(input + 32 * warp, items, 21, -1), write(items);
  load(loading[warp]).Load(input + 32 * warp, items), write(items);
  store(storing[warp]).Store(results + 32 * warp, items, 21);
}

int striped_place(int slot) { return slot / 32 * 32 + slot % 2 * 16 + slot / 2 % 16; }

TEST(WarpLoadAndStore, MoveWholeAndPartialTiles) {
  for (const auto kernel :
       {load_and_store<WARP_LOAD_DIRECT>, load_and_store<WARP_LOAD_STRIPED>,
        load_and_store<WARP_LOAD_VECTORIZE>, load_and_store<WARP_LOAD_TRANSPOSE>}) {
    const result_rows rows{3, 128};
    run(kernel, 1, threads, device_array<int>{indices(128)}.data(), rows.data());
    const auto places =
        kernel == load_and_store<WARP_LOAD_STRIPED> ? tabulated(128, striped_place) : indices(128);
    EXPECT_EQ(rows[0], tabulated(128, [](int i) { return i % 32 < 21 ? i : untouched<int>(); }));
    EXPECT_EQ(rows[1], tabulated(128, [&](int i) { return places[i] % 32 < 21 ? places[i] : -1; }));
    EXPECT_EQ(rows[2], places);
  }
}

__global__ void exchange_every_way(const int* input, int* results) {
  using exchange = WarpExchange<int, 2, 16>;
  __shared__ exchange::TempStorage storage[4];
  exchange exchanger(storage[threadIdx.x / 16]);
  vector_writer<2> write{results};
  int items[2];
  write.read(input, items);
  exchanger.BlockedToStriped(items, items), write(items);
  exchanger.StripedToBlocked(items, items), write(items);
  int ranks[] = {31 - items[0] % 32, 31 - items[1] % 32};
  exchanger.ScatterToStriped(items, ranks), write(items);
}

TEST(WarpExchange, RearrangesAndScatters) {
  const result_rows rows{3, 128};
  run(exchange_every_way, 1, threads, device_array<int>{indices(128)}.data(), rows.data());
  EXPECT_EQ(rows[0], tabulated(128, striped_place));
  EXPECT_EQ(rows[1], indices(128));
  EXPECT_EQ(rows[2], tabulated(128, [](int i) { return striped_place(i) ^ 31; }));
}

__global__ void move_in_32_threads(const int* input, int* results) {
  using striped_load = WarpLoad<int, 4, WARP_LOAD_STRIPED>;
  using striped_store = WarpStore<int, 4, WARP_STORE_STRIPED>;
  using transposing_load = WarpLoad<int, 4, WARP_LOAD_TRANSPOSE>;
  using transposing_store = WarpStore<int, 4, WARP_STORE_TRANSPOSE>;
  __shared__ union {
    striped_load::TempStorage stripes_in;
    striped_store::TempStorage stripes_out;
    transposing_load::TempStorage rows_in;
    transposing_store::TempStorage rows_out;
    WarpExchange<int, 4>::TempStorage exchanging;
  } shared;
  vector_writer<4> write{results};
  int items[4];
  LoadDirectWarpStriped(threadIdx.x, input, items), write(items);
  striped_load(shared.stripes_in).Load(input, items), write(items);
  transposing_load(shared.rows_in).Load(input, items), write(items);
  transposing_store(shared.rows_out).Store(results + 4 * 128, items);
  __syncthreads();
  write.read(input, items);  // hipCUB's store rearranges them.
  WarpExchange<int, 4>(shared.exchanging).BlockedToStriped(items, items), write(items);
  striped_store(shared.stripes_out).Store(results + 5 * 128, items);
}

TEST(WarpTiles, AreCubsInHalfAWave) {
  if (!on_facade && wave_size() == 64) {
    GTEST_SKIP() << "hipCUB moves a tile of 64 lanes";
  }
  const result_rows rows{6, 128};
  run(move_in_32_threads, 1, 32, device_array<int>{indices(128)}.data(), rows.data());
  const auto stripes = tabulated(128, [](int i) { return i % 4 * 32 + i / 4; });
  for (int row = 0; row < 6; ++row) {
    EXPECT_EQ(rows[row], row == 2 || row > 3 ? indices(128) : stripes) << "row " << row;
  }
}

/// Of four warps of 32, the second and the last leave at once.
__global__ void sort_in_some_warps(const int* input, int* places) {
  using sort = WarpMergeSort<int, 2, 32, int>;
  __shared__ sort::TempStorage storage[4];
  const int warp = threadIdx.x / 32;
  if (warp % 2 == 1) {
    return;
  }
  int keys[2];
  vector_writer<2>::read(input, keys);
  int values[] = {2 * vector_writer<2>::rank(), 2 * vector_writer<2>::rank() + 1};
  sort(storage[warp]).StableSort(keys, values, by_tens{});
  places[2 * threadIdx.x] = values[0];
  places[2 * threadIdx.x + 1] = values[1];
}

TEST(WarpMergeSort, SortsWhileOtherWarpsHaveReturned) {
  const std::vector<int> keys = numbers(256, 200);
  const device_array<int> places{256};
  run(sort_in_some_warps, 1, 128, device_array<int>{keys}.data(), places.data());
  const auto order = sorted_order(keys, by_tens{}, {0, 64, 128, 192});
  EXPECT_TRUE(holds(places, tabulated(256, [&](int i) {
                      return i / 64 % 2 == 0 ? order[i] : untouched<int>();
                    })));
}

__global__ void sort_in_32_threads(int* keys) {
  using sort = WarpMergeSort<int, 2>;
  __shared__ sort::TempStorage storage;
  int mine[2];
  vector_writer<2>::read(keys, mine);
  sort(storage).StableSort(mine, by_tens{});
  vector_writer<2>{keys}(mine);
}

TEST(WarpMergeSort, RunsInHalfAWave) {
  if (!on_facade && wave_size() == 64) {
    GTEST_SKIP() << "hipCUB sorts in what the missing lanes left in LDS";
  }
  const auto keys = tabulated(64, [](int i) { return 700 - 7 * i; });
  const device_array<int> items{keys};
  run(sort_in_32_threads, 1, 32, items.data());
  EXPECT_TRUE(holds(items, gathered(keys, sorted_order(keys, by_tens{}))));
}

__global__ void use_lanes(int* results) {
  vector_writer<1> write{results};
  const int rank = threadIdx.x;
  write(LaneId());
  write(WarpId());
  write(__popcll(LaneMaskLt()));
  write(ShuffleUp<16>(rank, 3, 0, all_lanes));
  write(ShuffleDown<16>(rank, 3, 15, all_lanes));
  write(static_cast<int>(ShuffleIndex<16>(rank + 0.5, 2, all_lanes)));
  write(ShuffleDown<16>(rank, 3, 9, all_lanes));
  write(__popcll(WARP_BALLOT(rank % 2, all_lanes)));
  write(2 * WARP_ANY(LaneId() == 3, all_lanes) + WARP_ALL(LaneId() != 3, all_lanes));
  unsigned inserted = 0;
  BFI(inserted, 0xffff, BFE(static_cast<unsigned>(rank), 1, 4), 4, 4);
  write(inserted);
}

TEST(Lanes, AreNumberedShuffledAndPolled) {
  const int lanes = wave_size();
  EXPECT_EQ(static_cast<int>(HIPCUB_HOST_WARP_THREADS), lanes);
  const result_rows rows{10, 128};
  run(use_lanes, 1, 128, rows.data());
  const auto expect = [&](int row, const std::function<int(int)>& value) {
    EXPECT_EQ(rows[row], tabulated(128, value)) << "row " << row;
  };
  expect(0, [&](int i) { return i % lanes; });
  expect(1, [&](int i) { return i / lanes; });
  expect(2, [&](int i) { return i % lanes; });
  expect(3, [](int i) { return i % 16 < 3 ? i : i - 3; });
  expect(4, [](int i) { return i % 16 > 12 ? i : i + 3; });
  expect(5, [](int i) { return i / 16 * 16 + 2; });
  // hipCUB ignores the last lane that it is given.
  expect(6, [](int i) { return i % 16 > (on_facade ? 6 : 12) ? i : i + 3; });
  expect(7, [&](int) { return lanes / 2; });
  expect(8, [](int) { return 2; });
  expect(9, [](int i) { return 0xff0f | (i >> 1 & 15) << 4; });
}

}  // namespace
