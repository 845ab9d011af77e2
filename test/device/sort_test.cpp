// The calls that pick a method. The methods themselves have tests of their own.
#include "waveprim/device/sort.hpp"

#include "support/checks.hpp"
#include "support/keys.hpp"
#include "support/reference.hpp"
#include "waveprim/device/merge.hpp"
#include "waveprim/device/top_k.hpp"

namespace {

using namespace support;

constexpr auto small_tile = wp::tuning<64, 3>;

template <class Key, class Compare, class... Arguments>
void expect_sorted(const std::vector<Key>& keys, Compare compare, Arguments... arguments) {
  const device_array<Key> array{keys};
  const device_array<int> answers{2};
  wp::context ctx;
  wp::is_sorted(ctx, array.span(), answers.data(), arguments...).check();
  wp::sort(ctx, array.span(), array.span(), arguments..., small_tile).check();
  wp::is_sorted(ctx, array.span(), answers.data() + 1, arguments...).check();
  EXPECT_TRUE(holds(array, gathered(keys, stable_order(keys, compare))));
  EXPECT_TRUE(holds(answers, {std::is_sorted(keys.begin(), keys.end(), compare) ? 1 : 0, 1}));
}

struct by_last_digit {
  __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

struct labelled {
  std::int16_t number;
  std::int16_t label;

