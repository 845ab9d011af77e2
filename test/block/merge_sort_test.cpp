#include "waveprim/block/merge_sort.hpp"

#include "support/checks.hpp"
#include "support/merging.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/block/block_merge_sort.cuh>
#else
#include <iostream>  // The rocPRIM of ROCm 5.3 uses it without including it.
#include <rocprim/block/block_sort.hpp>
#endif

namespace {

using namespace support;

/// Block b has `counts[b]` items. It sorts the pairs, and then at once the same keys alone.
template <int Threads, int Items, class Key, class Value, class... Arguments>
__global__ __launch_bounds__(Threads) void sort_tiles(Key* keys, Value* values, Key* keys_alone,
                                                      const int* counts, Arguments... arguments) {
  using sorter = wp::block_merge_sort<Key, Threads, Items, Value>;
  __shared__ typename sorter::storage storage;
  const int first = (blockIdx.x * Threads + threadIdx.y * blockDim.x + threadIdx.x) * Items;
  wp::blocked<Key, Items> my_keys;
  wp::blocked<Key, Items> my_keys_alone;
  wp::blocked<Value, Items> my_values;
  for (int i = 0; i < Items; ++i) {
    my_keys[i] = my_keys_alone[i] = keys[first + i];
    my_values[i] = values[first + i];
  }
  const auto count = wp::valid(counts[blockIdx.x]);
  sorter{storage}.sort_by_key(my_keys, my_values, arguments..., count);
  sorter{storage}.sort(my_keys_alone, arguments..., wp::no_barrier, count);
  for (int i = 0; i < Items; ++i) {
    keys[first + i] = my_keys[i];
    values[first + i] = my_values[i];
    keys_alone[first + i] = my_keys_alone[i];
  }
}

template <int Threads, int Items, class Key, class Value, class Compare, class... Arguments>
void expect_sorts(Compare reference, Arguments... arguments) {
  constexpr std::size_t tile = Threads * Items;
  std::vector<int> counts;
  std::vector<index_range> ranges;
  for (const std::size_t count : sizes_around({tile})) {
    if (count <= tile + 1) {
      const std::size_t begin = counts.size() * tile;
      counts.push_back(static_cast<int>(count));
      ranges.push_back({begin, begin + std::min(count, tile)});
    }
  }
  const device_array<int> device_counts{counts};
  const auto values = random_items<Value>(counts.size() * tile, 9);
  const dim3 threads = Threads % 4 == 0 ? dim3(Threads / 4, 4) : dim3(Threads);
  for (const key_shape shape : key_shapes) {
    SCOPED_TRACE(static_cast<int>(shape));
    auto keys = keys_of_shape<Key>(values.size(), shape);
    for (const index_range& range : ranges) {
      const std::size_t tile_end = range.begin + tile;
      std::fill(keys.begin() + range.end, keys.begin() + tile_end, untouched<Key>());
    }
    const device_array<Key> device_keys{keys};
    const device_array<Value> device_values{values};
    const device_array<Key> keys_alone{keys.size()};
    run(sort_tiles<Threads, Items, Key, Value, Arguments...>, counts.size(), threads,
        device_keys.data(), device_values.data(), keys_alone.data(), device_counts.data(),
        arguments...);
    const auto order = stable_order_within(keys, ranges, reference);
    EXPECT_TRUE(holds(device_keys, gathered(keys, order)));
    EXPECT_TRUE(holds(device_values, gathered(values, order)));
    EXPECT_TRUE(holds(keys_alone, gathered(keys, order)));
  }
}

TEST(BlockMergeSort, BlocksOfAnySizeSortTilesOfAnyLengthStably) {
  expect_sorts<1, 5, std::int64_t, int>(key_order{});
  expect_sorts<7, 1, wp::bfloat16, int>(key_order{true, true}, wp::descending, wp::nans_greatest);
  expect_sorts<100, 4, float, std::uint8_t>(key_order{true}, wp::descending);
  expect_sorts<1024, 3, std::uint16_t, int>(key_order{false, false, 3, 11}, wp::bits{3, 11});
}

TEST(BlockMergeSort, AComparatorSeesOnlyRealRecords) {
  expect_sorts<48, 3, record<3>, record<4>>(by_top_bits{0}, by_top_bits{0});
  expect_sorts<33, 2, record<9>, int>(by_top_bits{0}, by_top_bits{0});
}

TEST(BlockMergeSort, NoPaddingOutranksTheGreatestNan) {
  const float nan = key_with_bits<float>(0x7fff'ffff);
  const device_array<float> keys{std::vector<float>{nan, 1, 2, -1}};
  const device_array<float> keys_alone{keys.size()};
  const device_array<int> values{keys.size()};
  const device_array<int> count{std::vector{3}};
  run(sort_tiles<1, 4, float, int>, 1, 1, keys.data(), values.data(), keys_alone.data(),
      count.data());
  EXPECT_TRUE(holds(keys, {1, 2, nan, -1}));
  EXPECT_TRUE(holds(keys_alone, {1, 2, nan, -1}));
}

constexpr int peer_threads = 256;

__device__ int sort_with_peer(int key) {
#if WAVEPRIM_NVIDIA
  using peer = cub::BlockMergeSort<int, peer_threads, 1>;
  __shared__ peer::TempStorage storage;
  int keys[] = {key};
  peer{storage}.Sort(keys, cuda::std::less<>{});
  return keys[0];
#else
  using peer = rocprim::block_sort<int, peer_threads>;
  __shared__ peer::storage_type storage;
  peer{}.sort(key, storage);
  return key;
#endif
}

__global__ void sort_beside_the_peer(const int* input, int* ours, int* theirs) {
  using our_sort = wp::block_merge_sort<int, peer_threads, 1>;
  __shared__ our_sort::storage our_storage;
  int our_key = input[threadIdx.x];
  our_sort{our_storage}.sort(our_key);
  ours[threadIdx.x] = our_key;
  theirs[threadIdx.x] = sort_with_peer(input[threadIdx.x]);
}

TEST(BlockMergeSort, EqualsThePeer) {
  for (const key_shape shape : key_shapes) {
    const device_array<int> input{make_keys<int>(peer_threads, shape)};
    const device_array<int> ours{input.size()};
    const device_array<int> theirs{input.size()};
    run(sort_beside_the_peer, 1, peer_threads, input.data(), ours.data(), theirs.data());
    EXPECT_TRUE(holds(ours, theirs.read()));
  }
}

}  // namespace
