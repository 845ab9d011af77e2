// Views and foreign iterators, as inputs and outputs of each engine.
#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/select.hpp"

namespace {

using namespace support;

using numbers = std::vector<int>;
constexpr int size = 12'003;

struct triple {
  __device__ int operator()(int item) const { return 3 * item; }
};

/// Its call operator is not const, which is allowed.
struct product {
  template <class A, class B>
  __device__ int operator()(wp::tuple<A, B> pair) {
    const auto [a, b] = pair;
    return static_cast<int>(a) * static_cast<int>(b);
  }
};

/// The least that an iterator needs: no default constructor, no member types, no dereference.
class every_other {
 public:
  __host__ __device__ explicit every_other(int* items) : items_(items) {}
  // Written out, as in the standard library's adaptors.
  __host__ __device__ every_other(const every_other& other) : items_(other.items_) {}
  every_other& operator=(const every_other&) = default;
  __device__ int& operator[](std::int64_t index) const { return items_[2 * index]; }
  __device__ every_other operator+(std::int64_t distance) const {
    return every_other{items_ + 2 * distance};
  }

 private:
  int* items_;
};

template <class Item>
numbers generated(int count, Item item) {
  numbers result(count);
  for (int i = 0; i < count; ++i) {
    result[i] = item(i);
  }
  return result;
}

numbers evens(numbers items) {
  items.erase(std::remove_if(items.begin(), items.end(), [](int x) { return x % 2 != 0; }),
              items.end());
  return items;
}

class Views : public testing::Test {
 protected:
  /// Reads a view through the rows of select and through the tiles of scan.
  template <class View>
  void expect_items(const View& view, const numbers& expected) {
    const device_array<int> output{view.size()};
    wp::select_if(ctx, view, output.span(), count.data(), is_even{}).check();
    EXPECT_TRUE(holds(output, then_untouched(evens(expected), view.size())));
    wp::inclusive_scan(ctx, view, output.span(), wp::plus{}).check();
    const auto sums = inclusive<int>(expected.begin(), expected.size(), wp::plus{});
    EXPECT_TRUE(holds(output, then_untouched(sums, view.size())));
  }

