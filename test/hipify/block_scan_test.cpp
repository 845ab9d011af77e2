// Reductions and scans across a block. The first include shows that it brings the functors and
// traits with it.
#include <hipcub/block/block_reduce.hpp>

// hipCUB's does not.
#if !defined(WAVEPRIM_HIPCUB)
#include <hipcub/thread/thread_operators.hpp>
#endif

static_assert(hipcub::Traits<int>::CATEGORY == hipcub::SIGNED_INTEGER);
static_assert(hipcub::Max{}(2, 3) == 3);
static_assert(sizeof(hipcub::KeyValuePair<int, float>) == 8);

#include <hipcub/block/block_scan.hpp>

#include "hipify/calls.hpp"

namespace cub = hipcub;

namespace {

using namespace support;

constexpr int threads = 192;
constexpr int size = 2 * threads;

__global__ void reduce_every_way(const int* input, int* results) {
  // hipCUB's raking reads past its storage.
  constexpr auto algorithm =
      on_facade ? cub::BLOCK_REDUCE_RAKING : cub::BLOCK_REDUCE_WARP_REDUCTIONS;
  using reduce = cub::BlockReduce<int, 96, algorithm, 2>;
  __shared__ reduce::TempStorage storage;
  vector_writer<2> write{results};
  int items[2];
  write.read(input, items);
  write(reduce(storage).Sum(items[0]));
  write(reduce(storage).Sum(items[0], 70));
  write(reduce(storage).Sum(items));
  write(reduce().Reduce(items[1], cub::Max{}));
  write(reduce(storage).Reduce(items[1], latest{}, 70));
  write(reduce(storage).Reduce(items, latest{}));
}

TEST(BlockReduce, GivesThreadZeroTheResult) {
  const std::vector<int> items = numbers(size, 1000);
  const result_rows rows{6, size};
  run(reduce_every_way, 1, dim3(96, 2), device_array<int>{items}.data(), rows.data());
  const auto folded = [&](int first, int step, int count, auto op) {
    const auto taken = tabulated(count, [&](int i) { return items[first + i * step]; });
    return std::accumulate(taken.begin(), taken.end(), 0, op);
  };
  EXPECT_EQ(rows[0][0], folded(0, 2, threads, std::plus<>{}));
  EXPECT_EQ(rows[1][0], folded(0, 2, 70, std::plus<>{}));
  EXPECT_EQ(rows[2][0], folded(0, 1, size, std::plus<>{}));
  EXPECT_EQ(rows[3][0], folded(1, 2, threads, cub::Max{}));
  EXPECT_EQ(rows[4][0], folded(1, 2, 70, latest{}));
  EXPECT_EQ(rows[5][0], folded(0, 1, size, latest{}));
}

__global__ void reduce_in_a_smaller_block(float* total) {
  using reduce = cub::BlockReduce<float, 1024>;
  __shared__ reduce::TempStorage storage;
  const float sum = reduce(storage).Reduce(threadIdx.x + 1.0F, cub::Sum{}, blockDim.x);
  if (threadIdx.x == 0) {
    *total = sum;
  }
}

TEST(BlockReduce, RunsInABlockOfFewerThreads) {
  const device_array<float> total{1};
  for (const int count : {1, 7, 32, 33, 64, 100, 1000, 1024}) {
    run(reduce_in_a_smaller_block, 1, count, total.data());
    EXPECT_EQ(total.front(), count * (count + 1.0F) / 2) << count;
  }
}

/// Takes nothing but the 16-bit type itself.
struct add_halves {
  template <class T>
  __device__ T operator()(const T& a, const T& b) const {
    static_assert(std::is_same_v<T, __half>);
    return __float2half(__half2float(a) + __half2float(b));
  }
};

__global__ void count_in_halves(int* results) {
  vector_writer<1> write{results};
  __half prefix;
  cub::BlockScan<__half, 64>().InclusiveScan(__float2half(1), prefix, add_halves{});
  write(static_cast<int>(__half2float(prefix)));
}

TEST(BlockScan, ShowsAnOperatorTheItemsOwnType) {
  const result_rows rows{1, 64};
  run(count_in_halves, 1, 64, rows.data());
  EXPECT_EQ(rows[0], tabulated(64, [](int i) { return i + 1; }));
}

__global__ void scan_truths(int* results) {
  vector_writer<1> write{results};
  bool seen = false;
  bool any = false;
  cub::BlockScan<bool, 64>().InclusiveScan(
      threadIdx.x == 9, seen, [](bool a, bool b) { return a || b; }, any);
  write(2 * any + seen);
}

TEST(BlockScan, TakesALambdaOnTruths) {
  const result_rows rows{1, 64};
  run(scan_truths, 1, 64, rows.data());
  EXPECT_EQ(rows[0], tabulated(64, [](int i) { return i < 9 ? 2 : 3; }));
}

struct from_thousand {
  __device__ int operator()(int /*aggregate*/) const { return threadIdx.x == 0 ? 1000 : -1; }
};

/// With one item for each thread, `Tile` is a plain `int`.
template <int Items, class Tile>
__global__ void scan_every_way(const int* input, int* results) {
  using scan = cub::BlockScan<int, threads>;
  __shared__ typename scan::TempStorage storage;
  vector_writer<Items> write{results};
  int arrays[2][Items];
  write.read(input, arrays[0]);
  Tile& in = reinterpret_cast<Tile&>(arrays[0]);
  Tile& out = reinterpret_cast<Tile&>(arrays[1]);
  int totals[4];
  from_thousand callback;
  scan(storage).InclusiveSum(in, out), write(out);
  scan(storage).InclusiveSum(in, out, totals[0]), write(out);
  scan(storage).InclusiveSum(in, out, callback), write(out);
  scan(storage).ExclusiveSum(in, out), write(out);
  scan(storage).ExclusiveSum(in, out, totals[1]), write(out);
  scan(storage).ExclusiveSum(in, out, callback), write(out);
  scan(storage).InclusiveScan(in, out, latest{}), write(out);
  scan(storage).InclusiveScan(in, out, cub::Sum{}, totals[2]), write(out);
  scan(storage).InclusiveScan(in, out, latest{}, callback), write(out);
  scan(storage).ExclusiveScan(in, out, 1000, latest{}), write(out);
  scan(storage).ExclusiveScan(in, out, 1000, cub::Sum{}, totals[3]), write(out);
  scan(storage).ExclusiveScan(in, out, latest{}, callback), write(out);
  for (const int total : totals) {
    write(total);
  }
  if constexpr (on_facade || Items > 1) {  // hipCUB has these only for arrays.
    scan(storage).InclusiveScan(in, out, 1000, latest{}), write(out);
    scan(storage).InclusiveScan(in, out, 1000, cub::Sum{}, totals[0]), write(out);
    write(totals[0]);
  }
}

template <int Items, class Tile>
void expect_scans() {
  constexpr int count = threads * Items;
  std::vector<int> items = numbers(count, 3);
  items[0] = 0;
  const result_rows rows{19, count};
  run(scan_every_way<Items, Tile>, 1, threads, device_array<int>{items}.data(), rows.data());
  const auto scanned = [&](bool inclusive, int total, auto op) {
    return tabulated(count, [&](int i) {
      const int before = std::exchange(total, op(total, items[i]));
      return inclusive ? total : before;
    });
  };
  const std::plus<> add;
  const std::vector<int> totals(count, std::accumulate(items.begin(), items.end(), 0));
  const std::vector<int> expected[] = {scanned(true, 0, add),
                                       scanned(true, 0, add),
                                       scanned(true, 1000, add),
                                       scanned(false, 0, add),
                                       scanned(false, 0, add),
                                       scanned(false, 1000, add),
                                       scanned(true, 0, latest{}),
                                       scanned(true, 0, add),
                                       scanned(true, 1000, latest{}),
                                       scanned(false, 1000, latest{}),
                                       scanned(false, 1000, add),
                                       scanned(false, 1000, latest{}),
                                       totals,
                                       totals,
                                       totals,
                                       totals,
                                       scanned(true, 1000, latest{}),
                                       scanned(true, 1000, add),
                                       totals};
  for (int row = 0; row < (on_facade || Items > 1 ? 19 : 16); ++row) {
    EXPECT_TRUE(same(rows[row], expected[row])) << "row " << row;
  }
}

TEST(BlockScan, ScansOneItemForEachThread) { expect_scans<1, int>(); }
TEST(BlockScan, ScansArrays) { expect_scans<2, int[2]>(); }

/// Composes the maps x -> a * x + b, of which a float4 holds two.
struct compose {
  __host__ __device__ float2 operator()(const float2& first, const float2& then) const {
    return make_float2(then.x * first.x, then.x * first.y + then.y);
  }
  __host__ __device__ float4 operator()(const float4& first, const float4& then) const {
    return make_float4(then.x * first.x, then.x * first.y + then.y, then.z * first.z,
                       then.z * first.w + then.w);
  }
};

template <class T>
struct carry {
  T so_far;

