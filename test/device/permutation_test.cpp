// Whatever a comparator answers, sorts and merges lose no item and repeat none.
#include <cmath>
#include <limits>

#include "support/checks.hpp"
#include "support/merging.hpp"
#include "waveprim/block/merge_sort.hpp"
#include "waveprim/device/merge.hpp"
#include "waveprim/device/merge_sort.hpp"
#include "waveprim/device/nth_element.hpp"
#include "waveprim/device/run_length.hpp"
#include "waveprim/device/segmented_sort.hpp"
#include "waveprim/device/sort.hpp"
#include "waveprim/warp/sort.hpp"

namespace {

using namespace support;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

struct scored {
  float score;
  std::uint32_t id;

  __host__ __device__ bool operator<(const scored& other) const { return score < other.score; }
};

/// Item i has the id i, and one in `nan_period` has no score.
std::vector<scored> scored_items(std::size_t size, std::size_t nan_period, std::uint64_t seed) {
  random_bits random{seed};
  std::vector<scored> items(size);
  for (std::uint32_t i = 0; i < size; ++i) {
    const auto score = static_cast<float>(random.below(1000));
    items[i] = {random.below(nan_period) == 0 ? not_a_number : score, i};
  }
  return items;
}

testing::AssertionResult is_permutation_of(std::vector<scored> actual,
                                           const std::vector<scored>& by_id) {
  std::sort(actual.begin(), actual.end(), [](scored a, scored b) { return a.id < b.id; });
  return same(actual, by_id);
}

/// Compares scores, but one answer in `period` is a toss of a coin. With `calls`, a counter on the
/// device, asking again gives another toss.
struct unreliable {
  std::uint32_t period;
  std::uint32_t* calls;

  __device__ bool operator()(const scored& a, const scored& b) const {
    const std::uint32_t call = calls == nullptr ? 0 : atomicAdd(calls, 1U);
    std::uint32_t bits = (a.id * 0x9e37'79b9 + b.id) * 0x85eb'ca6b + call * 0xc2b2'ae35;
    bits = (bits ^ bits >> 15) * 0x2c1b'3c6d;
    return (bits >> 8) % period == 0 ? bits >> 31 != 0 : a < b;
  }
};

class Permutation : public testing::Test {
 protected:
  wp::context ctx;

