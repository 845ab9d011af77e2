#include "waveprim/device/find.hpp"

#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/core/views.hpp"
#include "waveprim/device/bounds.hpp"

namespace {

using namespace support;

template <class T>
constexpr std::size_t tile = wp::detail::first_match_shape<T*>::size;

constexpr std::uint64_t past_32_bits = (std::uint64_t{1} << 32) + 12'345;

template <class T>
T with_parity(std::uint64_t bits, bool even) {
  return item_from<T>(even ? bits & ~std::uint64_t{1} : bits | 1);
}

/// Odd items before `first`, an even one there, and either kind after it.
template <class T>
std::vector<T> first_even_at(std::size_t size, std::size_t first) {
  random_bits random{size + first};
  std::vector<T> items;
  items.reserve(size);
  for (std::size_t i = 0; i < size; ++i) {
    items.push_back(
        with_parity<T>(random.next(), i == first || (i > first && random.below(9) == 0)));
  }
  return items;
}

template <class T, class... Options>
void check_find_if(const std::set<std::size_t>& sizes, Options... options) {
  wp::context ctx;
  const device_array<unsigned> index{1};
  random_bits random{5};
  for (const std::size_t size : sizes) {
    for (const std::size_t first : {std::size_t{0}, random.below(size + 1), size - 1, size}) {
      const device_array<T> input{first_even_at<T>(size, first), size % 5};
      ASSERT_TRUE(succeeds(wp::find_if(ctx, input.span(), index.data(), is_even{}, options...)));
      ASSERT_EQ(index.front(), std::min(first, size)) << size << " items";
    }
  }
}

TEST(FindIf, GivesTheLowestIndexOrTheLength) {
  check_find_if<int>(sizes_around({tile<int>}, {past_a_million}));
  check_find_if<std::uint8_t>(sizes_around({tile<std::uint8_t>}));
  check_find_if<record<3>>(sizes_around({tile<record<3>>}));
}

TEST(FindIf, UnderAnyScheduleWithMorePortionsThanBlocks) {
  for_each_schedule(8, [] { check_find_if<int>({96 * 3 * 1100 + 5}, wp::tuning<96, 3>); });
}

TEST(FindIf, StopsEarlyInWhateverOrderBlocksStart) {
  if (!wavesim::active()) {
    GTEST_SKIP() << "only the simulator counts";
  }
  constexpr std::size_t size = std::size_t{1} << 23;
  std::vector<int> values(size, 1);
  values[20'000] = 2;
  const device_array<int> input{values};
  const device_array<unsigned> index{1};
  wp::context ctx;
  const wavesim::schedule before = wavesim::get_schedule();
  for (const auto order : {wavesim::block_order::forward, wavesim::block_order::reverse,
                           wavesim::block_order::random}) {
    for (const unsigned resident : {1, 8}) {
      wavesim::set_schedule({before.seed, resident, order});
      wavesim::reset_counters();
      wp::find_if(ctx, input.span(), index.data(), is_even{}).check();
      // The match is in the third of 1024 tiles. Other blocks go on while it is being found.
      const std::size_t tiles = resident == 1 ? 3 : 128;
      EXPECT_LE(wavesim::read_counters().wide_bytes, tiles * tile<int> * sizeof(int));
      EXPECT_EQ(index.front(), 20'000U);
    }
  }
  wavesim::set_schedule(before);
}

struct ends_in {
  int digit;
  template <class... Types>
  __device__ bool operator()(const wp::tuple<Types...>& item) const {
    return (wp::get<0>(item) + wp::get<1>(item) + wp::get<2>(item)) % 10 == digit;
  }
};

TEST(FindIf, ReadsViewsAndRefusesASmallIndexType) {
  wp::context ctx;
  std::vector<int> values(60'000, 0);
  values[2 * 17'001] = values[2 * 29'000] = 4;
  const device_array<int> input{values};
  const device_array<std::uint8_t> bytes{std::vector<std::uint8_t>(30'000, 1), 3};
  const auto items =
      wp::zip(wp::reversed(wp::strided(input.span(), 2)), bytes.span(), wp::constant(2, 30'000));
  const device_array<std::int16_t> index{1};
  wp::find_if(ctx, items, index.data(), ends_in{7}).check();
  EXPECT_EQ(index.front(), 999);

  const device_array<unsigned> unwritten{1};
  const wp::span<int> too_long{input.data(), std::size_t{1} << 32};
  EXPECT_TRUE(fails_with(wp::find_if(ctx, too_long, unwritten.data(), is_even{}), wp::errc::length,
                         {"index"}));
  EXPECT_TRUE(
      fails_with(wp::find_if(ctx, input.span(), unwritten.data(), is_even{}, wp::tuning<48, 1>),
                 wp::errc::configuration));
  EXPECT_TRUE(is_untouched(unwritten));
}

struct is_at_least {
  std::uint64_t least;
  __device__ bool operator()(std::uint64_t item) const { return item >= least; }
};

TEST(SlowFindIf, GivesAnIndexPast32Bits) {
  // No wave ends or stores until the match, which takes longer than the usual sign of a hang.
  wavesim::set_hang_budget(10'000'000'000);
  wp::context ctx;
  const device_array<std::uint64_t> index{1};
  wp::find_if(ctx, wp::counting(std::uint64_t{0}, wp::max_length), index.data(),
              is_at_least{past_32_bits})
      .check();
  EXPECT_EQ(index.front(), past_32_bits);
}

/// Traps on a record that is not real.
struct same_number {
  __host__ __device__ bool operator()(const record<3>& item, const digits& wanted) const {
    if (!item.is_real()) {
      join::trap();
    }
    return item.number == wanted;
  }
};

TEST(Search, FindsTheFirstOccurrenceOfAPatternOfAnyLength) {
  wp::context ctx;
  const device_array<int> index{1};
  device_array<int> lengths{2};
  random_bits random{3};
  for (const std::size_t size : sizes_around({tile<std::uint8_t>}, {past_a_million})) {
    // Long runs of few letters make many near misses.
    auto text = random_runs<std::uint8_t>(size, size % 2 == 0 ? 1 : 12, size);
    for (std::uint8_t& letter : text) {
      letter %= size == past_a_million ? 40 : 3;
    }
    const device_array<std::uint8_t> input{text, size % 7};
    for (const std::size_t wanted : {0, 1, 2, 3, 16, 17, 90, 3000}) {
      const std::size_t length = size - random.below(2) * random.below(size / 4 + 1);
      const std::size_t taken = std::min(wanted, size);
      auto letters =
          slice(text, random.below(2) == 0 ? size - taken : random.below(size - taken + 1), taken);
      if (taken > 0 && random.below(3) == 0) {
        letters[random.below(2) == 0 ? taken - 1 : random.below(taken)] ^= 4;
      }
      const auto expected =
          std::search(text.begin(), text.begin() + length, letters.begin(), letters.end());
      letters.resize(taken + random.below(2), 77);
      const device_array<std::uint8_t> pattern{letters, 1};
      lengths.assign({static_cast<int>(length), static_cast<int>(taken)});
      ASSERT_TRUE(
          succeeds(wp::search(ctx, wp::first(input.span(), lengths.data()),
                              wp::first(pattern.span(), lengths.data() + 1), index.data())));
      ASSERT_EQ(index.front(), expected - text.begin())
          << taken << " in " << length << " of " << size;
    }
  }
}

TEST(Search, ComparesRecordsWithAPatternOfAnotherType) {
  wp::context ctx;
  const auto values = random_items<record<3>>(4096);
  const device_array<record<3>> input{values};
  const device_array<int> index{1};
  for (const std::size_t start : {0, 511, 512, 2047, 4076, 4095}) {
    std::vector<digits> wanted;
    for (std::size_t i = start; i < std::min(start + 20, values.size()); ++i) {
      wanted.push_back(values[i].number);
    }
    const device_array<digits> pattern{wanted};
    wp::search(ctx, input.span(), pattern.span(), index.data(), same_number{}).check();
    EXPECT_EQ(index.front(), static_cast<int>(start));
  }
}

template <class Answer, class Needle, class Find>
std::vector<Answer> answers(const std::vector<Needle>& needles, Find find) {
  std::vector<Answer> all(needles.size());
  std::transform(needles.begin(), needles.end(), all.begin(), find);
  return all;
}

TEST(Bounds, EqualTheStandardLibrarysForEveryLengthOfBothSides) {
  wp::context ctx;
  const auto sizes =
      sizes_around({wp::detail::bounds_shape<2 * sizeof(int)>::size}, {past_a_million});
  const std::vector<std::size_t> counts{sizes.begin(), std::prev(sizes.end())};
  std::size_t turn = 0;
  for (const std::size_t size : sizes) {
    for (const std::size_t count :
         {counts[turn++ % counts.size()], size == 63 ? large(past_a_million) : 2051}) {
      auto sorted = random_items<int>(size, size);
      auto sought = random_items<int>(count, size + 1);
      for (int& item : sorted) {
        item %= static_cast<int>(size / 2 + 1);
      }
      for (int& item : sought) {
        item %= static_cast<int>(size / 2 + 3);
      }
      std::sort(sorted.begin(), sorted.end());
      const device_array<int> haystack{sorted, size % 3};
      const device_array<int> needles{sought, count % 5};
      const device_array<unsigned> lower{count, 1};
      const device_array<std::int64_t> upper{count, 1};
      const device_array<std::uint8_t> found{count, size % 7};
      wp::lower_bound(ctx, haystack.span(), needles.span(), lower.span()).check();
      wp::upper_bound(ctx, haystack.span(), needles.span(), upper.span()).check();
      wp::binary_search(ctx, haystack.span(), needles.span(), found.span()).check();
      const auto first = sorted.begin();
      const auto last = sorted.end();
      SCOPED_TRACE(std::to_string(count) + " needles in " + std::to_string(size));
      ASSERT_TRUE(holds(lower, answers<unsigned>(sought, [&](int x) {
                          return std::lower_bound(first, last, x) - first;
                        })));
      ASSERT_TRUE(holds(upper, answers<std::int64_t>(sought, [&](int x) {
                          return std::upper_bound(first, last, x) - first;
                        })));
      ASSERT_TRUE(holds(found, answers<std::uint8_t>(sought, [&](int x) {
                          return std::binary_search(first, last, x);
                        })));
    }
  }
}

/// Takes its operands in one order only, and traps on a record that is not real.
struct is_above {
  __host__ __device__ bool operator()(const record<3>& item, unsigned needle) const {
    if (!item.is_real()) {
      join::trap();
    }
    return item.number.value > needle;
  }
};

TEST(Bounds, TakeRecordsAComparatorViewsAndDeviceSideLengths) {
  wp::context ctx;
  auto sorted = random_items<record<3>>(700);
  std::sort(sorted.begin(), sorted.end(),
            [](const auto& a, const auto& b) { return is_above{}(a, b.number.value); });
  const auto sought = random_items<unsigned>(3000, 2);
  const device_array<record<3>> haystack{sorted};
  const device_array<unsigned> needles{sought};
  for (const int length : {0, 1, 2, 9, 500}) {
    const device_array<int> lengths{std::vector<int>{length, 2500}};
    const device_array<std::uint16_t> places{3000};
    wp::lower_bound(ctx, wp::first(haystack.span(), lengths.data()),
                    wp::reversed(wp::first(needles.span(), lengths.data() + 1)),
                    wp::reversed(places.span()), is_above{})
        .check();
    auto expected = then_untouched<std::uint16_t>({}, 500);
    for (const unsigned needle : slice(sought, 0, 2500)) {
      expected.push_back(
          std::lower_bound(sorted.begin(), sorted.begin() + length, needle, is_above{}) -
          sorted.begin());
    }
    EXPECT_TRUE(holds(places, expected)) << length;
  }
}

TEST(Bounds, AreRightOnBothSidesOf32Bits) {
  wp::context ctx;
  const std::uint64_t top = std::uint64_t{1} << 32;
  for (const std::uint64_t length : {top - 2, top - 1, top, std::uint64_t{wp::max_length}}) {
    const device_array<std::uint64_t> places{3000};
    wp::upper_bound(ctx, wp::counting(std::uint64_t{1}, length), wp::counting(length - 1000, 3000),
                    places.span())
        .check();
    std::vector<std::uint64_t> expected(3000);
    for (std::uint64_t i = 0; i < 3000; ++i) {
      expected[i] = std::min(length - 1000 + i, length);
    }
    EXPECT_TRUE(holds(places, expected)) << length;
  }
}

TEST(Bounds, RefuseASmallIndexTypeAndOverlap) {
  wp::context ctx;
  const device_array<int> items{std::vector<int>(10, 1)};
  const device_array<unsigned> places{10};
  const wp::span<int> too_long{items.data(), std::size_t{1} << 32};
  EXPECT_TRUE(fails_with(wp::lower_bound(ctx, too_long, items.span(), places.span()),
                         wp::errc::length, {"output", "4294967296"}));
  const wp::span same_memory{reinterpret_cast<unsigned*>(items.data()), 10};
  EXPECT_TRUE(
      fails_with(wp::lower_bound(ctx, items.span(), items.span(), same_memory), wp::errc::overlap));
  EXPECT_TRUE(is_untouched(places));
}

}  // namespace
