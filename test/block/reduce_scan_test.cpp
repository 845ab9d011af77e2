#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/block/scan.hpp"

namespace {

using namespace support;

enum tile_result {
  inclusive_plain,
  inclusive_seeded,
  exclusive_seeded,
  exclusive_chained,
  tile_results
};
enum thread_result {
  reduced,
  reduced_seeded,
  plain_total,
  seeded_total,
  chained_total,
  thread_results
};

__device__ unsigned thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

/// Keeps the fold of all tiles so far. Only thread 0 answers truly.
template <class T, class Operator>
struct carry {
  T total;
  Operator op;

  __device__ T operator()(const T& tile_total) {
    const T before = total;
    total = op(total, tile_total);
    return thread_rank() == 0 ? before : tile_total;
  }
};

// All collectives take turns on one piece of LDS, which only their closing barriers make safe.
template <class T, int Threads, int Items, class Operator, class... Options>
__global__ __launch_bounds__(Threads) void combine(const T* values, T initial, Operator op,
                                                   T* tiles, T* totals, Options... options) {
  using reduce = wp::block_reduce<T, Threads>;
  using scan = wp::block_scan<T, Threads>;
  static_assert(std::is_trivial_v<typename reduce::storage>);
  static_assert(std::is_trivial_v<typename scan::storage>);
  __shared__ union {
    typename reduce::storage reducing;
    typename scan::storage scanning;
  } shared;
  const reduce reducer{shared.reducing};
  const scan scanner{shared.scanning};
  const unsigned first = thread_rank() * Items;
  T* mine = totals + thread_rank() * thread_results;

  wp::blocked<T, Items> items;
  for (int i = 0; i < Items; ++i) {
    items[i] = values[first + i];
  }
  const auto in_place = [&](tile_result which, auto work) {
    wp::blocked<T, Items> tile = items;
    work(tile);
    for (int i = 0; i < Items; ++i) {
      tiles[which * Threads * Items + first + i] = tile[i];
    }
  };

  mine[reduced] = reducer.reduce(items, op, options...);
  in_place(inclusive_plain, [&](auto& tile) {
    scanner.inclusive(tile, tile, op, wp::total_to(mine + plain_total), options...);
  });
  in_place(exclusive_seeded, [&](auto& tile) {
    scanner.exclusive(items, tile, initial, op, options..., wp::total_to(mine + seeded_total));
  });
  mine[reduced_seeded] = reducer.reduce(items, initial, op, options...);
  in_place(inclusive_seeded,
           [&](auto& tile) { scanner.inclusive(tile, tile, initial, op, options...); });
  carry<T, Operator> so_far{initial, op};
  auto chain = [&](auto& total) {
    static_assert(std::is_same_v<decltype(total), const T&>, "a callback cannot change the total");
    return so_far(total);
  };
  for (int round = 0; round < 2; ++round) {
    in_place(exclusive_chained, [&](auto& tile) {
      scanner.exclusive(tile, tile, wp::running_prefix(chain), op,
                        wp::total_to(mine + chained_total), options...);
    });
  }
}

template <class T, int Threads, int Items, class Operator, class... Options>
void check_once(dim3 shape, int valid, Operator op, Options... options) {
  constexpr int size = Threads * Items;
  const T initial = item_from<T>(0x0bad'cafe'0123'4567);
  const auto values = then_untouched(random_items<T>(valid, valid), size);
  const device_array<T> input{values};
  const device_array<T> tiles{size * tile_results};
  const device_array<T> totals{Threads * thread_results};
  run(combine<T, Threads, Items, Operator, Options...>, 1, shape, input.data(), initial, op,
      tiles.data(), totals.data(), options...);

  const auto plain = inclusive<T>(values.begin(), valid, op);
  const auto seeded = prefixes(initial, values.begin(), valid, op);
  const auto chained = prefixes(seeded.back(), values.begin(), valid, op);
  std::vector<T> expected;
  for (const auto& part :
       {plain, slice(seeded, 1, valid), slice(seeded, 0, valid), slice(chained, 0, valid)}) {
    const auto padded = then_untouched(part, size);
    expected.insert(expected.end(), padded.begin(), padded.end());
  }
  EXPECT_TRUE(holds(tiles, expected)) << Threads << " threads, valid " << valid;

  expected.clear();
  for (int thread = 0; thread < Threads; ++thread) {
    expected.insert(expected.end(),
                    {plain.back(), seeded.back(), plain.back(), seeded.back(), chained.back()});
  }
  EXPECT_TRUE(holds(totals, expected)) << Threads << " threads, valid " << valid;
}

template <class T, int Threads, int Items, class Operator, class... Options>
void check(dim3 shape, Operator op, Options... options) {
  for_each_schedule(12,
                    [&] { check_once<T, Threads, Items>(shape, Threads * Items, op, options...); });
}

template <class T, int Threads, int Items, class Operator>
void check_partial(Operator op) {
  for (const std::size_t valid : sizes_around({Threads * Items, 32 * Items, 64 * Items})) {
    if (valid > 0 && valid <= Threads * Items) {
      check_once<T, Threads, Items>(Threads, valid, op, wp::valid(valid));
    }
  }
}

TEST(BlockCombine, WholeWaves) {
  check<int, 256, 4>(dim3(8, 8, 4), wp::plus{});
  check<float, 64, 1>(64, wp::maximum{});
  check<std::int64_t, 1024, 1>(dim3(32, 32), wp::plus{});
  check<digits, 192, 3>(192, join{0});
  check<double, 128, 2>(128, wp::plus{}, wp::reproducible);
}

TEST(BlockCombine, APartialLastWave) {
  check<int, 1, 3>(1, wp::plus{});
  check<std::uint8_t, 32, 2>(32, wp::minimum{});
  check<record<3>, 49, 2>(dim3(7, 7), join{0});
  check<digits, 1000, 1>(1000, join{0});
}

TEST(BlockCombine, ItemsPastValidAreNeitherSeenNorChanged) {
  check_partial<record<3>, 150, 3>(join{0});
  check_partial<int, 256, 1>(wp::plus{});
}

__global__ void single_values(const int* values, int valid, int* results) {
  using reduce = wp::block_reduce<int, 96>;
  using scan = wp::block_scan<int, 96>;
  __shared__ reduce::storage reducing;
  __shared__ scan::storage scanning;
  const int value = values[threadIdx.x];
  int* mine = results + threadIdx.x * 6;
  int array[2] = {value, 1};
  mine[0] = reduce{reducing}.reduce(value, 5, wp::plus{}, wp::valid(valid), wp::no_barrier);
  mine[1] = scan{scanning}.inclusive(value, wp::plus{}, wp::valid(valid));
  mine[2] = scan{scanning}.inclusive(value, 5, wp::plus{}, wp::valid(valid));
  mine[3] =
      scan{scanning}.exclusive(value, 5, wp::plus{}, wp::valid(valid), wp::total_to(mine + 4));
  scan{scanning}.exclusive(array, array, 0, wp::plus{});
  mine[5] = array[1];
}

TEST(BlockCombine, SingleValuesPlainArraysAndEmptyTiles) {
  const device_array<int> twos{std::vector<int>(96, 2)};
  for (const int given : {-3, 0, 70, 96, 5000}) {
    const device_array<int> output{96 * 6};
    run(single_values, 1, 96, twos.data(), given, output.data());
    const int valid = std::clamp(given, 0, 96);
    std::vector<int> expected;
    for (int t = 0; t < 96; ++t) {
      const auto or_kept = [&](int result) { return t < valid ? result : 2; };
      expected.insert(expected.end(), {5 + 2 * valid, or_kept(2 * t + 2), or_kept(2 * t + 7),
                                       or_kept(2 * t + 5), 5 + 2 * valid, 3 * t + 2});
    }
    EXPECT_TRUE(holds(output, expected)) << "valid " << given;
  }
}

__global__ void count_in_halves(float* results) {
  __shared__ wp::block_scan<wp::half, 32>::storage scanning;
  __shared__ wp::block_reduce<wp::half, 32>::storage reducing;
  // In 16 bits, adding 1 to 2048 changes nothing.
  const wp::half mine = __float2half(threadIdx.x == 0 ? 2048 : 1);
  wp::blocked<wp::half, 3> tile{};
  for (wp::half& item : tile) {
    item = __float2half(1);
  }
  tile[0] = mine;
  const wp::half total = wp::block_reduce<wp::half, 32>{reducing}.reduce(tile, 1, wp::plus{});
  wp::block_scan<wp::half, 32>{scanning}.inclusive(tile, tile, 1, wp::plus{});
  const wp::half pair = wp::warp_inclusive_scan<32>(mine, 1, wp::plus{});
  if (threadIdx.x == 1) {
    results[0] = __half2float(total);
    results[1] = __half2float(tile[tile.size() - 1]);
    results[2] = __half2float(pair);
  }
}

TEST(BlockCombine, HalvesAccumulateAsFloats) {
  const device_array<float> results{3};
  run(count_in_halves, 1, 32, results.data());
  EXPECT_TRUE(holds(results, {2144, 2054, 2050}));
}

__global__ void reduce_short_block(float* total) {
  using reduce = wp::block_reduce<float, 1024>;
  __shared__ reduce::storage storage;
  total[threadIdx.x] = reduce{storage}.reduce(1.0F, wp::plus{}, wp::valid(blockDim.x));
}

TEST(BlockCombine, ThreadsThatDoNotExistAreNotRead) {
  for (const unsigned threads : {1, 33, 100, 777}) {
    const device_array<float> totals{threads};
    run(reduce_short_block, 1, threads, totals.data());
    EXPECT_TRUE(holds(totals, std::vector<float>(threads, threads)));
  }
}

}  // namespace
