#include "support/checks.hpp"
#include "support/keys.hpp"
#include "support/reference.hpp"
#include "waveprim/block/load.hpp"
#include "waveprim/block/radix_rank.hpp"
#include "waveprim/block/radix_sort.hpp"
#include "waveprim/block/store.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/block/block_radix_sort.cuh>
#else
// Some releases of rocPRIM use these two without including them.
#include <cstring>
#include <iostream>
#include <rocprim/rocprim.hpp>
#endif

namespace {

using namespace support;

template <int Threads, class T, class Tile>
__device__ void load_tile(const T* source, Tile& tile) {
  using load = wp::block_load<T, Threads, Tile::size()>;
  __shared__ typename load::storage storage;
  load{storage}.load(source, tile);
}

template <int Threads, class T, class Tile>
__device__ void store_tile(const Tile& tile, T* target) {
  using store = wp::block_store<T, Threads, Tile::size()>;
  __shared__ typename store::storage storage;
  store{storage}.store(tile, target);
}

/// Sorts pairs, and at once reuses the storage to sort a copy of the keys alone.
template <template <class, int> class Tile, int Threads, int Items, class Key, class Value,
          class... Options>
__global__ void sort_kernel(Key* keys, Value* values, Key* keys_alone, Options... options) {
  using sort = wp::block_radix_sort<Key, Threads, Items, Value>;
  __shared__ typename sort::storage storage;
  Tile<Key, Items> my_keys;
  Tile<Value, Items> my_values;
  load_tile<Threads>(keys, my_keys);
  load_tile<Threads>(values, my_values);
  Tile<Key, Items> copy = my_keys;
  sort{storage}.sort_by_key(my_keys, my_values, options...);
  sort{storage}.sort(copy, options...);
  store_tile<Threads>(my_keys, keys);
  store_tile<Threads>(my_values, values);
  store_tile<Threads>(copy, keys_alone);
}

/// The order of a whole tile whose first `count` keys are sorted.
template <class Key, class Compare>
std::vector<std::uint32_t> order_of_first(const std::vector<Key>& keys, std::size_t count,
                                          Compare compare) {
  auto order = stable_order(slice(keys, 0, count), compare);
  while (order.size() < keys.size()) {
    order.push_back(order.size());
  }
  return order;
}

template <template <class, int> class Tile, int Threads, int Items, class Value, class Key,
          class Compare, class... Options>
void expect_sorted(const std::vector<Key>& keys, std::size_t count, Compare compare,
                   Options... options) {
  const auto values = random_items<Value>(keys.size());
  const auto order = order_of_first(keys, count, compare);
  const device_array<Key> key_array{keys};
  const device_array<Value> value_array{values};
  const device_array<Key> alone{keys.size()};
  const dim3 shape = Threads % 4 == 0 ? dim3(Threads / 4, 2, 2) : dim3(Threads);
  run(sort_kernel<Tile, Threads, Items, Key, Value, Options...>, 1, shape, key_array.data(),
      value_array.data(), alone.data(), options...);
  EXPECT_TRUE(holds(key_array, gathered(keys, order))) << count << " of " << keys.size();
  EXPECT_TRUE(holds(value_array, gathered(values, order))) << count << " of " << keys.size();
  EXPECT_TRUE(holds(alone, gathered(keys, order))) << count << " of " << keys.size();
}

template <template <class, int> class Tile, int Threads, int Items, class Key, class Value,
          class... Options>
void expect_random_cases_sorted(key_order order, Options... options) {
  constexpr std::size_t size = std::size_t{Threads} * Items;
  constexpr int key_bits = 8 * sizeof(Key);
  random_bits random{size};
  for_each_schedule(10, [&, round = 0]() mutable {
    const std::size_t count = round < 5 ? size : random.below(size + 1);
    order.begin_bit = round % 2 == 0 ? 0 : static_cast<int>(random.below(key_bits + 1));
    order.end_bit = key_bits - (round % 2) * random.below(key_bits - order.begin_bit + 1);
    expect_sorted<Tile, Threads, Items, Value>(
        make_keys<Key>(size, key_shapes[round++ % 5]), count, order, wp::valid(count),
        wp::bits{order.begin_bit, order.end_bit}, options...);
  });
}

TEST(BlockRadixSort, RandomShapesCountsAndBitRanges) {
  expect_random_cases_sorted<wp::blocked, 256, 4, float, int>({});
  expect_random_cases_sorted<wp::striped, 100, 3, std::int64_t, std::uint8_t>({true},
                                                                              wp::descending);
  expect_random_cases_sorted<wp::warp_striped, 70, 2, wp::half, record<3>>({false, true},
                                                                           wp::nans_greatest);
  expect_random_cases_sorted<wp::blocked, 1024, 1, std::int8_t, std::int16_t>({});
  expect_random_cases_sorted<wp::blocked, 7, 2, __int128_t, int>({true}, wp::descending);
}

TEST(BlockRadixSort, NoPaddingOutranksANan) {
  const auto nan = key_with_bits<float>(0x7fff'ffff);
  expect_sorted<wp::blocked, 1, 4, int>(std::vector<float>{nan, 1, 2, -5}, 3, key_order{},
                                        wp::valid(3));
}

struct by_value_then_scale {
  __device__ wp::tuple<bool, std::uint32_t> operator()(const record<3>& item) const {
    return {item.number.value % 2 != 0, item.number.scale};
  }
};

TEST(BlockRadixSort, Records) {
  const auto parts = [](const record<3>& item) {
    return std::pair{item.number.value % 2, item.number.scale};
  };
  expect_sorted<wp::blocked, 64, 2, int>(
      random_items<record<3>>(128), 128,
      [&](const auto& a, const auto& b) { return parts(a) < parts(b); },
      wp::decomposer(by_value_then_scale{}));
}

template <template <class, int> class Tile, int Threads, int Items, int Bits, class Key,
          class... Options>
__global__ void rank_kernel(const Key* keys, int* ranks, int* starts, int first_bit,
                            Options... options) {
  using rank = wp::block_radix_rank<Key, Threads, Items, Bits>;
  __shared__ typename rank::storage storage;
  Tile<Key, Items> my_keys;
  Tile<int, Items> my_ranks;
  load_tile<Threads>(keys, my_keys);
  load_tile<Threads>(ranks, my_ranks);
  rank{storage}.rank(my_keys, my_ranks, 0, options...);
  rank{storage}.rank(my_keys, my_ranks, first_bit, wp::digit_starts_to(starts), options...);
  store_tile<Threads>(my_ranks, ranks);
}

template <template <class, int> class Tile, int Threads, int Items, int Bits, class... Options>
void expect_ranked(bool descending, Options... options) {
  constexpr std::size_t size = std::size_t{Threads} * Items;
  random_bits random{size};
  for_each_schedule(10, [&, round = 0]() mutable {
    const std::size_t count = round < 5 ? size : random.below(size + 1);
    const int first_bit = static_cast<int>(random.below(34));
    const auto keys = make_keys<unsigned>(size, key_shapes[round++ % 5]);
    const auto digit = [&](std::uint64_t key) { return (key >> first_bit) % (1 << Bits); };
    const auto before = [&](std::uint64_t a, std::uint64_t b) {
      return descending ? a > b : a < b;
    };
    const auto order = stable_order(
        slice(keys, 0, count), [&](unsigned a, unsigned b) { return before(digit(a), digit(b)); });
    auto ranks = then_untouched<int>({}, size);
    std::vector<int> starts(1 << Bits);
    for (std::size_t place = 0; place < count; ++place) {
      ranks[order[place]] = static_cast<int>(place);
      for (std::size_t other = 0; other < starts.size(); ++other) {
        starts[other] += before(digit(keys[place]), other) ? 1 : 0;
      }
    }

    const device_array<unsigned> key_array{keys};
    const device_array<int> rank_array{size};
    const device_array<int> start_array{starts.size()};
    run(rank_kernel<Tile, Threads, Items, Bits, unsigned, decltype(wp::valid(0)), Options...>, 1,
        Threads, key_array.data(), rank_array.data(), start_array.data(), first_bit,
        wp::valid(count), options...);
    EXPECT_TRUE(holds(rank_array, ranks));
    EXPECT_TRUE(holds(start_array, starts));
  });
}

TEST(BlockRadixRank, RanksAndDigitStarts) {
  expect_ranked<wp::warp_striped, 384, 3, 8>(false);
  expect_ranked<wp::blocked, 100, 4, 8>(true, wp::descending);
  expect_ranked<wp::striped, 128, 2, 4>(true, wp::descending);
  expect_ranked<wp::blocked, 33, 1, 1>(false);
}

__device__ void sort_with_peer(float (&keys)[2], int (&values)[2], bool descending) {
#if WAVEPRIM_NVIDIA
  using peer = cub::BlockRadixSort<float, 128, 2, int>;
  __shared__ peer::TempStorage storage;
  descending ? peer{storage}.SortDescending(keys, values) : peer{storage}.Sort(keys, values);
#else
  using peer = rocprim::block_radix_sort<float, 128, 2, int>;
  __shared__ peer::storage_type storage;
  descending ? peer{}.sort_desc(keys, values, storage) : peer{}.sort(keys, values, storage);
#endif
}

template <bool Ours>
__global__ void beside_the_peer(float* keys, int* values, bool descending) {
  float(&my_keys)[2] = reinterpret_cast<float(*)[2]>(keys)[threadIdx.x];
  int(&my_values)[2] = reinterpret_cast<int(*)[2]>(values)[threadIdx.x];
  if constexpr (Ours) {
    using ours = wp::block_radix_sort<float, 128, 2, int>;
    __shared__ ours::storage storage;
    descending ? ours{storage}.sort_by_key(my_keys, my_values, wp::descending)
               : ours{storage}.sort_by_key(my_keys, my_values);
  } else {
    sort_with_peer(my_keys, my_values, descending);
  }
}

TEST(BlockRadixSort, EqualsThePeer) {
  for (const bool descending : {false, true}) {
    const device_array<float> keys[] = {device_array{make_keys<float>(256)},
                                        device_array{make_keys<float>(256)}};
    const device_array<int> values[] = {device_array{random_items<int>(256)},
                                        device_array{random_items<int>(256)}};
    run(beside_the_peer<true>, 1, 128, keys[0].data(), values[0].data(), descending);
    run(beside_the_peer<false>, 1, 128, keys[1].data(), values[1].data(), descending);
    EXPECT_TRUE(holds(keys[0], keys[1].read()));
    EXPECT_TRUE(holds(values[0], values[1].read()));
  }
}

}  // namespace