  wp::context ctx;
  numbers values = generated(size, [](int i) { return i * 7919 % 1009; });
  std::vector<std::uint8_t> small = random_items<std::uint8_t>(size);
  device_array<int> items{values, 1};
  device_array<std::uint8_t> bytes{small, 3};
  device_array<int> count{1};
};

TEST_F(Views, GenerateItems) {
  expect_items(wp::counting(-40, size), generated(size, [](int i) { return i - 40; }));
  expect_items(wp::constant(6, size), numbers(size, 6));
}

TEST_F(Views, CombineArrays) {
  expect_items(wp::transformed(wp::zip(items.span(), wp::first(bytes.span(), size - 2)), product{}),
               generated(size - 2, [&](int i) { return values[i] * small[i]; }));
  expect_items(wp::transformed(wp::enumerate(items.span()), product{}),
               generated(size, [&](int i) { return i * values[i]; }));
}

TEST_F(Views, ReorderItemsAndKeepADeviceSideLength) {
  const device_array<std::uint16_t> length{std::vector<std::uint16_t>{11'000}};
  expect_items(wp::strided(wp::reversed(wp::first(items.span(), length.data())), 2),
               generated(5500, [&](int i) { return values[10'999 - 2 * i]; }));
  expect_items(wp::permuted(items.span(), bytes.span()),
               generated(size, [&](int i) { return values[small[i]]; }));
  expect_items(
      wp::transformed(wp::enumerate(wp::range{every_other{items.data()}, size / 2}), product{}),
      generated(size / 2, [&](int i) { return i * values[2 * i]; }));
  EXPECT_TRUE(
      fails_with(wp::sum(ctx, wp::strided(items.span(), 0), count.data()), wp::errc::length));
}

TEST_F(Views, ServeAsOutputs) {
  const auto sums = inclusive<int>(values.begin(), size, wp::plus{});
  const device_array<int> backward{size};
  wp::inclusive_scan(ctx, items.span(), wp::transformed(wp::reversed(backward.span()), triple{}),
                     wp::plus{})
      .check();
  EXPECT_TRUE(holds(backward, generated(size, [&](int i) { return 3 * sums[size - 1 - i]; })));

  const numbers kept = evens(values);
  const device_array<int> spread{2 * kept.size()};
  wp::select_if(ctx, items.span(), wp::range{every_other{spread.data()}, kept.size()}, wp::discard,
                is_even{})
      .check();
  EXPECT_TRUE(holds(spread, generated(spread.size(), [&](int i) {
                      return i % 2 == 0 ? kept[i / 2] : untouched<int>();
                    })));
}

TEST_F(Views, ZippedItemsCombineAndSplitByMember) {
  const device_array<int> sums{size};
  const device_array<std::uint8_t> byte_sums{size};
  const auto pairs = wp::zip(items.span(), bytes.span());
  wp::inclusive_scan(ctx, pairs, wp::zip(sums.span(), byte_sums.span()), wp::plus{}).check();
  EXPECT_TRUE(holds(sums, inclusive<int>(values.begin(), size, wp::plus{})));
  EXPECT_TRUE(holds(byte_sums, inclusive<std::uint8_t>(small.begin(), size, wp::plus{})));

  // No two neighbouring pairs are equal.
  const device_array<std::int64_t> widened{size};
  wp::unique(ctx, pairs, wp::zip(widened.span(), byte_sums.span()), count.data()).check();
  EXPECT_TRUE(holds(widened, {values.begin(), values.end()}));
  EXPECT_TRUE(holds(byte_sums, small));

  wp::sum(ctx, wp::transformed(pairs, product{}), count.data()).check();
  const numbers products = generated(size, [&](int i) { return values[i] * small[i]; });
  EXPECT_EQ(count.front(), prefixes(0, products.begin(), size, wp::plus{}).back());
}

TEST_F(Views, APartOfAZippedOutputMayBeDiscarded) {
  const device_array<int> places{size};
  wp::unique(ctx, wp::enumerate(items.span()), wp::zip(places.span(), wp::discard), count.data())
      .check();
  EXPECT_TRUE(holds(places, generated(size, [](int i) { return i; })));
}

// An empty functor beside a 4-byte iterator must not share a poisoned word with it.
TEST_F(Views, NestOverGeneratedItems) {
  constexpr int length = 8000;
  const auto thrice = wp::transformed(wp::counting(0, length), triple{});
  const auto pairs = wp::zip(thrice, wp::transformed(thrice, triple{}));
  const device_array<int> products{length};
  wp::inclusive_scan(ctx, wp::transformed(pairs, product{}), products.span(), wp::bit_xor{},
                     wp::tuning<64, 2>)
      .check();
  const numbers items = generated(length, [](int i) { return 27 * i * i; });
  EXPECT_TRUE(holds(products, inclusive<int>(items.begin(), length, wp::bit_xor{})));
}

TEST_F(Views, EveryOutputWidensTheAccumulator) {
  enum { length = 260 };
  const auto ones = wp::first(wp::constant(std::uint8_t{1}, size), length);
  const device_array<int> spread{2 * length};
  wp::inclusive_scan(ctx, ones, wp::range{every_other{spread.data()}, length}, wp::plus{}).check();
  EXPECT_EQ(spread.read()[2 * length - 2], 260);
  wp::inclusive_scan(ctx, ones, wp::discard, wp::plus{}, wp::total_to(count.data())).check();
  EXPECT_EQ(count.front(), 260);
}

// nvcc allows a __device__ lambda only in a function that anyone may name.
wp::status sum_of_squares(wp::context& ctx, int last, std::int64_t* total) {
  const auto square = [] __device__(int x) -> std::int64_t { return std::int64_t{x} * x; };
  const auto add = [] __device__(std::int64_t a, std::int64_t b) { return a + b; };
  return wp::reduce(ctx, wp::transformed(wp::counting(1, last), square), total, 0, add);
}

TEST_F(Views, TakeDeviceLambdas) {
  const device_array<std::int64_t> total{1};
  sum_of_squares(ctx, 100'000, total.data()).check();
  EXPECT_EQ(total.front(), 333'338'333'350'000);
}

}  // namespace
