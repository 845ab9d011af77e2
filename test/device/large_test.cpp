// Lengths near 2^31 and past 2^32, on generated items. They take minutes on the simulator.
#include "support/checks.hpp"
#include "waveprim/waveprim.hpp"

namespace {

using namespace support;

constexpr std::uint64_t past_32_bits = (std::uint64_t{1} << 32) + 1;

struct is_second_or_last {
  __device__ std::uint8_t operator()(std::uint64_t index) const {
    return index == 1 || index == past_32_bits - 1 ? 1 : 0;
  }
};

struct is_nonzero {
  __device__ bool operator()(std::uint8_t item) const { return item != 0; }
};

/// An output that keeps only the last of `past_32_bits` items.
struct last_item {
  using value_type = std::uint8_t;
  std::uint8_t* target;
  std::int64_t first;

  struct reference {
    std::uint8_t* target;
    __device__ void operator=(std::uint8_t item) const {
      if (target != nullptr) {
        *target = item;
      }
    }
  };
  __device__ reference operator[](std::int64_t index) const {
    return {first + index == past_32_bits - 1 ? target : nullptr};
  }
  __device__ last_item operator+(std::int64_t distance) const { return {target, first + distance}; }
};

auto two_ones() {
  return wp::transformed(wp::counting(std::uint64_t{0}, past_32_bits), is_second_or_last{});
}

TEST(Large, AScanDoesNotWrapItsIndex) {
  wp::context ctx;
  const device_array<std::uint8_t> last{1};
  wp::inclusive_scan(ctx, two_ones(), wp::range{last_item{last.data(), 0}, past_32_bits},
                     wp::plus{})
      .check();
  EXPECT_EQ(last.front(), 2);
}

TEST(Large, AReductionCountsEveryItem) {
  wp::context ctx;
  const device_array<std::uint64_t> total{1};
  wp::sum(ctx, wp::constant(1, past_32_bits), total.data()).check();
  EXPECT_EQ(total.front(), past_32_bits);
}

TEST(Large, SegmentsReachPast32Bits) {
  wp::context ctx;
  const device_array<std::uint64_t> bounds{std::vector<std::uint64_t>{0, 2, past_32_bits}};
  const device_array<std::uint64_t> results{2};
  wp::segmented_reduce(ctx, wp::constant(1, past_32_bits), wp::offsets(bounds.span()),
                       results.span(), 0, wp::plus{})
      .check();
  EXPECT_TRUE(holds(results, {2, past_32_bits - 2}));
  wp::segmented_arg_max(ctx, two_ones(), wp::offsets(bounds.span()), wp::discard, results.span())
      .check();
  EXPECT_TRUE(holds(results, {1, past_32_bits - 3}));
}

TEST(Large, SelectingNothingFromNearly2To31ItemsNeedsModestScratch) {
  const device_array<int> count{1};
  const auto select = [&](wp::context& ctx) {
    return wp::select_if(ctx, wp::constant(std::uint8_t{0}, (1U << 31) - 2), wp::discard,
                         count.data(), is_nonzero{});
  };
  wp::context ctx;
  EXPECT_LT(wp::scratch_bytes(ctx, select).bytes, std::size_t{4} << 20);
  select(ctx).check();
  EXPECT_EQ(count.front(), 0);
}

TEST(Large, ASelectionCountsPast32Bits) {
  wp::context ctx;
  const device_array<std::uint64_t> count{1};
  wp::select_if(ctx, wp::constant(std::uint8_t{1}, past_32_bits), wp::discard, count.data(),
                is_nonzero{})
      .check();
  EXPECT_EQ(count.front(), past_32_bits);
}

struct eighth_of_2_to_31 {
  __device__ int operator()(unsigned index) const { return static_cast<int>(index >> 28); }
};

TEST(Large, ReducingByKeyCountsPast31Bits) {
  wp::context ctx;
  const std::size_t size = std::size_t{1} << 31;
  const device_array<int> keys{9};
  const device_array<int> totals{9};
  const device_array<unsigned> count{1};
  wp::reduce_by_key(ctx, wp::transformed(wp::counting(0U, size), eighth_of_2_to_31{}),
                    wp::constant(1, size), keys.span(), totals.span(), count.data(), wp::plus{})
      .check();
  EXPECT_EQ(count.front(), 8U);
  EXPECT_TRUE(holds(keys, then_untouched<int>({0, 1, 2, 3, 4, 5, 6, 7}, 9)));
  EXPECT_TRUE(holds(totals, then_untouched(std::vector<int>(8, 1 << 28), 9)));
}

/// Each item is a run by itself, until the last run takes all that are left.
struct index_until_last {
  __device__ std::uint64_t operator()(std::uint64_t index) const {
    return index < past_32_bits ? index : past_32_bits - 1;
  }
};

TEST(Large, ReducingByKeyMakesRunsPast32Bits) {
  wp::context ctx;
  const std::uint64_t size = past_32_bits + 99;
  const device_array<std::uint8_t> last{1};
  const device_array<std::uint64_t> count{1};
  wp::reduce_by_key(ctx, wp::transformed(wp::counting(std::uint64_t{0}, size), index_until_last{}),
                    wp::constant(std::uint8_t{1}, size), wp::discard,
                    wp::range{last_item{last.data(), 0}, past_32_bits}, count.data(), wp::plus{})
      .check();
  EXPECT_EQ(count.front(), past_32_bits);
  EXPECT_EQ(last.front(), 100);
}

}  // namespace
