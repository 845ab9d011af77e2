#include "waveprim/warp/sort.hpp"

#include "support/checks.hpp"
#include "support/merging.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/warp/warp_merge_sort.cuh>
#else
#include <iostream>  // The rocPRIM of ROCm 5.3 uses it without including it.
#include <rocprim/warp/warp_sort.hpp>
#endif

namespace {

using namespace support;

constexpr int threads = 128;

/// Warp w has `counts[w]` items. Every other lane that holds none stays away.
template <int Width, int Items, class Key, class Value, class... Arguments>
__global__ void sort_tiles(Key* keys, Value* values, const int* counts, Arguments... arguments) {
  const int thread = blockIdx.x * threads + threadIdx.x;
  const int count = counts[thread / (Width == wp::whole_wave ? wp::wave_size() : Width)];
  if (wp::lane_id<Width>() * Items >= count && thread % 2 == 0) {
    return;
  }
  wp::blocked<Key, Items> my_keys;
  wp::blocked<Value, Items> my_values;
  for (int i = 0; i < Items; ++i) {
    my_keys[i] = keys[thread * Items + i];
    my_values[i] = values[thread * Items + i];
  }
  wp::warp_sort_by_key<Width>(my_keys, my_values, arguments..., wp::valid(count));
  for (int i = 0; i < Items; ++i) {
    keys[thread * Items + i] = my_keys[i];
    values[thread * Items + i] = my_values[i];
  }
}

/// Every count from none to past the tile, with keys of every shape.
template <int Width, int Items, class Key, class Value, class Compare, class... Arguments>
void expect_sorts(Compare reference, Arguments... arguments) {
  const int width = Width == wp::whole_wave ? wave_size() : Width;
  const int tile = width * Items;
  const int blocks = ((tile + 2) * width + threads - 1) / threads;
  std::vector<int> counts;
  std::vector<index_range> ranges;
  for (int warp = 0; warp < blocks * threads / width; ++warp) {
    counts.push_back(warp % (tile + 2));
    const std::size_t begin = warp * tile;
    ranges.push_back({begin, begin + std::min(counts.back(), tile)});
  }
  const device_array<int> device_counts{counts};
  const auto values = random_items<Value>(blocks * threads * Items, 9);
  for (const key_shape shape : key_shapes) {
    SCOPED_TRACE(static_cast<int>(shape));
    auto keys = keys_of_shape<Key>(values.size(), shape);
    for (const index_range& range : ranges) {
      const std::size_t tile_end = range.begin + tile;
      std::fill(keys.begin() + range.end, keys.begin() + tile_end, untouched<Key>());
    }
    const device_array<Key> device_keys{keys};
    const device_array<Value> device_values{values};
    run(sort_tiles<Width, Items, Key, Value, Arguments...>, blocks, threads, device_keys.data(),
        device_values.data(), device_counts.data(), arguments...);
    const auto order = stable_order_within(keys, ranges, reference);
    EXPECT_TRUE(holds(device_keys, gathered(keys, order)));
    EXPECT_TRUE(holds(device_values, gathered(values, order)));
  }
}

TEST(WarpSort, TilesOfEveryLengthAreSortedStably) {
  expect_sorts<wp::whole_wave, 2, std::int16_t, int>(key_order{});
  expect_sorts<16, 4, float, int>(key_order{true}, wp::descending);
  expect_sorts<32, 1, double, std::uint8_t>(key_order{false, true}, wp::nans_greatest);
  expect_sorts<2, 6, std::uint8_t, int>(key_order{true, false, 2, 5}, wp::bits{2, 5},
                                        wp::descending);
  expect_sorts<1, 5, wp::half, std::int64_t>(key_order{true}, wp::greater{});
}

TEST(WarpSort, AComparatorSeesOnlyRealRecords) {
  expect_sorts<8, 3, record<3>, record<4>>(by_top_bits{0}, by_top_bits{0});
}

template <int Width, class... Arguments>
__global__ void sort_single_keys(std::uint32_t* keys, Arguments... arguments) {
  std::uint32_t key = keys[threadIdx.x];
  // Neighbouring logical warps go different ways.
  if (wp::warp_id<Width>() % 2 == 0) {
    wp::warp_sort<Width>(key, arguments...);
  } else {
    wp::warp_sort<Width>(key, arguments..., wp::descending);
  }
  keys[threadIdx.x] = key;
}

TEST(WarpSort, LogicalWarpsMayDiverge) {
  auto keys = make_keys<std::uint32_t>(threads);
  const device_array<std::uint32_t> device_keys{keys};
  run(sort_single_keys<8>, 1, threads, device_keys.data());
  for (int first = 0; first < threads; first += 8) {
    std::sort(&keys[first], &keys[first] + 8, key_order{first % 16 != 0});
  }
  EXPECT_TRUE(holds(device_keys, keys));
}

TEST(WarpSort, AnErraticComparatorLosesNoKey) {
  const auto keys = make_keys<std::uint32_t>(threads);
  const device_array<std::uint32_t> device_keys{keys};
  run(sort_single_keys<32, erratic>, 1, threads, device_keys.data(), erratic{});
  const auto result = device_keys.read();
  EXPECT_TRUE(std::is_permutation(result.begin(), result.end(), keys.begin()));
}

__device__ void sort_with_peer(int (&keys)[2]) {
#if WAVEPRIM_NVIDIA
  using peer = cub::WarpMergeSort<int, 2, 32>;
  __shared__ peer::TempStorage storage[threads / 32];
  peer{storage[threadIdx.x / 32]}.Sort(keys, cuda::std::less<>{});
#else
  rocprim::warp_sort<int, 32>{}.sort(keys);
#endif
}

__global__ void sort_beside_the_peer(const int* input, int* ours, int* theirs) {
  int our_keys[2] = {input[2 * threadIdx.x], input[2 * threadIdx.x + 1]};
  int their_keys[2] = {our_keys[0], our_keys[1]};
  wp::warp_sort<32>(our_keys);
  sort_with_peer(their_keys);
  for (int i = 0; i < 2; ++i) {
    ours[2 * threadIdx.x + i] = our_keys[i];
    theirs[2 * threadIdx.x + i] = their_keys[i];
  }
}

TEST(WarpSort, EqualsThePeer) {
  for (const key_shape shape : key_shapes) {
    const device_array<int> input{make_keys<int>(2 * threads, shape)};
    const device_array<int> ours{input.size()};
    const device_array<int> theirs{input.size()};
    run(sort_beside_the_peer, 1, threads, input.data(), ours.data(), theirs.data());
    EXPECT_TRUE(holds(ours, theirs.read()));
  }
}

}  // namespace
