// Scans along an axis, against plain loops on the host.
#include "waveprim/tensor/scan.hpp"

#include "support/keys.hpp"
#include "support/tensors.hpp"

namespace {

using namespace support;

template <class T>
using stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

/// Where a scan's input and output lie.
struct setting {
  placement x;
  placement y;
  int axis;

  std::string text() const {
    return "axis " + std::to_string(axis) + "; x: " + x.text() + "; y: " + y.text();
  }
};

setting dense(const dimensions& shape, int axis) { return {arrange(shape), arrange(shape), axis}; }

/// Calls `line(indices)` with the row-major indices of each line's items.
void for_each_line(const setting& where, bool is_reversed,
                   const std::function<void(const dimensions&)>& line) {
  const around_axis split{where.x.shape, where.axis};
  dimensions indices(split.length);
  for (std::int64_t which = 0; which < split.lines() && split.length > 0; ++which) {
    for (std::int64_t i = 0; i < split.length; ++i) {
      indices[i] = split.index(which, is_reversed ? split.length - 1 - i : i);
    }
    line(indices);
  }
}

enum scan_kind : std::uint8_t { inclusive = 0, exclusive = 1, backwards = 2 };

/// Compares `call(ctx, x, y, axis)` with a loop that starts each line with `first(item)` and goes
/// on with `next(fold, item)`. An exclusive scan writes `before_all` first.
template <class X, class Y, class Call, class First, class Next>
void expect_scan(const setting& where, const std::vector<stored<X>>& items, unsigned kind,
                 Call call, First first, Next next, stored<Y> before_all = untouched<stored<Y>>()) {
  SCOPED_TRACE(where.text());
  static wp::context& ctx = *new wp::context;  // Its signals stay from one shape to the next.
  const device_tensor<X> x{where.x, items};
  const device_tensor<Y> y{where.y};
  ASSERT_TRUE(succeeds(call(ctx, x.view(), y.view(), where.axis)));

  const auto input = x.read();
  std::vector<stored<Y>> expected(input.size(), before_all);
  for_each_line(where, (kind & backwards) != 0, [&](const dimensions& line) {
    auto fold = first(input[line[0]]);
    const std::size_t lag = kind & exclusive;
    for (std::size_t i = 0; i + lag < line.size(); ++i) {
      fold = i == 0 ? fold : next(fold, input[line[i]]);
      expected[line[i + lag]] = static_cast<stored<Y>>(fold);
    }
  });
  EXPECT_TRUE(same(y.read(), expected));
}

const auto itself = [](auto item) { return item; };

template <class T>
std::vector<T> items_for(const setting& where) {
  return random_items<T>(volume(where.x.shape), where.x.room);
}

/// A library operator, whose kernel ignores the gaps in a tile.
void expect_sums(const setting& where) {
  const auto items = items_for<unsigned>(where);
  expect_scan<unsigned, unsigned>(
      where, items, inclusive,
      [](wp::context& ctx, auto x, auto y, int axis) {
        return wp::scan_axis(ctx, x, y, axis, wp::op::sum{});
      },
      itself, std::plus<>{});
  expect_scan<unsigned, unsigned>(
      where, items, backwards,
      [](wp::context& ctx, auto x, auto y, int axis) {
        return wp::scan_axis(ctx, x, y, axis - x.rank(), wp::plus{}, wp::reverse);
      },
      itself, std::plus<>{});
}

/// An operator that tells left from right, and traps on anything but real items.
template <class Record>
void expect_joins(const setting& where, bool is_reversed) {
  expect_scan<Record, Record>(
      where, items_for<Record>(where), is_reversed ? backwards : inclusive,
      [&](wp::context& ctx, auto x, auto y, int axis) {
        return is_reversed ? wp::scan_axis(ctx, x, y, axis, join{0}, wp::reverse)
                           : wp::scan_axis(ctx, x, y, axis, join{0});
      },
      itself, join{0});
}

void expect_exclusive_joins(const setting& where) {
  using item = record<4>;
  const item initial = item::from(77);
  const device_array<item> on_device{std::vector{initial}};
  expect_scan<item, item>(
      where, items_for<item>(where), exclusive,
      [&](wp::context& ctx, auto x, auto y, int axis) {
        return wp::scan_axis(ctx, x, y, axis, wp::on_device(on_device.data()), join{0},
                             wp::exclusive);
      },
      [&](const item& first) { return join{0}(initial, first); }, join{0}, initial);
}

void for_random_settings(int count, std::uint64_t seed, std::int64_t most,
                         const std::function<void(const setting&)>& check) {
  random_bits random{seed};
  for (int turn = 0; turn < count && !testing::Test::HasFailure(); ++turn) {
    const int rank = 1 + turn % 8;
    const dimensions shape = random_shape(random, rank, most);
    const auto kinds = static_cast<unsigned>(random.next());
    const std::uint64_t order = random.next();
    const placement y = arrange(shape, kinds & any_output, order);
    const placement x =
        turn % 3 == 0 ? y : arrange(shape, kinds >> 8 & any_input, order + turn % 2);
    check({x, y, static_cast<int>(random.below(rank))});
  }
}

/// Tiles of whole rows, and strips side by side and one below another, each also cut short.
void for_each_kind_of_tile(const std::function<void(const setting&)>& check) {
  for (const dimensions& shape : {dimensions{3, 8009, 1},
                                  {1201, 7, 1},
                                  {2, 2503, 3},
                                  {40, 9, 37},
                                  {2, 467, 131},
                                  {3, 7, 203}}) {
    check(dense(shape, 1));
  }
}

TEST(ScanAxis, TakesEveryAxisOfEveryRank) {
  const dimensions longest{3, 2, 5, 1, 2, 7, 2, 3};
  for (int rank = 1; rank <= 8; ++rank) {
    for (int axis = 0; axis < rank; ++axis) {
      expect_sums(dense({longest.begin(), longest.begin() + rank}, axis));
    }
  }
}

TEST(ScanAxis, TakesLengthsAroundThreadsAndTiles) {
  for (const int length :
       {0, 1, 2, 4, 28, 29, 30, 116, 117, 465, 1857, 7423, 7424, 7425, 14848, 14849}) {
    expect_sums(dense({8000 / (length + 1) + 2, length}, 1));
  }
  for (const int length : {4, 115, 116, 117, 463, 464, 465}) {
    expect_sums(dense({length, 132}, 0));
  }
}

TEST(ScanAxis, TakesAnyNumberOfColumns) {
  for (const int width : {0, 2, 3, 4, 13, 32, 33, 64, 65, 127, 128, 129, 192, 257}) {
    expect_sums(dense({2, 14'000 / (width + 1), width}, 1));
  }
}

TEST(ScanAxis, TakesPaddedAndTransposedTensors) {
  const dimensions shape{3, 13'003};
  const placement padded{shape, {13'010, 1}, 0, 2 * 13'010 + 13'003};
  const placement transposed{shape, {1, 3}, 0, volume(shape)};
  const placement mirrored{shape, {-13'003, -1}, volume(shape) - 1, volume(shape)};
  for (const placement& other : {padded, transposed, mirrored}) {
    for (const int axis : {0, 1}) {
      expect_sums({other, arrange(shape), axis});
      expect_sums({arrange(shape), other, axis});
    }
  }
}

TEST(ScanAxis, TakesPaddedLinesOfWholePackets) {
  for (const dimensions& shape : {dimensions{9, 1000, 1}, {70, 60, 2}, {2100, 1, 4}}) {
    const std::int64_t pitch = shape[1] * shape[2] + 8;
    const placement padded{shape, {pitch, shape[2], 1}, 0, shape[0] * pitch - 8};
    expect_sums({padded, padded, 1});
  }
}

TEST(ScanAxis, TakesAlignedRowsThatEndWithinAPacket) {
  for (const std::int64_t width : {67, 130}) {
    const std::int64_t pitch = (width + 3) / 4 * 4;
    const placement padded{{150, width}, {pitch, 1}, 0, 149 * pitch + width};
    expect_sums({padded, padded, 0});
  }
}

TEST(ScanAxis, SumsRandomTensors) { for_random_settings(80, 1, 20'000, expect_sums); }

TEST(ScanAxis, KeepsTheOrderOfOperandsAndShowsOnlyRealItems) {
  int turn = 0;
  const auto check = [&](const setting& where) {
    expect_joins<record<3>>(where, ++turn % 2 == 0);
    expect_exclusive_joins(where);
  };
  for_each_kind_of_tile(check);
  for_random_settings(40, 2, 8000, check);
}

TEST(ScanAxis, TakesLargeRecords) {
  for (const dimensions& shape : {dimensions{2, 75, 1}, {2, 31, 5}, {1, 19, 19}, {2, 3, 19}}) {
    expect_joins<record<65>>(dense(shape, 1), false);
  }
}

TEST(ScanAxis, LooksBackUnderAnySchedule) {
  for_each_schedule(4, [] {
    // With one resident block at a time, or many, chains are shorter or longer than a window.
    for (const dimensions& shape : {dimensions{70'001, 1}, {9001, 5}, {307, 65}, {601, 130}}) {
      expect_joins<record<3>>(dense(shape, 0), false);
    }
    expect_sums(dense({2, 4001, 20}, 1));
  });
}

TEST(ScanAxis, WorksInPlace) {
  wp::context ctx;
  const auto check = [&](const setting& where) {
    std::vector<unsigned> sums = items_for<unsigned>(where);
    const device_tensor<unsigned> y{where.y, sums};
    ASSERT_TRUE(succeeds(wp::scan_axis(ctx, y.view(), y.view(), where.axis, wp::op::sum{})));
    for_each_line(where, false, [&](const dimensions& line) {
      for (std::size_t i = 1; i < line.size(); ++i) {
        sums[line[i]] += sums[line[i - 1]];
      }
    });
    EXPECT_TRUE(same(y.read(), sums)) << where.text();
  };
  for_each_schedule(1, [&] { for_each_kind_of_tile(check); });
  for_random_settings(16, 3, 20'000, check);
}

TEST(ScanAxis, SumsHalvesAsFloatsWithinRounding) {
  wp::context ctx;
  for_each_kind_of_tile([&](const setting& where) {
    random_bits random{4};
    std::vector<wp::half> items(volume(where.x.shape));
    for (wp::half& item : items) {
      item = wp::half(static_cast<float>(random.below(60'000)) / 7);  // Few fit in a half's sum.
    }
    const device_tensor<wp::half> x{where.x, items};
    const device_tensor<float> y{where.y};
    ASSERT_TRUE(succeeds(wp::scan_axis(ctx, x.view(), y.view(), 1, wp::op::sum{}, wp::exclusive)));
    const std::vector<float> sums = y.read();
    for_each_line(where, false, [&](const dimensions& line) {
      ASSERT_EQ(bits_of(sums[line[0]]), 0U) << "a sum starts from +0";
      double sum = 0;
      for (std::size_t i = 0; i < line.size(); sum += value_of(items[line[i++]])) {
        ASSERT_NEAR(sums[line[i]], sum, sum * static_cast<double>(i) * 0x1p-24);
      }
    });
  });
}

TEST(ScanAxis, CarriesNansAndInfinitiesThroughAMaximum) {
  wp::context ctx;
  for_each_kind_of_tile([&](const setting& where) {
    const auto items = make_keys<wp::bfloat16>(volume(where.x.shape));
    const device_tensor<wp::bfloat16> x{where.x, items};
    const device_tensor<wp::bfloat16> y{where.y};
    ASSERT_TRUE(succeeds(wp::scan_axis(ctx, x.view(), y.view(), 1, wp::op::max{})));
    const auto results = y.read();
    for_each_line(where, false, [&](const dimensions& line) {
      double greatest = -HUGE_VAL;
      for (const std::int64_t index : line) {
        const double item = value_of(items[index]);
        greatest = std::isnan(item) || item > greatest ? item : greatest;
        const double result = value_of(results[index]);
        ASSERT_TRUE(std::isnan(greatest) ? std::isnan(result) : result == greatest) << index;
      }
    });
  });
}

TEST(ScanAxis, MultipliesDoublesFromAnInitialValue) {
  for_each_kind_of_tile([](const setting& where) {
    std::vector<double> items = items_for<double>(where);
    std::replace(items.begin(), items.end(), 0.0, -1.0);
    expect_scan<double, double>(
        where, items, inclusive,
        [](wp::context& ctx, auto x, auto y, int axis) {
          return wp::scan_axis(ctx, x, y, axis, 3, wp::op::product{});
        },
        [](double item) { return 3 * item; }, std::multiplies<>{});
  });
}

TEST(ScanAxis, CountsBoolsInTheTypeOfTheOutput) {
  const auto check = [](const setting& where) {
    std::vector<std::uint8_t> bytes = items_for<std::uint8_t>(where);
    for (std::uint8_t& byte : bytes) {
      byte &= 6;
    }
    expect_scan<bool, std::int64_t>(
        where, bytes, inclusive,
        [](wp::context& ctx, auto x, auto y, int axis) {
          return wp::scan_axis(ctx, x, y, std::int8_t(axis), wp::op::sum{});
        },
        [](std::uint8_t byte) { return std::int64_t{byte != 0}; },
        [](std::int64_t count, std::uint8_t byte) { return count + (byte != 0); });
  };
  for_each_kind_of_tile(check);
  for_random_settings(8, 5, 8000, check);
}

TEST(ScanAxis, StartsAMinimumFromTheExtremeOfTheOutputAndNarrowsOnRequest) {
  const auto lowest_byte = [](int item) { return (item & 127) - (item & 128); };
  for_each_kind_of_tile([&](const setting& where) {
    expect_scan<int, std::int16_t>(
        where, items_for<int>(where), exclusive | backwards,
        [](wp::context& ctx, auto x, auto y, int axis) {
          return wp::scan_axis(ctx, x, y, axis, wp::op::min{}, wp::reverse, wp::exclusive,
                               wp::accumulate_as<std::int8_t>);
        },
        lowest_byte, [&](int least, int item) { return std::min(least, lowest_byte(item)); },
        INT16_MAX);
  });
}

TEST(ScanAxis, RefusesBadArgumentsAndWritesNothing) {
  wp::context ctx;
  const device_array<unsigned> memory{64};
  const wp::tensor_view x{memory.data(), {4, 6}};
  const wp::tensor_view y{memory.data() + 32, {4, 6}};
  const auto scan = [&](auto from, auto to, std::int64_t axis) {
    return wp::scan_axis(ctx, from, to, axis, wp::op::sum{});
  };
  EXPECT_TRUE(fails_with(scan(x, y, 2), wp::errc::configuration, {"scan_axis", "is 2", "2 axes"}));
  EXPECT_TRUE(fails_with(scan(x, y, -3), wp::errc::configuration, {"is -3"}));
  EXPECT_TRUE(fails_with(wp::scan_axis(ctx, x, y, 9, wp::op::sum{}, wp::reverse),
                         wp::errc::configuration, {"is 9"}));
  EXPECT_TRUE(
      fails_with(scan(x, wp::permute(y, {1, 0}), 0), wp::errc::length, {"[6, 4]", "[4, 6]"}));
  EXPECT_TRUE(fails_with(scan(x, wp::tensor_view{memory.data() + 23, {4, 6}}, 0), wp::errc::overlap,
                         {"x", "y"}));
  EXPECT_TRUE(fails_with(scan(x, wp::flip(x, 1), 1), wp::errc::overlap, {"x", "y"}));
  EXPECT_TRUE(fails_with(scan(x, wp::tensor_view{y.data(), {4, 6}, {0, 1}}, 1), wp::errc::overlap,
                         {"y overlaps itself"}));
  EXPECT_TRUE(is_untouched(memory));
}

TEST(ScanAxis, ReplaysInAGraphOnExactlyItsDirtyScratch) {
  const stream queue;
  const setting where = dense({701, 130}, 0);
  device_tensor<unsigned> x{where.x};
  const device_tensor<unsigned> y{where.y};
  const auto scan = [&](wp::context& ctx) {
    return wp::scan_axis(ctx, x.view(), y.view(), 0, wp::op::sum{});
  };
  wp::context owning{queue.get()};
  const device_array<unsigned char> scratch{wp::scratch_bytes(owning, scan).bytes, 1};
  wp::context too_small{queue.get(), scratch.data(), scratch.size() - 1};
  EXPECT_TRUE(fails_with(scan(too_small), wp::errc::scratch));
  wp::context fixed{queue.get(), scratch.data(), scratch.size()};
  ASSERT_TRUE(succeeds(owning.reserve(scratch.size())));

  std::uint64_t seed = 0;
  for (wp::context* ctx : {&fixed, &owning}) {
    const graph captured{queue.get(), [&] { ASSERT_TRUE(succeeds(scan(*ctx))); }};
    for (int replay = 0; replay < 2; ++replay) {
      std::vector<unsigned> sums = random_items<unsigned>(x.view().size(), ++seed);
      x.assign(sums);
      captured.replay();
      for (std::size_t i = 130; i < sums.size(); ++i) {
        sums[i] += sums[i - 130];
      }
      EXPECT_TRUE(same(y.read(), sums));
    }
  }
}

TEST(ScanAxis, NeverNeedsLessScratchAsALengthGrows) {
  wp::context ctx;
  const auto bytes = [&](const dimensions& shape) {
    const wp::tensor_view<unsigned> x{nullptr, shape};
    return wp::scratch_bytes(ctx,
                             [&](wp::context& measuring) {
                               return wp::scan_axis(measuring, x, x, 1, wp::op::sum{});
                             })
        .bytes;
  };
  for (const dimensions& shape : {dimensions{1, 60, 1}, {3, 401, 86}, {50, 4, 200}}) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int length = 0; length < 500; ++length) {
        ASSERT_LE(bytes(with_length(shape, axis, length)),
                  bytes(with_length(shape, axis, length + 1)))
            << testing::PrintToString(with_length(shape, axis, length));
      }
    }
  }
  EXPECT_GT(bytes({1, 100'000, 1}), 0U);
}

}  // namespace