  static labelled from(std::uint64_t bits) {
    return {static_cast<std::int16_t>(bits % 9), static_cast<std::int16_t>(bits >> 16)};
  }
  __host__ __device__ bool operator<(const labelled& other) const { return number < other.number; }
};

enum class level : std::int8_t {};

enum class backwards : std::int8_t {};
__host__ __device__ bool operator<(backwards a, backwards b) {
  return static_cast<int>(a) > static_cast<int>(b);
}

TEST(Sort, EveryKindOfOrder) {
  for (const std::size_t size : {0, 1, 100, 3000}) {
    for (const key_shape shape : key_shapes) {
      const auto numbers = make_keys<int>(size, shape);
      expect_sorted(numbers, std::less{});
      expect_sorted(numbers, std::less{}, wp::greater{}, wp::descending);
      expect_sorted(
          numbers, [](int a, int b) { return by_last_digit{}(b, a); }, by_last_digit{},
          wp::descending);
      expect_sorted(make_keys<__int128_t>(size, shape), key_order{true, false, 60, 70},
                    wp::descending, wp::bits{60, 70});
    }
    expect_sorted(random_items<labelled>(size), std::less{});
    expect_sorted(make_keys<level>(size), std::less{});
  }
}

TEST(Sort, LessKeepsAnEnumerationsOwnOperator) {
  const device_array<backwards> array{std::vector{backwards{1}, backwards{3}, backwards{2}}};
  const auto keys = wp::zip(array.span());
  wp::context ctx;
  wp::sort(ctx, keys, keys, wp::less{}, small_tile).check();
  EXPECT_TRUE(holds(array, {backwards{3}, backwards{2}, backwards{1}}));
}

TEST(Sort, ByKeyTakesTheShorterDeviceSideLength) {
  const auto keys = make_keys<float>(1000);
  const device_array<float> input{keys};
  const device_array<int> length{std::vector{700}};
  const device_array<int> values{keys.size()};
  wp::context ctx;
  wp::sort_by_key(ctx, input.span(), wp::first(wp::counting(0, 1000), length.data()), wp::discard,
                  values.span(), wp::nans_greatest, small_tile)
      .check();
  const auto order =
      stable_order<int>(std::vector(keys.begin(), keys.begin() + 700), key_order{false, true});
  EXPECT_TRUE(holds(values, then_untouched(order, keys.size())));
}

TEST(Argsort, IndicesMustFitTheirType) {
  const auto keys = make_keys<std::int16_t>(257, key_shape::few_distinct);
  const device_array<std::int16_t> input{keys};
  const device_array<std::uint8_t> indices{keys.size()};
  wp::context ctx;
  const auto argsort = [&](int size) {
    return wp::argsort(ctx, wp::span{input.data(), size}, indices.span(), wp::descending,
                       small_tile);
  };
  EXPECT_TRUE(fails_with(argsort(257), wp::errc::length, {"256", "255"}));
  EXPECT_TRUE(is_untouched(indices));
  ASSERT_TRUE(succeeds(argsort(256)));
  const auto order =
      stable_order<std::uint8_t>(std::vector(keys.begin(), keys.end() - 1), std::greater{});
  EXPECT_TRUE(holds(indices, then_untouched(order, keys.size())));
}

TEST(Argsort, InPlaceAfterAnyNumberOfPasses) {
  wp::context ctx;
  for (const int mask : {0, 0xff, 0xffff, 0xff'ffff, -1}) {
    auto keys = make_keys<int>(2000);
    std::for_each(keys.begin(), keys.end(), [&](int& key) { key &= mask; });
    for_each_schedule(2, [&] {
      const device_array<int> array{keys};
      wp::argsort(ctx, array.span(), array.span(), small_tile).check();
      EXPECT_TRUE(holds(array, stable_order<int>(keys, std::less{}))) << mask;
      const device_array<int> other{keys};
      wp::argsort(ctx, other.span(), other.span(), by_last_digit{}, small_tile).check();
      EXPECT_TRUE(holds(other, stable_order<int>(keys, by_last_digit{}))) << mask;
    });
  }
}

TEST(Argsort, ABoolIsItsByteThroughViewsToo) {
  std::vector<std::uint8_t> bytes;
  while (bytes.size() < 9000) {
    bytes.insert(bytes.end(), {2, 0, 1, 0, 254});
  }
  const device_array<std::uint8_t> array{bytes};
  const wp::span flags{reinterpret_cast<const bool*>(array.data()), bytes.size()};
  const auto order = stable_order<int>(bytes, [](int a, int b) { return a == 0 && b != 0; });
  wp::context ctx;
  const device_array<int> sorted{bytes.size()};
  const device_array<int> selected{bytes.size()};
  wp::argsort(ctx, wp::zip(flags), sorted.span(), small_tile).check();
  wp::top_k(ctx, wp::zip(flags), wp::discard, selected.span(), 1000, wp::smallest, wp::unsorted)
      .check();
  EXPECT_TRUE(holds(sorted, order));
  EXPECT_TRUE(holds(selected, then_untouched(slice(order, 0, 1000), bytes.size())));

  // {0, 1} and {0, 2}.
  const device_array<std::uint8_t> merged{4};
  wp::merge(ctx, wp::span{flags.data() + 1, 2}, wp::reversed(wp::first(flags, 2)), merged.span(),
            small_tile)
      .check();
  EXPECT_TRUE(holds(merged, {0, 0, 1, 1}));
}

TEST(IsSorted, FindsOneInversionAnywhere) {
  constexpr std::size_t size = 20'000;
  std::vector<int> keys(size);
  std::iota(keys.begin(), keys.end(), 0);
  device_array<int> array{keys};
  const device_array<int> answer{1};
  wp::context ctx;
  using pairs = decltype(wp::detail::make_view(wp::detail::neighbours_adaptor{}, array.span()));
  using shape = wp::detail::reduction_shape<wp::detail::iterator_t<pairs>, unsigned, wp::bit_or>;
  static_assert(2 * shape::size + 2 < size);
  for (const std::size_t place : sizes_around({shape::size}, {size - 2})) {
    std::swap(keys[place], keys[place + 1]);
    array.assign(keys);
    std::swap(keys[place], keys[place + 1]);
    wp::is_sorted(ctx, array.span(), answer.data()).check();
    EXPECT_EQ(answer.front(), 0) << place;
    wp::is_sorted(ctx, wp::span{array.data(), place + 1}, answer.data()).check();
    EXPECT_EQ(answer.front(), 1) << place;
  }
}

TEST(IsSorted, ABoolIsItsByte) {
  const device_array<std::uint8_t> bytes{std::vector<std::uint8_t>{0, 2, 1, 4, 0, 7}};
  auto* flags = reinterpret_cast<bool*>(bytes.data());
  wp::context ctx;
  wp::is_sorted(ctx, wp::span{flags, 4}, flags + 5).check();
  EXPECT_EQ(bytes.read()[5], 1);
  wp::is_sorted(ctx, wp::span{flags, 5}, flags + 5).check();
  EXPECT_EQ(bytes.read()[5], 0);
}

}  // namespace
