// What tables of columns need: descending members of a key, bit masks, and tuples of operators.
#include "support/keys.hpp"
#include "support/runs.hpp"
#include "waveprim/device/bounds.hpp"
#include "waveprim/device/pack_flags.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/reduce_by_key.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/scan_by_key.hpp"
#include "waveprim/device/segmented_reduce.hpp"
#include "waveprim/device/segmented_scan.hpp"
#include "waveprim/device/select.hpp"
#include "waveprim/device/sort.hpp"
#include "waveprim/device/top_k.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/tensor/reduce.hpp"
#include "waveprim/tensor/scan.hpp"

namespace {

using namespace support;

constexpr auto tile = wp::tuning<64, 3>;

struct trade {
  double price;
  std::int8_t venue;
  std::uint8_t unused[7];
};

struct venue_price_venue {
  __device__ wp::tuple<std::int8_t, double, std::int8_t> operator()(const trade& item) const {
    return {item.venue, item.price, item.venue};
  }
};

TEST(DescendingMembers, TurnOneColumnRoundInSortsSearchesAndTopK) {
  constexpr std::size_t size = 3000;
  const auto firsts = make_keys<short>(size, key_shape::few_distinct);
  const auto seconds = make_keys<float>(size);
  std::vector<unsigned> rows(size);
  std::iota(rows.begin(), rows.end(), 0);
  const auto by_columns = [&](key_order first, key_order second) {
    return stable_order(rows, [&](unsigned a, unsigned b) {
      return firsts[a] != firsts[b] ? first(firsts[a], firsts[b]) : second(seconds[a], seconds[b]);
    });
  };
  const device_array<short> first_column{firsts};
  const device_array<float> second_column{seconds};
  const device_array<unsigned> indices{size};
  const auto keys = wp::zip(first_column.span(), second_column.span());
  wp::context ctx;

  wp::top_k(ctx, keys, wp::discard, indices.span(), 50, wp::descending_members<0>, tile).check();
  EXPECT_TRUE(holds_what_fits(indices, slice(by_columns({false}, {true, true}), 0, 50)));

  const auto order = by_columns({false}, {true});
  wp::sort(ctx, keys, keys, wp::descending_members<1>, tile).check();
  EXPECT_TRUE(holds(first_column, gathered(firsts, order)));
  EXPECT_TRUE(holds(second_column, gathered(seconds, order)));

  wp::binary_search(ctx, keys, keys, indices.span(), wp::descending, wp::descending_members<0>,
                    tile)
      .check();
  EXPECT_TRUE(holds(indices, std::vector<unsigned>(size, 1)));
}

TEST(DescendingMembers, ServeADecomposerOfAnyWidth) {
  const auto venues = make_keys<std::int8_t>(2000, key_shape::few_distinct);
  const auto prices = make_keys<double>(venues.size());
  std::vector<trade> trades;
  trades.reserve(venues.size());
  for (std::size_t i = 0; i < venues.size(); ++i) {
    trades.push_back({prices[i], venues[i], {}});
  }
  const device_array<trade> input{trades};
  const device_array<unsigned> indices{trades.size()};
  wp::context ctx;
  wp::argsort(ctx, input.span(), indices.span(), wp::decomposer(venue_price_venue{}),
              wp::descending_members<1, 2>, tile)
      .check();
  EXPECT_TRUE(holds(indices, stable_order(trades, [](const trade& a, const trade& b) {
                      return a.venue != b.venue ? a.venue < b.venue
                                                : key_order{true}(a.price, b.price);
                    })));
}

template <class Word>
std::vector<Word> packed(const std::vector<std::uint8_t>& flags, std::size_t first_bit = 0) {
  constexpr std::size_t bits = 8 * sizeof(Word);
  std::vector<Word> words((first_bit + flags.size() + bits - 1) / bits);
  for (std::size_t i = 0; i < flags.size(); ++i) {
    words[(first_bit + i) / bits] |= static_cast<Word>(Word{flags[i]} << (first_bit + i) % bits);
  }
  return words;
}

std::vector<std::uint8_t> random_flags(std::size_t size) {
  std::vector<std::uint8_t> flags = random_items<std::uint8_t>(size, size);
  for (std::uint8_t& flag : flags) {
    flag %= 2;
  }
  return flags;
}

TEST(BitFlags, ReadAMaskFromAnyBitOnAndNoBytePastIt) {
  wp::context ctx;
  for (const std::size_t size : sizes_around({5120})) {
    SCOPED_TRACE(size);
    const std::size_t first_bit = size * 5 % 19;
    const auto flags = random_flags(size);
    const device_array<std::uint8_t> mask{packed<std::uint8_t>(flags, first_bit)};
    const auto view = wp::bit_flags(mask.span(), size, first_bit);
    const auto items = random_items<int>(size);
    const device_array<int> input{items};
    const device_array<int> kept{size};
    const device_array<int> count{1};
    const device_array<std::uint8_t> bytes{size};
    const device_array<std::uint8_t> backwards{size};
    wp::select(ctx, input.span(), view, kept.span(), count.data()).check();
    wp::copy(ctx, view, bytes.span()).check();
    wp::copy(ctx, wp::reversed(view), backwards.span()).check();
    std::vector<int> expected;
    for (std::size_t i = 0; i < size; ++i) {
      expected.insert(expected.end(), flags[i], items[i]);
    }
    ASSERT_TRUE(holds_what_fits(kept, expected));
    ASSERT_TRUE(holds(bytes, flags));
    ASSERT_TRUE(holds(backwards, {flags.rbegin(), flags.rend()}));
  }
}

TEST(BitFlags, RefuseAShortMaskAndAnOutputThatOverlapsIt) {
  const device_array<std::uint8_t> mask{8};
  wp::context ctx;
  EXPECT_TRUE(fails_with(wp::copy(ctx, wp::bit_flags(mask.span(), 60, 5), wp::discard),
                         wp::errc::length, {"60 bits from bit 5", "has 64"}));
  EXPECT_TRUE(
      fails_with(wp::copy(ctx, wp::bit_flags(mask.span(), 8), mask.span()), wp::errc::overlap));
}

template <class Flag, class Word, class... Options>
void check_packing(Options... options) {
  wp::context ctx;
  for (const std::size_t size : sizes_around({4096})) {
    SCOPED_TRACE(size);
    const auto flags = random_flags(size);
    std::vector<Flag> items(size + 9, Flag{6});
    std::transform(flags.begin(), flags.end(), items.begin(),
                   [](int flag) { return static_cast<Flag>(flag == 0 ? 0 : 6); });
    const device_array<Flag> input{items, size % 3};
    const device_array<std::size_t> length{std::vector{size}};
    const device_array<Word> mask{size / sizeof(Word) / 8 + 3};
    wp::pack_flags(ctx, wp::first(input.span(), length.data()), mask.span(), options...).check();
    ASSERT_TRUE(holds_what_fits(mask, packed<Word>(flags)));
  }
}

TEST(PackFlags, ClearsTheRestOfTheLastWordAndLeavesLaterOnes) {
  check_packing<std::uint8_t, std::uint8_t>();
  check_packing<float, std::uint32_t>();
  check_packing<std::int64_t, std::uint64_t>(wp::tuning<32, 1>);
}

TEST(TupleOfOperators, AppliesOneToEachMemberInEveryKindOfReductionAndScan) {
  using pair = wp::tuple<int, float>;
  constexpr std::size_t size = 1000;
  const auto ints = random_items<int>(size);
  const auto floats = inexact_floats(size);
  const std::vector<int> sums = inclusive<int>(ints.begin(), size, wp::plus{});
  const std::vector<float> peaks = inclusive<float>(floats.begin(), size, wp::maximum{});
  std::vector<pair> scanned;
  scanned.reserve(size);
  for (std::size_t i = 0; i < size; ++i) {
    scanned.emplace_back(sums[i], peaks[i]);
  }
  const device_array<int> first{ints};
  const device_array<float> second{floats};
  const auto in = wp::zip(first.span(), second.span());
  const wp::tuple op{wp::plus{}, wp::maximum{}};
  const device_array<pair> pairs{size};
  const wp::tensor_view x{pairs.data(), {size}};
  wp::context ctx;
  wp::copy(ctx, in, pairs.span()).check();
  const auto expect = [&](const std::vector<pair>& expected, auto call) {
    const device_array<pair> output{expected.size()};
    ASSERT_TRUE(succeeds(call(output.span(), wp::tensor_view{output.data(), {expected.size()}})));
    EXPECT_TRUE(holds(output, expected));
  };
  const auto one_run = wp::constant(0, size);
  expect({scanned.back()},
         [&](auto out, auto) { return wp::reduce(ctx, in, out.data(), pair{0, 0}, op, tile); });
  expect({scanned.back()}, [&](auto, auto y) { return wp::reduce_axis(ctx, x, y, 0, op); });
  const device_array<int> runs{1};
  expect({scanned.back()}, [&](auto out, auto) {
    return wp::reduce_by_key(ctx, one_run, in, wp::discard, out, runs.data(), op, tile);
  });
  expect({scanned.back()}, [&](auto out, auto) {
    return wp::segmented_reduce(ctx, in, wp::fixed_segments(size), out, pair{0, 0}, op, tile);
  });
  expect(scanned, [&](auto out, auto) { return wp::inclusive_scan(ctx, in, out, op, tile); });
  expect(scanned, [&](auto out, auto) {
    return wp::inclusive_scan_by_key(ctx, one_run, in, out, op, tile);
  });
  expect(scanned, [&](auto out, auto) {
    return wp::segmented_inclusive_scan(ctx, in, wp::fixed_segments(size), out, op, tile);
  });
  expect(scanned, [&](auto, auto y) {
    return wp::scan_axis(ctx, x, y, 0, wp::tuple{wp::op::sum{}, wp::op::max{}});
  });
}

}  // namespace