  __device__ T operator()(T aggregate) {
    const T before = so_far;
    so_far = compose{}(so_far, aggregate);
    return before;
  }
};

template <class T>
using map_scan = cub::BlockScan<T, 128, cub::BLOCK_SCAN_WARP_SCANS>;

/// Only thread 0 starts from the true prefix. The storage follows one `T` in dynamic LDS.
template <class T>
__global__ void scan_maps(T* maps, T start) {
  extern __shared__ float4 dynamic[];
  auto& storage =
      *reinterpret_cast<typename map_scan<T>::TempStorage*>(reinterpret_cast<T*>(dynamic) + 1);
  carry<T> prefix{threadIdx.x == 0 ? start : maps[0]};
  __syncthreads();
  for (T* mine = maps + 2 * threadIdx.x; mine < maps + 3 * 256; mine += 256) {
    T items[] = {mine[0], mine[1]};
    map_scan<T>(storage).InclusiveScan(items, items, compose{}, prefix);
    mine[0] = items[0];
    mine[1] = items[1];
    __syncthreads();
  }
}

template <class T, class Make>
void expect_composed(Make make) {
  const std::vector<int> bits = numbers(3 * 256, 8);
  const auto maps =
      tabulated(bits.size(), [&](int i) { return make(bits[i] < 4 ? 1.0F : -1.0F, bits[i] % 4); });
  T total = make(1.0F, 5);
  const device_array<T> items{maps};
  constexpr std::size_t bytes = sizeof(T) + sizeof(typename map_scan<T>::TempStorage);
  scan_maps<<<1, 128, bytes>>>(items.data(), total);
  const std::vector<T> results = items.read();
  for (std::size_t i = 0; i < maps.size(); ++i) {
    total = compose{}(total, maps[i]);
    ASSERT_TRUE(results[i].x == total.x && results[i].y == total.y) << i;
  }
}

TEST(BlockScan, CarriesVectorsInPlaceThroughDynamicLds) {
  expect_composed<float2>([](float a, int b) { return make_float2(a, b); });
  expect_composed<float4>([](float a, int b) { return make_float4(a, b, -a, b); });
}

}  // namespace
