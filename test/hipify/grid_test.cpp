// What a program builds its own grid-wide kernels from: look-back, shares, queues and the barrier.
#include <hipcub/agent/single_pass_scan_operators.hpp>
#include <hipcub/block/block_scan.hpp>
#include <hipcub/grid/grid_barrier.hpp>
#include <hipcub/grid/grid_even_share.hpp>
#include <hipcub/grid/grid_queue.hpp>
#include <hipcub/thread/thread_operators.hpp>

#include "hipify/calls.hpp"

namespace {

using namespace hipcub;
using namespace support;

/// The function x -> scale * x + shift. Composing these is not commutative.
struct affine {
  unsigned scale;
  unsigned shift;
  unsigned count;
};

struct compose {
  __host__ __device__ affine operator()(const affine& a, const affine& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift, a.count + b.count};
  }
};

__host__ __device__ affine affine_at(unsigned index) { return {2 * index + 3, index, 1}; }

using states = ScanTileState<affine>;

__global__ void clear_states(states tiles, int count) { tiles.InitializeStatus(count); }

template <int Threads>
__global__ void scan_in_one_pass(states tiles, GridQueue<int> queue, affine* out, affine* totals) {
  using scan = BlockScan<affine, Threads, BLOCK_SCAN_WARP_SCANS>;
  using callback = TilePrefixCallbackOp<affine, compose, states>;
  __shared__ typename scan::TempStorage scan_storage;
  __shared__ typename callback::TempStorage callback_storage;
  __shared__ int tile;
  if (threadIdx.x == 0) {
    tile = queue.Drain(1);
  }
  __syncthreads();

  const unsigned index = tile * Threads + threadIdx.x;
  affine total{};
  if (tile == 0) {
    scan(scan_storage).InclusiveScan(affine_at(index), out[index], compose{}, total);
    if (threadIdx.x == 0) {
      tiles.SetInclusive(0, total);
    }
  } else {
    callback prefix{tiles, callback_storage, compose{}, tile};
    scan(scan_storage).InclusiveScan(affine_at(index), out[index], compose{}, prefix);
    __syncthreads();
    total = prefix.GetInclusivePrefix();
  }
  if (threadIdx.x == Threads - 1) {
    totals[tile] = total;
  }
}

template <int Threads>
void expect_one_pass_scan(int tiles) {
  std::size_t bytes = 0;
  states tile_states;
  check_hip(tile_states.AllocationSize(tiles, bytes));
  const device_array<char> scratch{bytes};
  check_hip(tile_states.Init(tiles, scratch.data(), bytes));
  const device_array<char> counters{GridQueue<int>::AllocationSize()};
  GridQueue<int> queue{counters.data()};

  std::vector<affine> expected = tabulated(tiles * Threads, affine_at);
  std::partial_sum(expected.begin(), expected.end(), expected.begin(), compose{});
  for_each_schedule(4, [&] {
    const device_array<affine> out{expected.size()};
    const device_array<affine> totals{static_cast<std::size_t>(tiles)};
    check_hip(queue.ResetDrain());
    run(clear_states, (tiles + 255) / 256, 256, tile_states, tiles);
    run(scan_in_one_pass<Threads>, tiles, Threads, tile_states, queue, out.data(), totals.data());
    EXPECT_TRUE(holds(out, expected));
    EXPECT_TRUE(
        holds(totals, tabulated(tiles, [&](int i) { return expected[(i + 1) * Threads - 1]; })));
  });
}

TEST(LookBack, ScansInOnePassInOrder) {
  expect_one_pass_scan<128>(1);
  expect_one_pass_scan<128>(150);
  if (on_facade) {  // hipCUB's needs a whole wave.
    expect_one_pass_scan<20>(90);
  }
}

/// Every tile but the first publishes only its own value, so the look-back passes them all.
__global__ void look_far_back(states tiles, int last, affine* prefix) {
  using callback = TilePrefixCallbackOp<affine, compose, states>;
  __shared__ typename callback::TempStorage storage;
  for (int tile = threadIdx.x; tile < last; tile += blockDim.x) {
    if (tile == 0) {
      tiles.SetInclusive(0, affine_at(0));
    } else {
      tiles.SetPartial(tile, affine_at(tile));
    }
  }
  if (threadIdx.x < 32) {
    prefix[threadIdx.x] = callback{tiles, storage, compose{}, last}(affine_at(last));
  }
}

