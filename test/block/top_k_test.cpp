// The best items of a tile.
#include "waveprim/block/top_k.hpp"

#include "support/checks.hpp"
#include "support/keys.hpp"

namespace {

using namespace support;

template <class Key, int Threads, int Items, class Value, class... Options>
__global__ void select_best(Key* all_keys, Value* all_values, std::int64_t k, int* counts,
                            Options... options) {
  constexpr bool is_by_key = !std::is_void_v<Value>;
  using selector = wp::block_top_k<Key, Threads, Items, Value>;
  __shared__ typename selector::storage storage;
  const auto copy = [](auto& tile, auto* memory, bool is_loading) {
    for (int i = 0; i < Items; ++i) {
      if (is_loading) {
        tile[i] = memory[threadIdx.x * Items + i];
      } else {
        memory[threadIdx.x * Items + i] = tile[i];
      }
    }
  };
  wp::blocked<Key, Items> keys;
  copy(keys, all_keys, true);
  if constexpr (is_by_key) {
    wp::blocked<Value, Items> values;
    copy(values, all_values, true);
    counts[threadIdx.x] = selector{storage}.select_by_key(keys, values, k, options...);
    copy(values, all_values, false);
  } else {
    counts[threadIdx.x] = selector{storage}.select(keys, k, options...);
  }
  copy(keys, all_keys, false);
}

/// The first `count` items are the winners, and those past `valid` are as they were.
template <class T>
testing::AssertionResult has_winners(const device_array<T>& output, const std::vector<T>& input,
                                     const std::vector<std::uint32_t>& winners, std::size_t valid) {
  std::vector<T> expected = output.read();
  const std::vector<T> best = gathered(input, winners);
  std::copy(best.begin(), best.end(), expected.begin());
  std::copy(input.begin() + valid, input.end(), expected.begin() + valid);
  return holds(output, expected);
}

template <int Threads, int Items, class Value, class Key, class Before, class... Options>
void check(const std::vector<Key>& keys, std::size_t valid, std::int64_t k, Before before,
           Options... options) {
  SCOPED_TRACE(std::to_string(k) + " of " + std::to_string(valid));
  auto winners = stable_order(std::vector<Key>(keys.begin(), keys.begin() + valid), before);
  winners.resize(std::clamp<std::int64_t>(k, 0, valid));
  if (wp::detail::has_option<wp::detail::unsorted_option, Options...>) {
    std::sort(winners.begin(), winners.end());
  }
  using stored = std::conditional_t<std::is_void_v<Value>, int, Value>;
  const auto values = random_items<stored>(keys.size());
  const device_array<Key> key_array{keys};
  const device_array<stored> value_array{values};
  const device_array<int> counts{Threads};
  run(select_best<Key, Threads, Items, Value, Options...>, 1, Threads, key_array.data(),
      value_array.data(), k, counts.data(), options...);
  EXPECT_TRUE(holds(counts, std::vector<int>(Threads, winners.size())));
  EXPECT_TRUE(has_winners(key_array, keys, winners, valid));
  if (!std::is_void_v<Value>) {
    EXPECT_TRUE(has_winners(value_array, values, winners, valid));
  }
}

/// Calls `work(keys, valid, k)` with keys of every shape, and k on both sides of each threshold.
template <class Key, class Work>
void for_each_input(std::int64_t size, Work work) {
  random_bits random{static_cast<std::uint64_t>(size)};
  for_each_schedule(2, [&] {
    for (const key_shape shape : key_shapes) {
      const auto drawn = static_cast<std::int64_t>(random.below(size));
      for (const std::int64_t k : {std::int64_t{-1}, std::int64_t{1}, std::int64_t{256},
                                   std::int64_t{257}, drawn, drawn / 8, size, size << 32}) {
        const std::size_t valid = random.below(3) == 0 ? size : random.below(size + 1);
        work(make_keys<Key>(size, shape, random.next()), valid, k);
      }
    }
  });
}

constexpr key_order greatest_first{true, true};
constexpr key_order least_first{false, true};

TEST(BlockTopK, BestFirstWithValues) {
  for_each_input<float>(1024, [](const auto& keys, std::size_t valid, std::int64_t k) {
    check<256, 4, int>(keys, valid, k, greatest_first, wp::valid(valid));
  });
  for_each_input<std::int64_t>(300, [](const auto& keys, std::size_t, std::int64_t k) {
    check<100, 3, void>(keys, 300, k, least_first, wp::smallest);
  });
}

TEST(BlockTopK, InTileOrder) {
  for_each_input<wp::half>(2048, [](const auto& keys, std::size_t valid, std::int64_t k) {
    check<128, 16, std::uint8_t>(keys, valid, k, key_order{true}, wp::unsorted, wp::nans_by_bits,
                                 wp::valid(valid));
  });
}

TEST(BlockTopK, BitRangesInTinyBlocks) {
  random_bits random{1};
  for_each_input<__int128_t>(15, [&](const auto& keys, std::size_t valid, std::int64_t k) {
    const auto begin = static_cast<int>(random.below(129));
    const auto end = static_cast<int>(begin + random.below(129 - begin));
    check<3, 5, int>(keys, valid, k, key_order{true, true, begin, end}, wp::largest,
                     wp::bits{begin, end}, wp::valid(valid));
  });
}

struct low_byte {
  __host__ __device__ std::uint8_t operator()(const record<3>& item) const {
    if (!item.is_real()) {
      join::trap();
    }
    return static_cast<std::uint8_t>(item.number.value);
  }
};

TEST(BlockTopK, RecordsAndNothingPastTheValidOnes) {
  for_each_input<int>(320, [](const auto&, std::size_t valid, std::int64_t k) {
    check<64, 5, record<4>>(
        then_untouched(random_items<record<3>>(valid), 320), valid, k,
        [](const record<3>& a, const record<3>& b) { return low_byte{}(a) > low_byte{}(b); },
        wp::decomposer(low_byte{}), wp::valid(valid));
  });
}

}  // namespace
