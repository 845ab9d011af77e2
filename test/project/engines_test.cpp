// One call into each engine: a quick check of a toolchain, or of a build without optimisation.
#include <numeric>

#include "support/checks.hpp"
#include "waveprim/device/bounds.hpp"
#include "waveprim/device/histogram.hpp"
#include "waveprim/device/merge_sort.hpp"
#include "waveprim/device/radix_sort.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/run_length.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/segmented_reduce.hpp"
#include "waveprim/device/select.hpp"
#include "waveprim/device/top_k.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/tensor/copy.hpp"
#include "waveprim/tensor/operations.hpp"
#include "waveprim/tensor/reduce.hpp"
#include "waveprim/tensor/sort.hpp"
#include "waveprim/warp/sort.hpp"

namespace {

using namespace support;
using numbers = std::vector<int>;

constexpr int rows = 30;
constexpr int columns = 100;
constexpr int size = rows * columns;

// Small tiles compile faster, and make many blocks.
constexpr auto tile = wp::tuning<64, 2>;

/// `make(i)` for each index.
numbers tabulated(int count, const std::function<int(int)>& make) {
  numbers items(count);
  for (int i = 0; i < count; ++i) {
    items[i] = make(i);
  }
  return items;
}

/// Each number below `size` once.
int shuffled(int i) { return i * 1237 % size; }

class EachEngine : public testing::Test {
 protected:
  /// Whether the output starts with `make(0)`, `make(1)` and so on, and holds no more.
  testing::AssertionResult wrote(int count, const std::function<int(int)>& make) const {
    return holds(output, then_untouched(tabulated(count, make), size));
  }

  wp::context ctx;
  numbers ascending = tabulated(size, [](int i) { return i; });
  device_array<int> sorted{ascending};
  device_array<int> unsorted{tabulated(size, shuffled)};
  device_array<int> output{size};
  device_array<int> result{1};
};

TEST_F(EachEngine, Reduces) {
  wp::sum(ctx, unsorted.span(), result.data(), tile).check();
  EXPECT_EQ(result.front(), size * (size - 1) / 2);
}

TEST_F(EachEngine, Scans) {
  wp::inclusive_scan(ctx, sorted.span(), output.span(), wp::plus{}, tile).check();
  EXPECT_TRUE(wrote(size, [](int i) { return i * (i + 1) / 2; }));
}

TEST_F(EachEngine, Selects) {
  wp::select_if(ctx, sorted.span(), output.span(), result.data(), is_even{}, tile).check();
  EXPECT_TRUE(wrote(result.front(), [](int i) { return 2 * i; }));
  EXPECT_EQ(result.front(), size / 2);
}

TEST_F(EachEngine, ReducesSegments) {
  const device_array<int> bounds{numbers{0, 3, 3, size}};
  wp::segmented_reduce(ctx, sorted.span(), wp::offsets(bounds.span()), output.span(), -1,
                       wp::maximum{}, tile)
      .check();
  EXPECT_TRUE(holds(output, then_untouched<int>({2, -1, size - 1}, size)));
}

TEST_F(EachEngine, Searches) {
  wp::lower_bound(ctx, sorted.span(), unsorted.span(), output.span(), tile).check();
  EXPECT_TRUE(wrote(size, shuffled));
}

TEST_F(EachEngine, CountsBins) {
  wp::histogram_even(ctx, unsorted.span(), wp::span{output.data(), rows}, 0, size, tile).check();
  EXPECT_TRUE(wrote(rows, [](int) { return columns; }));
}

TEST_F(EachEngine, SortsByRadix) {
  wp::radix_sort(ctx, unsorted.span(), output.span(), tile).check();
  EXPECT_TRUE(holds(output, ascending));
}

TEST_F(EachEngine, SortsByMerging) {
  wp::merge_sort(ctx, unsorted.span(), output.span(), tile).check();
  EXPECT_TRUE(holds(output, ascending));
}

TEST_F(EachEngine, SelectsTheBest) {
  wp::top_k(ctx, unsorted.span(), output.span(), wp::discard, 5, tile).check();
  EXPECT_TRUE(wrote(5, [](int i) { return size - 1 - i; }));
}

/// Unoptimised and with every call inlined, this would need more stack than a thread may have.
__global__ void sort_in_a_warp(const int* input, int* output) {
  int keys[8];
  for (int i = 0; i < 8; ++i) {
    keys[i] = input[8 * threadIdx.x + i];
  }
  wp::warp_sort<32>(keys);
  for (int i = 0; i < 8; ++i) {
    output[8 * threadIdx.x + i] = keys[i];
  }
}

TEST_F(EachEngine, SortsInAWarp) {
  const device_array<int> keys{tabulated(256, [](int i) { return i * 77 % 256; })};
  run(sort_in_a_warp, 1, 32, keys.data(), output.data());
  EXPECT_TRUE(wrote(256, [](int i) { return i; }));
}

TEST_F(EachEngine, CopiesATensor) {
  const wp::tensor_view matrix{sorted.data(), {rows, columns}};
  wp::copy(ctx, wp::permute(matrix, {1, 0}), wp::tensor_view{output.data(), {columns, rows}})
      .check();
  EXPECT_TRUE(wrote(size, [](int i) { return i % rows * columns + i / rows; }));
}

TEST_F(EachEngine, ReducesAnAxis) {
  wp::reduce_axis(ctx, wp::tensor_view{sorted.data(), {rows, columns}},
                  wp::tensor_view{output.data(), {rows, 1}}, 1, wp::op::max{})
      .check();
  EXPECT_TRUE(wrote(rows, [](int i) { return (i + 1) * columns - 1; }));
}

TEST_F(EachEngine, SortsAnAxis) {
  wp::sort_axis(ctx, wp::tensor_view{sorted.data(), {rows, columns}},
                wp::tensor_view{output.data(), {rows, columns}}, 0, wp::descending, tile)
      .check();
  EXPECT_TRUE(wrote(size, [](int i) { return (rows - 1 - i / columns) * columns + i % columns; }));
}

}  // namespace