TEST(LookBack, PassesManyWindowsWithCubsWarp) {
  if (!on_facade && wave_size() == 64) {
    GTEST_SKIP() << "hipCUB's needs a whole wave";
  }
  constexpr int last = 200;
  std::size_t bytes = 0;
  states tile_states;
  check_hip(tile_states.AllocationSize(last + 1, bytes));
  const device_array<char> scratch{bytes};
  check_hip(tile_states.Init(last + 1, scratch.data(), bytes));
  const device_array<affine> prefix{32};
  run(clear_states, 1, 256, tile_states, last + 1);
  run(look_far_back, 1, 128, tile_states, last, prefix.data());
  const std::vector<affine> items = tabulated(last, affine_at);
  const affine expected = std::accumulate(items.begin() + 1, items.end(), items[0], compose{});
  std::vector<affine> lanes = prefix.read();
  lanes.resize(on_facade ? 32 : 1);  // hipCUB tells only the first lane.
  EXPECT_TRUE(same(lanes, std::vector<affine>(lanes.size(), expected)));
}

__global__ void scan_three_tiles(int* out) {
  using scan = BlockScan<int, 64>;
  __shared__ scan::TempStorage storage;
  BlockScanRunningPrefixOp<int, Sum> prefix{1000, Sum{}};
  for (int tile = 0; tile < 3; ++tile) {
    scan(storage).ExclusiveSum(1, out[64 * tile + threadIdx.x], prefix);
    __syncthreads();
  }
}

TEST(RunningPrefix, CarriesOverTiles) {
  const device_array<int> out{192};
  run(scan_three_tiles, 1, 64, out.data());
  EXPECT_TRUE(holds(out, tabulated(192, [](int i) { return 1000 + i; })));
}

template <GridMappingStrategy Strategy>
__global__ void mark_owners(GridEvenShare<int> share, int* owners) {
  share.BlockInit<10, Strategy>();
  for (int tile = share.block_offset; tile < share.block_end; tile += share.block_stride) {
    if (tile + static_cast<int>(threadIdx.x) < share.block_end) {
      owners[tile + threadIdx.x] = blockIdx.x;
    }
  }
}

TEST(GridEvenShare, GivesEachItemToOneBlock) {
  GridEvenShare<int> share;
  share.DispatchInit(95, 4, 10);
  ASSERT_EQ(share.grid_size, 4);
  const device_array<int> owners{95};
  run(mark_owners<GRID_MAPPING_RAKE>, 4, 10, share, owners.data());
  EXPECT_TRUE(holds(owners, tabulated(95, [](int i) { return i < 60 ? i / 30 : i / 20 - 1; })));
  run(mark_owners<GRID_MAPPING_STRIP_MINE>, 4, 10, share, owners.data());
  EXPECT_TRUE(holds(owners, tabulated(95, [](int i) { return i / 10 % 4; })));
  share.DispatchInit(11, 4, 10);
  EXPECT_EQ(share.grid_size, 2);
}

__global__ void fill_queue(GridQueue<unsigned> queue, int* slots) {
  slots[queue.Fill(2) / 2 - 5] = 1;
}

TEST(GridQueue, HandsOutEachPlaceOnce) {
  const device_array<char> counters{GridQueue<unsigned>::AllocationSize()};
  GridQueue<unsigned> queue{counters.data()};
  check_hip(queue.FillAndResetDrain(10));
  const device_array<int> slots{150};
  run(fill_queue, 3, 50, queue, slots.data());
  EXPECT_TRUE(holds(slots, std::vector<int>(150, 1)));
  unsigned size = 0;
  check_hip(queue.FillSize(size));
  check_hip(hipDeviceSynchronize());
  EXPECT_EQ(size, 310U);
}

HIPCUB_CLANG_SUPPRESS_DEPRECATED_PUSH

/// In each round, every block adds its neighbour's number to its own.
__global__ void pass_around(GridBarrier barrier, int* numbers) {
  for (int round = 0; round < 3; ++round) {
    const int next = numbers[(blockIdx.x + 1) % gridDim.x];
    barrier.Sync();
    if (threadIdx.x == 40) {
      numbers[blockIdx.x] += next;
    }
    barrier.Sync();
  }
}

TEST(GridBarrier, OrdersTheRounds) {
  GridBarrierLifetime barrier;
  check_hip(barrier.Setup(2));
  const device_array<int> numbers{std::vector<int>{1, 10}};
  run(pass_around, 2, 64, static_cast<GridBarrier&>(barrier), numbers.data());
  run(pass_around, 2, 64, static_cast<GridBarrier&>(barrier), numbers.data());
  EXPECT_TRUE(holds(numbers, {352, 352}));
}

HIPCUB_CLANG_SUPPRESS_DEPRECATED_POP

}  // namespace
