#include "waveprim/device/scan_by_key.hpp"

#include "support/runs.hpp"

namespace {

using namespace support;

constexpr std::size_t key_tile = wp::detail::keyed_shape<int, int>::size;
constexpr std::size_t flag_tile = wp::detail::keyed_shape<std::uint8_t, int>::size;

/// Runs `scan(keys, values, output)` into another array, and in place on each input that fits.
template <class Key, class T, class Scan>
void check_scan(const std::vector<Key>& host_keys, const std::vector<T>& host_values,
                const std::vector<T>& expected, Scan scan) {
  const std::size_t size = host_keys.size();
  const device_array<Key> keys{host_keys, size % 3};
  device_array<T> values{host_values, size / 2 % 5};
  const device_array<T> output{size + 2, size % 7};
  ASSERT_TRUE(succeeds(scan(keys.span(), values.span(), output.span())));
  ASSERT_TRUE(holds_what_fits(output, expected));
  ASSERT_TRUE(succeeds(scan(keys.span(), values.span(), values.span())));
  ASSERT_TRUE(holds(values, expected)) << "in place on the values";
  if constexpr (std::is_same_v<Key, T>) {
    values.assign(host_values);
    ASSERT_TRUE(succeeds(scan(keys.span(), values.span(), keys.span())));
    ASSERT_TRUE(holds(keys, expected)) << "in place on the keys";
  }
}

void check_sums(const std::vector<int>& keys) {
  wp::context ctx;
  const auto values = random_items<int>(keys.size());
  check_scan(keys, values, scanned_runs<int>(run_bounds(keys), values, true, wp::plus{}),
             [&](auto... arrays) { return wp::inclusive_scan_by_key(ctx, arrays..., wp::plus{}); });
}

TEST(ScanByKey, SumsAroundEveryEdge) {
  for_each_shape(sizes_around({key_tile}, {past_a_million}), [](auto size, auto run_length) {
    check_sums(keys_in_runs<int>(size, run_length));
  });
}

constexpr auto small_tile = wp::tuning<96, 3>;
constexpr std::size_t small_tile_size = 96 * 3;

void check_joins(const std::vector<record<3>>& keys) {
  wp::context ctx;
  const join op{0};
  const same_group equal{0};
  const auto bounds = run_bounds(keys, equal);
  const auto values = random_items<record<3>>(keys.size());
  check_scan(keys, values, scanned_runs<record<3>>(bounds, values, true, op), [&](auto... arrays) {
    return wp::inclusive_scan_by_key(ctx, arrays..., op, equal, small_tile);
  });
  const auto initial = record<3>::from(99);
  const device_array<record<3>> stored{std::vector{initial}};
  check_scan(keys, values, scanned_runs<record<3>>(bounds, values, false, op, initial),
             [&](auto... arrays) {
               return wp::exclusive_scan_by_key(ctx, arrays..., wp::on_device(stored.data()), op,
                                                equal, small_tile);
             });
}

TEST(ScanByKey, KeepsTheOrderOfRecordsAndSeesOnlyRealOnes) {
  for_each_shape(sizes_around({small_tile_size}), [](auto size, auto run_length) {
    check_joins(keys_in_runs<record<3>>(size, run_length));
  });
}

/// Runs of whole tiles, and of a little more, so that many end exactly where a tile does.
std::vector<int> keys_by_tile(std::size_t tile, std::size_t tiles) {
  std::vector<int> keys;
  for (const int key : random_runs<int>(tiles, 3)) {
    keys.insert(keys.end(), tile, key);
    keys.back() += keys.size() / tile % 5 == 0 ? 1 : 0;
  }
  return keys;
}

TEST(ScanByKey, InPlaceUnderAnyScheduleWhenRunsEndWithTiles) {
  std::vector<record<3>> records;
  for (const int key : keys_by_tile(small_tile_size, 80)) {
    records.push_back(record<3>{{static_cast<std::uint32_t>(key * 4U + records.size() % 4), 1}});
  }
  for_each_schedule(6, [&] {
    check_sums(keys_by_tile(key_tile, 12));
    check_joins(records);
  });
}

TEST(ScanByKey, OfTwoOperandsTheFirstMayBeTheInitialValue) {
  wp::context ctx;
  for_each_shape({0, 1, 3073, 20'000}, [&](auto size, auto run_length) {
    const auto keys = keys_in_runs<std::int16_t>(size, run_length);
    const auto values = random_items<digits>(size);
    const digits initial = digits::from(99);
    check_scan(keys, values, scanned_runs<digits>(run_bounds(keys), values, true, join{0}, initial),
               [&](auto... arrays) {
                 return wp::inclusive_scan_by_key(ctx, arrays..., initial, join{0});
               });
  });
}

TEST(ScanByFlags, RestartsWithTheInitialValueAtEachHead) {
  wp::context ctx;
  for_each_shape(sizes_around({flag_tile}), [&](auto size, auto run_length) {
    const auto bounds = run_bounds(keys_in_runs<int>(size, run_length));
    std::vector<std::uint8_t> heads(size);  // The first item is a head without a flag.
    for (std::size_t i = 1; i + 1 < bounds.size(); ++i) {
      heads[bounds[i]] = 1 << i % 8;
    }
    const auto items = random_items<int>(size);
    check_scan(heads, items, scanned_runs<int>(bounds, items, false, wp::plus{}, 5),
               [&](auto flags, auto input, auto output) {
                 return wp::exclusive_scan_by_flags(ctx, input, flags, output, 5, wp::plus{});
               });
    const auto records = random_items<record<3>>(size);
    check_scan(heads, records, scanned_runs<record<3>>(bounds, records, true, join{0}),
               [&](auto flags, auto input, auto output) {
                 return wp::inclusive_scan_by_flags(ctx, input, flags, output, join{0},
                                                    wp::tuning<64, 1>);
               });
  });
}

struct starts_three_hundred {
  __device__ bool operator()(int index) const { return index % 300 == 0; }
};

TEST(ScanByFlags, ViewsADeviceSideLengthAndANarrowAccumulator) {
  wp::context ctx;
  const device_array<int> length{std::vector<int>{700}};
  const device_array<int> output{1000};
  wp::inclusive_scan_by_flags(ctx, wp::first(wp::constant(1, 1000), length.data()),
                              wp::transformed(wp::counting(0, 1000), starts_three_hundred{}),
                              wp::reversed(output.span()), 2, wp::plus{},
                              wp::accumulate_as<std::uint8_t>, wp::tuning<32, 4>)
      .check();
  std::vector<int> expected = then_untouched<int>({}, 1000);
  for (int i = 0; i < 700; ++i) {
    expected[999 - i] = (i % 300 + 3) % 256;
  }
  EXPECT_TRUE(holds(output, expected));
}

TEST(ScanByKey, ReproducibleBitsSurviveSchedulesAndAlignments) {
  wp::context ctx;
  const std::size_t size = 120'000;
  const auto host_keys = keys_in_runs<int>(size, 25'000);
  const auto host_values = inexact_floats(size);
  std::vector<float> first;
  std::size_t offset = 0;
  for_each_schedule(6, [&] {
    const device_array<int> keys{host_keys, ++offset};
    const device_array<float> values{host_values, offset / 2};
    const device_array<float> sums{size, offset};
    wp::inclusive_scan_by_key(ctx, keys.span(), values.span(), sums.span(), 0, wp::plus{},
                              wp::reproducible)
        .check();
    first = first.empty() ? sums.read() : first;
    EXPECT_TRUE(holds(sums, first));
  });
  const auto exact = scanned_runs<double>(run_bounds(host_keys), host_values, true, wp::plus{});
  for (std::size_t i = 0; i < size; ++i) {
    ASSERT_NEAR(first[i], exact[i], exact[i] * 1e-5);
  }
}

TEST(ScanByKey, RefusesPartialOverlapAndMismatchedLengths) {
  wp::context ctx;
  const device_array<int> keys{301};
  const device_array<int> values{300};
  const device_array<std::uint8_t> heads{299};
  const auto scan = [&](wp::span<int> by, wp::span<int> output) {
    return wp::inclusive_scan_by_key(ctx, by, values.span(), output, wp::plus{});
  };
  EXPECT_TRUE(fails_with(scan({keys.data(), 300}, {keys.data() + 1, 300}), wp::errc::overlap,
                         {"output", "keys"}));
  EXPECT_TRUE(fails_with(scan(keys.span(), keys.span()), wp::errc::length, {"values", "301"}));
  EXPECT_TRUE(fails_with(scan({keys.data(), 300}, {values.data(), 299}), wp::errc::length,
                         {"output", "299"}));
  EXPECT_TRUE(fails_with(
      wp::exclusive_scan_by_flags(ctx, values.span(), heads.span(), keys.span(), 5, wp::plus{}),
      wp::errc::length, {"heads", "299"}));
  EXPECT_TRUE(is_untouched(keys) && is_untouched(values));
}

}  // namespace
