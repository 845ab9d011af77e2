// Calls whose items, operands and outputs differ in type give the result that the values call for.
#include <cmath>
#include <limits>

#include "support/checks.hpp"
#include "waveprim/device/adjacent.hpp"
#include "waveprim/device/find.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/reduce_by_key.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/scan_by_key.hpp"
#include "waveprim/device/segmented_reduce.hpp"
#include "waveprim/device/select.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/tensor/operations.hpp"
#include "waveprim/tensor/reduce.hpp"

namespace {

using namespace support;

using numbers = std::vector<int>;
constexpr auto tile = wp::tuning<64, 2>;

/// Numbers at and around the edges of every type, as far as `T` holds them.
template <class T>
std::vector<T> edge_values() {
  std::vector<T> values;
  for (const int bits : {0, 7, 8, 24, 31, 32, 53, 63, 64}) {
    for (const long double offset : {-1.0L, -0.5L, 0.0L, 1.0L}) {
      for (const int sign : {-1, 1}) {
        const long double value = sign * (std::ldexp(1.0L, bits) + offset);
        if (value >= static_cast<long double>(std::numeric_limits<T>::lowest()) &&
            value <= static_cast<long double>(std::numeric_limits<T>::max())) {
          values.push_back(static_cast<T>(value));
        }
      }
    }
  }
  return values;
}

struct compare_all_ways {
  template <class A, class B>
  __device__ int operator()(A a, B b) const {
    return wp::less{}(a, b) + 2 * wp::greater{}(a, b) + 4 * wp::equal_to{}(a, b) +
           8 * (wp::tuple{0, a} < wp::tuple{0U, b});
  }
};

/// A long double holds every value of these types.
template <class A, class B>
void check_comparisons() {
  std::vector<A> lefts;
  std::vector<B> rights;
  numbers expected;
  for (const A a : edge_values<A>()) {
    for (const B b : edge_values<B>()) {
      lefts.push_back(a);
      rights.push_back(b);
      const auto x = static_cast<long double>(a);
      const auto y = static_cast<long double>(b);
      expected.push_back(x < y ? 9 : (x > y ? 2 : 4));
    }
  }
  wp::context ctx;
  const device_array<A> left{lefts};
  const device_array<B> right{rights};
  const device_array<int> results(expected.size());
  wp::transform(ctx, wp::zip(left.span(), right.span()), results.span(), compare_all_ways{}, tile)
      .check();
  EXPECT_TRUE(holds(results, expected));
}

TEST(MixedTypes, ComparisonsGoByValue) {
  check_comparisons<int, unsigned>();
  check_comparisons<std::uint64_t, std::int8_t>();
  check_comparisons<int, float>();
  check_comparisons<double, std::int64_t>();
  check_comparisons<float, std::uint64_t>();
}

TEST(MixedTypes, ExtremesKeepNegativeNumbersBelowUnsignedOnes) {
  wp::context ctx;
  const device_array<int> items{numbers{-5, 3, -7}};
  const device_array<int> results(3);
  wp::reduce(ctx, items.span(), results.data(), std::size_t{0}, wp::maximum{}).check();
  EXPECT_EQ(results.front(), 3);
  wp::inclusive_scan(ctx, items.span(), results.span(), 1U, wp::minimum{}, tile).check();
  EXPECT_EQ(results.read(), (numbers{-5, -5, -7}));

  const device_array<unsigned> greatest(1);
  wp::max(ctx, items.span(), greatest.data()).check();
  EXPECT_EQ(greatest.front(), 3U);
  wp::reduce(ctx, greatest.span(), results.data(), -1, wp::maximum{}).check();
  EXPECT_EQ(results.front(), 3);
  // Where all else is unsigned, -1 is the greatest unsigned number.
  wp::reduce(ctx, wp::counting(7U, 5), greatest.data(), -1, wp::minimum{}).check();
  EXPECT_EQ(greatest.front(), 7U);
}

TEST(MixedTypes, AnExtremeAlongAnAxisKeepsNegativeNumbersBelow) {
  wp::context ctx;
  const device_array<int> items{numbers{-5, 3, -7}};
  const device_array<unsigned> greatest(1);
  wp::reduce_axis(ctx, wp::tensor_view{items.data(), {3}}, wp::tensor_view{greatest.data(), {1}}, 0,
                  wp::op::max{})
      .check();
  EXPECT_EQ(greatest.front(), 3U);
}

TEST(MixedTypes, DifferencesOfUnsignedNumbersMayBeNegativeFloats) {
  wp::context ctx;
  const device_array<unsigned> items{std::vector<unsigned>{5, 3, ~0U}};
  const device_array<double> steps(3);
  wp::adjacent_difference(ctx, items.span(), steps.span(), tile).check();
  EXPECT_EQ(steps.read(), (std::vector<double>{5, -2, 4'294'967'292}));
}

class Columns : public testing::Test {
 protected:
  static constexpr int size = 4096;
  wp::context ctx;
  device_array<int> millions{numbers(size, 1'000'000)};
  device_array<wp::half> hundreds{std::vector<wp::half>(size, wp::half(100.0F))};
  device_array<std::int64_t> integer{1};
  device_array<float> real{1};

  auto columns() const { return wp::zip(millions.span(), hundreds.span()); }
  auto totals() const { return wp::zip(integer.span(), real.span()); }
};

TEST_F(Columns, EachWidensAsItWouldAlone) {
  const device_array<int> count(1);
  wp::reduce_by_key(ctx, wp::constant(0, size), columns(), wp::discard, totals(), count.data(),
                    wp::plus{}, tile)
      .check();
  EXPECT_EQ(integer.front(), 4'096'000'000);
  EXPECT_EQ(real.front(), 409'600);
}

TEST_F(Columns, AnAccumulatorConvertsEach) {
  // Floats would round these sums on their way.
  const device_array<float> sums(size);
  wp::inclusive_scan(ctx, columns(), wp::zip(sums.span(), wp::discard), wp::plus{},
                     wp::accumulate_as<wp::tuple<long long, double>>, tile)
      .check();
  std::vector<float> expected(size);
  for (int i = 0; i < size; ++i) {
    expected[i] = static_cast<float>((i + 1) * 1'000'000LL);
  }
  EXPECT_TRUE(holds(sums, expected));
}

TEST_F(Columns, EachMayHaveItsOwnOperator) {
  wp::segmented_reduce(ctx, wp::zip(millions.span(), wp::counting(-9, size)),
                       wp::fixed_segments(size), totals(), wp::tuple{0, 0U},
                       wp::tuple{wp::plus{}, wp::minimum{}}, tile)
      .check();
  EXPECT_EQ(integer.front(), 4'096'000'000);
  EXPECT_EQ(real.front(), -9);
}

struct is_at_own_index {
  __device__ bool operator()(std::size_t index, int item) const {
    return static_cast<int>(index) == item;
  }
};

TEST(MixedTypes, APredicateMayTakeTheMembersOfATuple) {
  wp::context ctx;
  const device_array<int> items{numbers{5, 1, 7, 3}};
  const device_array<int> kept(2);
  const device_array<int> result(1);
  wp::select_if(ctx, wp::enumerate(items.span()), wp::zip(wp::discard, kept.span()), result.data(),
                is_at_own_index{}, tile)
      .check();
  EXPECT_EQ(kept.read(), (numbers{1, 3}));
  wp::find_if(ctx, wp::enumerate(items.span()), result.data(), is_at_own_index{}, tile).check();
  EXPECT_EQ(result.front(), 1);
}

TEST(MixedTypes, ProductsOfPairsOfFloats) {
  wp::context ctx;
  const device_array<float2> items{std::vector<float2>{{0, 1}, {0, 1}, {2, 3}}};
  const device_array<float2> product(1);
  wp::reduce(ctx, items.span(), product.data(), float2{1, 0}, wp::complex_multiplies{}, tile)
      .check();
  EXPECT_TRUE(holds(product, {float2{-2, -3}}));
  wp::reduce(ctx, items.span(), product.data(), float2{1, 1}, wp::componentwise_multiplies{}, tile)
      .check();
  EXPECT_TRUE(holds(product, {float2{0, 3}}));
}

}  // namespace
