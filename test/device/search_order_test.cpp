// Binary searches agree with the library's sorts, in every order and for needles of any type.
#include <limits>

#include "support/checks.hpp"
#include "support/keys.hpp"
#include "waveprim/device/bounds.hpp"
#include "waveprim/device/merge_sort.hpp"
#include "waveprim/device/segmented_bounds.hpp"

namespace {

using namespace support;

using numbers = std::vector<int>;
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr auto tile = wp::tuning<64, 2>;

struct answers {
  numbers lower;
  numbers upper;
  numbers found;
};

template <class Haystack, class Needles, class... Arguments>
answers search(const Haystack& haystack, const Needles& needles, Arguments... arguments) {
  wp::context ctx;
  const device_array<int> lower(needles.size());
  const device_array<int> upper(needles.size());
  const device_array<int> found(needles.size());
  wp::lower_bound(ctx, haystack, needles, lower.span(), arguments..., tile).check();
  wp::upper_bound(ctx, haystack, needles, upper.span(), arguments..., tile).check();
  wp::binary_search(ctx, haystack, needles, found.span(), arguments..., tile).check();
  return {lower.read(), upper.read(), found.read()};
}

template <class Item, class Needle, class... Arguments>
answers search_items(const std::vector<Item>& haystack, const std::vector<Needle>& needles,
                     Arguments... arguments) {
  return search(device_array<Item>{haystack}.span(), device_array<Needle>{needles}.span(),
                arguments...);
}

TEST(SearchOrder, NansLieWhereASortPutsThem) {
  using floats = std::vector<float>;
  const answers last = search_items(floats{1, 3, not_a_number}, floats{4, not_a_number, 99});
  EXPECT_EQ(last.lower, (numbers{2, 2, 2}));
  EXPECT_EQ(last.upper, (numbers{2, 3, 2}));
  EXPECT_EQ(last.found, (numbers{0, 1, 0}));
  EXPECT_EQ(search_items(floats{1, 2, 3, not_a_number}, floats{99}).found, numbers{0});
  EXPECT_EQ(search_items(floats{1, 3}, floats{not_a_number}).found, numbers{0});

  floats negative_first(4, -not_a_number);
  negative_first.insert(negative_first.end(), {1, 2, 3});
  EXPECT_EQ(search_items(negative_first, floats{1, 2, 3}).lower, (numbers{4, 5, 6}));
}

/// Sorts random keys with `options`, searches with the same, and counts by the host's `order`.
template <class Key, class Order, class... Options>
void check_against_sort(Order order, Options... options) {
  constexpr std::size_t size = 500;
  std::vector<Key> keys = make_keys<Key>(size, key_shape::random);
  std::copy_n(keys.begin(), 100, keys.end() - 100);
  std::vector<Key> needles = make_keys<Key>(300, key_shape::random, 2);
  std::copy_n(keys.begin(), 150, needles.begin());

  wp::context ctx;
  const device_array<Key> haystack{keys};
  wp::merge_sort(ctx, haystack.span(), haystack.span(), options..., tile).check();
  const answers got = search(haystack.span(), device_array<Key>{needles}.span(), options...);
  for (std::size_t i = 0; i < needles.size(); ++i) {
    const auto before = std::count_if(keys.begin(), keys.end(),
                                      [&](const Key& key) { return order(key, needles[i]); });
    const auto not_after = std::count_if(keys.begin(), keys.end(),
                                         [&](const Key& key) { return !order(needles[i], key); });
    ASSERT_EQ(got.lower[i], before) << "needle " << i;
    ASSERT_EQ(got.upper[i], not_after) << "needle " << i;
    ASSERT_EQ(got.found[i], before < not_after ? 1 : 0) << "needle " << i;
  }
}

struct last_digit {
  __device__ unsigned operator()(unsigned key) const { return key % 10; }
};

struct by_last_digit {
  __host__ __device__ bool operator()(unsigned a, unsigned b) const { return a % 10 < b % 10; }
};

TEST(SearchOrder, EveryOrderOfASort) {
  check_against_sort<float>(key_order{});
  check_against_sort<float>(key_order{true}, wp::greater{});
  check_against_sort<wp::half>(key_order{false, true}, wp::nans_greatest);
  check_against_sort<double>(key_order{true, true}, wp::descending, wp::nans_greatest);
  check_against_sort<int>(key_order{true, false, 27, 32}, wp::bits{27, 32}, wp::descending);
  check_against_sort<unsigned>(by_last_digit{}, wp::decomposer(last_digit{}));
  check_against_sort<unsigned>([](unsigned a, unsigned b) { return by_last_digit{}(b, a); },
                               by_last_digit{}, wp::descending);
}

TEST(SearchOrder, NeedlesOfAnotherTypeGoByValue) {
  EXPECT_EQ(search_items(numbers{-3, -1, 2, 5}, std::vector<unsigned>{2, ~0U}).lower,
            (numbers{2, 4}));

  // A float cannot tell these integers apart.
  const answers close =
      search_items(numbers{16'777'217, 16'777'216, 16'777'215},
                   std::vector<float>{16'777'216, not_a_number, -not_a_number}, wp::descending);
  EXPECT_EQ(close.lower, (numbers{1, 0, 3}));
  EXPECT_EQ(close.upper, (numbers{2, 0, 3}));

  const answers wider = search_items(std::vector<float>{-0.0F, 0.1F, -not_a_number, not_a_number},
                                     std::vector<double>{0, 0.1, not_a_number}, wp::nans_greatest);
  EXPECT_EQ(wider.lower, (numbers{0, 1, 2}));
  EXPECT_EQ(wider.upper, (numbers{1, 1, 4}));
}

TEST(SearchOrder, TuplesOfOtherTypes) {
  constexpr std::int64_t far = std::int64_t{1} << 32;
  const device_array<int> majors{numbers{1, 1, 1, 2}};
  const device_array<std::int64_t> minors{std::vector<std::int64_t>{-far, 7, far + 7, 0}};
  const device_array<int> wanted_majors{numbers{1, 1, 2}};
  const device_array<int> wanted_minors{numbers{7, 8, -1}};
  const answers got = search(wp::zip(majors.span(), minors.span()),
                             wp::zip(wanted_majors.span(), wanted_minors.span()));
  EXPECT_EQ(got.lower, (numbers{1, 2, 3}));
  EXPECT_EQ(got.found, (numbers{1, 0, 0}));
}

TEST(SearchOrder, WithinSegments) {
  const device_array<float> haystack{std::vector<float>{not_a_number, 3, 1, 5, 4, -not_a_number}};
  const device_array<float> needles{std::vector<float>{3, 99, 4, -99}};
  const device_array<int> places(4);
  wp::context ctx;
  wp::segmented_lower_bound(ctx, haystack.span(), wp::fixed_segments(3), needles.span(),
                            wp::fixed_segments(2), places.span(), wp::descending)
      .check();
  EXPECT_EQ(places.read(), (numbers{1, 1, 1, 2}));
}

}  // namespace