  /// Calls `check(items, compare)` with comparators of every kind.
  template <class Check>
  static void for_each_comparator(std::size_t size, Check check) {
    const device_array<std::uint32_t> calls{std::vector<std::uint32_t>{0}};
    const unreliable comparators[] = {
        {~0U, nullptr}, {1, nullptr}, {200, nullptr}, {1, calls.data()}, {200, calls.data()}};
    std::uint64_t seed = size;
    for (const unreliable& compare : comparators) {
      SCOPED_TRACE(testing::Message() << size << " items, period " << compare.period
                                      << (compare.calls == nullptr ? "" : ", tossed anew"));
      check(scored_items(size, 100, ++seed), compare);
    }
  }
};

TEST_F(Permutation, SortOfRecordsWithNans) {
  const std::vector<scored> three{{3, 0}, {not_a_number, 1}, {1, 2}};
  for (const auto& items : {three, scored_items(30'000, 100, 1)}) {
    const device_array<scored> array{items};
    wp::sort(ctx, array.span(), array.span()).check();
    EXPECT_TRUE(is_permutation_of(array.read(), items));

    const device_array<scored> input{items};
    wp::nth_element(ctx, input.span(), array.span(), items.size() / 2).check();
    EXPECT_TRUE(is_permutation_of(array.read(), items));
  }
}

TEST_F(Permutation, MergeSortKeepsEachValueWithItsKey) {
  for (const std::size_t size : {2, 5, 176, 177, 700, 3000, 12'000}) {
    for_each_comparator(size, [&](const std::vector<scored>& items, unreliable compare) {
      const device_array<scored> keys{items};
      const device_array<std::uint32_t> values(size);
      wp::merge_sort_by_key(ctx, keys.span(), wp::counting(0U, size), keys.span(), values.span(),
                            compare, wp::tuning<64, 3>)
          .check();
      const std::vector<scored> sorted = keys.read();
      EXPECT_TRUE(is_permutation_of(sorted, items));
      std::vector<std::uint32_t> ids(size);
      std::transform(sorted.begin(), sorted.end(), ids.begin(), [](scored key) { return key.id; });
      EXPECT_TRUE(holds(values, ids));
    });
  }
}

TEST_F(Permutation, MergeWithAComparator) {
  for (const std::size_t size : {3, 150, 177, 5000}) {
    for_each_comparator(size, [&](const std::vector<scored>& items, unreliable compare) {
      const device_array<scored> input{items};
      const device_array<scored> output(size);
      const std::size_t left = size / 3;
      wp::merge(ctx, wp::span{input.data(), left}, wp::span{input.data() + left, size - left},
                output.span(), compare, wp::tuning<64, 3>)
          .check();
      EXPECT_TRUE(is_permutation_of(output.read(), items));
    });
  }
}

// Tiles of 80 items, so that both few and many are cut.
TEST_F(Permutation, MergeOfUnsortedSides) {
  random_bits random{7};
  for (const std::size_t size : {2, 79, 81, 1000, 20'480, 20'481, 40'000}) {
    for (const key_shape shape : {key_shape::random, key_shape::reversed}) {
      std::vector<std::uint32_t> items = make_keys<std::uint32_t>(size, shape, size);
      const device_array<std::uint32_t> input{items};
      const device_array<std::uint32_t> output(size);
      const std::size_t left = random.below(size + 1);
      wp::merge(ctx, wp::span{input.data(), left}, wp::span{input.data() + left, size - left},
                output.span(), wp::tuning<32, 3>)
          .check();
      std::vector<std::uint32_t> merged = output.read();
      std::sort(merged.begin(), merged.end());
      std::sort(items.begin(), items.end());
      EXPECT_TRUE(same(merged, items)) << size << " items, " << left << " on the left";
    }
  }
}

TEST_F(Permutation, SegmentsKeepTheirItemsAndThoseWithoutNansAreSorted) {
  constexpr std::size_t size = 6000;
  const std::vector<int> bounds = power_law_bounds(size, 8);
  const device_array<int> device_bounds{bounds};
  for_each_comparator(size, [&](const std::vector<scored>& items, unreliable compare) {
    const device_array<scored> array{items};
    wp::segmented_sort(ctx, array.span(), wp::offsets(device_bounds.span()), array.span(), compare,
                       wp::tuning<64, 3>)
        .check();
    const std::vector<scored> result = array.read();
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
      std::vector<scored> given(items.begin() + bounds[i], items.begin() + bounds[i + 1]);
      const std::vector<scored> got(result.begin() + bounds[i], result.begin() + bounds[i + 1]);
      ASSERT_TRUE(is_permutation_of(got, given)) << "segment " << i;
      const auto lacks_score = [](scored item) { return std::isnan(item.score); };
      if (compare.period == ~0U && std::none_of(given.begin(), given.end(), lacks_score)) {
        std::stable_sort(given.begin(), given.end());
        ASSERT_TRUE(same(got, given)) << "segment " << i;
      }
    }
  });
}

constexpr int threads = 96;
constexpr int items_per_thread = 5;

__global__ void sort_in_block_and_warps(scored* in_block, scored* in_warps, int count,
                                        unreliable compare) {
  using block_sort = wp::block_merge_sort<scored, threads, items_per_thread>;
  __shared__ block_sort::storage storage;
  const int first = threadIdx.x * items_per_thread;
  scored mine[2][items_per_thread];
  for (int i = 0; i < items_per_thread; ++i) {
    mine[0][i] = in_block[first + i];
    mine[1][i] = in_warps[first + i];
  }
  block_sort{storage}.sort(mine[0], compare, wp::valid(count));
  wp::warp_sort<8>(mine[1], compare, wp::valid(count / 12));
  for (int i = 0; i < items_per_thread; ++i) {
    in_block[first + i] = mine[0][i];
    in_warps[first + i] = mine[1][i];
  }
}

TEST_F(Permutation, Collectives) {
  constexpr int size = threads * items_per_thread;
  for_each_comparator(size, [&](const std::vector<scored>& items, unreliable compare) {
    for (const int count : {size, 333}) {
      const device_array<scored> in_block{items};
      const device_array<scored> in_warps{items};
      run(sort_in_block_and_warps, 1, threads, in_block.data(), in_warps.data(), count, compare);
      EXPECT_TRUE(is_permutation_of(in_block.read(), items));
      EXPECT_TRUE(is_permutation_of(in_warps.read(), items));
    }
  });
}

}  // namespace
