// Top-k of a whole sequence and of segments. Each set of types is compiled once, and then serves
// many tests; most take a device-side length, which may also be the whole capacity.
#include "waveprim/device/top_k.hpp"

#include "support/best.hpp"
#include "support/checks.hpp"
#include "waveprim/core/views.hpp"

namespace {

using namespace support;
using indices = std::vector<std::uint32_t>;
using wp::errc;

constexpr std::size_t piece = 8192;  // Of floats.

template <class T>
device_array<T> on_device(T value) {
  return device_array<T>{std::vector<T>{value}};
}

template <class Integer>
wp::status best_floats(wp::context& ctx, wp::span<float> keys, std::size_t* length,
                       wp::span<float> best, wp::span<std::uint32_t> where, Integer k) {
  return wp::top_k(ctx, wp::first(keys, length), best, where, k);
}

void check_floats(const std::vector<float>& keys, std::size_t k, std::size_t length = SIZE_MAX) {
  SCOPED_TRACE(std::to_string(k) + " of " + std::to_string(keys.size()));
  wp::context ctx;
  const std::size_t room = std::min(k, keys.size()) + 1;
  const device_array<float> input{keys, k % 4};
  const device_array<float> best{room, 1};
  const device_array<std::uint32_t> where{room, 3};
  ASSERT_TRUE(succeeds(
      best_floats(ctx, input.span(), on_device(length).data(), best.span(), where.span(), k)));
  const indices expected =
      best_indices(keys.data(), std::min(length, keys.size()), k, greatest_first);
  EXPECT_TRUE(holds(where, then_untouched(expected, room)));
  EXPECT_TRUE(holds(best, then_untouched(gathered(keys, expected), room)));
}

TEST(TopK, TheLowestIndexWinsTies) {
  wp::context ctx;
  const device_array<float> input{{5, 7, 7, 1}};
  const device_array<float> best{2};
  const device_array<std::uint32_t> where{2};
  best_floats(ctx, input.span(), on_device<std::size_t>(4).data(), best.span(), where.span(),
              std::int8_t{2})
      .check();
  EXPECT_TRUE(holds(where, {1, 2}));
}

TEST(TopK, NansOfEitherSignAreGreatest) {
  std::vector<float> keys(129);
  std::iota(keys.begin(), keys.end(), 0.0F);
  std::fill_n(keys.begin(), 6, -NAN);
  check_floats(keys, 8);
}

TEST(TopK, BothSidesOfEachSizeAndK) {
  int turn = 0;
  for (const std::size_t size : {0, 1, 255, 1280, 1281, 4096, 4097, 8192, 8193, 20'000}) {
    for (const std::size_t k : {0, 1, 256, 257, 1024, 1025, 19'999, 1 << 30}) {
      check_floats(make_keys<float>(size, key_shapes[++turn % 5], size + k), k);
    }
  }
}

TEST(TopK, EveryShapeThroughEveryRound) {
  std::size_t turn = 0;
  for_each_schedule(5, [&] {
    // With such a k, 32 pieces make a group.
    const auto keys = make_keys<float>(32 * piece + turn * 100, key_shapes[(turn + 4) % 5]);
    check_floats(keys, 1024 - turn);
    check_floats(keys, turn % 2 == 0 ? 3 : 9000);
    ++turn;
  });
}

TEST(TopK, ADeviceSideLength) {
  const auto keys = make_keys<float>(34 * piece, key_shape::few_distinct);
  for (const std::size_t length : {0, 5, 8192, 8200, 30'000}) {
    for (const std::size_t k : {7, 600, 9000}) {
      check_floats(keys, k, length);
    }
  }
}

TEST(TopK, InAReplayedGraph) {
  const stream queue;
  wp::context ctx{queue.get()};
  const device_array<float> input{3 * piece};
  const device_array<std::size_t> length{1};
  for (const std::size_t k : {10, 1000, 9000}) {
    const device_array<float> best{k};
    const device_array<std::uint32_t> where{k};
    const auto call = [&](wp::context& on) {
      return best_floats(on, input.span(), length.data(), best.span(), where.span(), k);
    };
    ctx.reserve(wp::scratch_bytes(ctx, call).bytes).check();
    const graph recorded{queue.get(), [&] { call(ctx).check(); }};
    for (const std::size_t size : {3 * piece, 2 * piece - 1}) {
      const auto keys = make_keys<float>(size, key_shape::random, size);
      device_array<float>{input}.assign(keys);
      device_array<std::size_t>{length}.assign({size});
      recorded.replay();
      EXPECT_TRUE(holds(where, best_indices(keys.data(), size, k, greatest_first)));
    }
  }
}

TEST(TopK, RandomSizesAndBitRangesInInputOrder) {
  wp::context ctx;
  random_bits random{1};
  for_each_schedule(40, [&] {
    const std::size_t size = random.below(std::size_t{2} << random.below(16));
    const std::size_t k = random.below(std::size_t{2} << random.below(14));
    const auto begin = static_cast<int>(random.below(65));
    const auto end = static_cast<int>(begin + random.below(65 - begin));
    SCOPED_TRACE(testing::Message() << k << " of " << size << ", bits " << begin << " to " << end);
    const auto keys = make_keys<std::int64_t>(size, key_shapes[random.below(5)], random.next());
    const auto values = random_items<record<3>>(size);
    const device_array<std::int64_t> key_input{keys};
    const device_array<record<3>> value_input{values};
    const device_array<std::int64_t> key_output{k};
    const device_array<record<3>> value_output{k};
    wp::top_k_by_key(ctx, key_input.span(), value_input.span(), key_output.span(),
                     value_output.span(), k, wp::smallest, wp::unsorted, wp::bits{begin, end})
        .check();
    const indices expected =
        best_indices(keys.data(), size, k, key_order{false, true, begin, end}, false);
    EXPECT_TRUE(holds(key_output, then_untouched(gathered(keys, expected), k)));
    EXPECT_TRUE(holds(value_output, then_untouched(gathered(values, expected), k)));
  });
}

/// A code of 88 bits, whose first member has many ties.
struct fields {
  __host__ __device__ wp::tuple<std::int8_t, std::uint16_t, double> operator()(
      const record<3>& item) const {
    if (!item.is_real()) {
      join::trap();
    }
    const std::uint32_t bits = item.number.value;
    return {static_cast<std::int8_t>(bits % 3 - 1), static_cast<std::uint16_t>(bits >> 28),
            static_cast<double>(bits % 1001) - 500};
  }

  static bool is_greater(const record<3>& a, const record<3>& b) {
    const auto [a0, a1, a2] = fields{}(a);
    const auto [b0, b1, b2] = fields{}(b);
    return std::tie(a0, a1, a2) > std::tie(b0, b1, b2);
  }
};

TEST(TopK, RecordsThroughViewsInATinyTile) {
  wp::context ctx;
  const auto keys = random_items<record<3>>(piece + 900);
  const std::vector<record<3>> backwards(keys.rbegin(), keys.rend());
  const device_array<record<3>> input{backwards};
  // A list of one wave holds 128 winners, which is more than a tile.
  for (const std::size_t k : {1, 128, 129, 5000}) {
    const device_array<std::uint16_t> where{k};
    wp::top_k(ctx, wp::reversed(input.span()), wp::discard, wp::reversed(where.span()), k,
              wp::decomposer(fields{}), wp::tuning<32, 3>)
        .check();
    const indices expected = best_indices(keys.data(), keys.size(), k, fields::is_greater);
    EXPECT_TRUE(holds(where, std::vector<std::uint16_t>(expected.rbegin(), expected.rend())));
  }
}

TEST(TopK, BadArgumentsWriteNothing) {
  wp::context ctx;
  const device_array<float> input{make_keys<float>(100)};
  const device_array<float> best{10};
  const device_array<std::uint32_t> where{10};
  const auto length = on_device<std::size_t>(100);
  const auto call = [&](wp::span<float> output, std::int64_t k) {
    return best_floats(ctx, input.span(), length.data(), output, where.span(), k);
  };
  EXPECT_TRUE(fails_with(call(best.span(), -1), errc::configuration, {"k is -1"}));
  EXPECT_TRUE(fails_with(call(best.span(), 11), errc::length, {"best", "11"}));
  EXPECT_TRUE(fails_with(call(input.span(), 5), errc::overlap));
  EXPECT_TRUE(
      fails_with(wp::top_k(ctx, input.span(), best.span(), where.span(), 5, wp::tuning<256, 100>),
                 errc::configuration, {"LDS"}));
  EXPECT_TRUE(fails_with(best_floats(ctx, {input.data(), (std::size_t{1} << 32) + 1}, length.data(),
                                     best.span(), where.span(), 5),
                         errc::length, {"best_indices", "4294967296"}));

  const device_array<std::int64_t> keys{8};
  const device_array<std::int64_t> key_output{8};
  const device_array<record<3>> values{8};
  const device_array<record<3>> value_output{8};
  const auto by_key = [&](std::size_t value_count, wp::bits range) {
    return wp::top_k_by_key(ctx, keys.span(), wp::span{values.data(), value_count},
                            key_output.span(), value_output.span(), 2, wp::smallest, wp::unsorted,
                            range);
  };
  EXPECT_TRUE(fails_with(by_key(7, {0, 64}), errc::length, {"values"}));
  EXPECT_TRUE(fails_with(by_key(8, {0, 65}), errc::configuration, {"bits"}));
  EXPECT_TRUE(is_untouched(best) && is_untouched(where) && is_untouched(key_output));
}

/// Sizes and ks in rising order, on both sides of each threshold.
template <class Call>
void expect_scratch_never_shrinks(Call call) {
  wp::context ctx;
  std::vector<std::size_t> above(16);
  for (const std::size_t size :
       {100, 256, 257, 512, 513, 8192, 8193, 300'000, 1 << 24, (1 << 24) + 1, 1 << 30}) {
    std::size_t left = 0;
    auto* column = above.data();
    for (const std::size_t k : {0, 1, 16, 17, 256, 257, 511, 512, 1024, 1025, 9000, 1 << 22}) {
      const wp::scratch_size need =
          wp::scratch_bytes(ctx, [&](wp::context& on) { return call(on, size, k); });
      ASSERT_TRUE(succeeds(need.status));
      EXPECT_GE(need.bytes, std::max(left, *column)) << k << " of " << size;
      left = *column++ = need.bytes;
    }
  }
}

TEST(TopK, ScratchNeverShrinks) {
  expect_scratch_never_shrinks([](wp::context& ctx, std::size_t size, std::size_t k) {
    return best_floats(ctx, {nullptr, size}, nullptr, {nullptr, k}, {nullptr, k}, k);
  });
}

/// Segments of halves between offsets, each with a limit.
struct segmented_halves {
  std::vector<wp::half> keys;
  std::vector<int> bounds;
  std::vector<std::int16_t> limits;
  std::size_t k;
  std::size_t length = SIZE_MAX;

  static wp::status call(wp::context& ctx, wp::span<wp::half> input, std::size_t* length,
                         wp::span<int> bounds, wp::span<std::int16_t> limits,
                         wp::span<wp::half> best, wp::span<int> where, std::size_t k) {
    return wp::segmented_top_k(ctx, wp::first(input, length), wp::offsets(bounds), best, where, k,
                               wp::limits(limits), wp::smallest);
  }

  /// Runs the call from a graph, once on other keys and then on these.
  void check() const {
    SCOPED_TRACE(testing::Message() << k << " of " << limits.size() << " in " << keys.size());
    const stream queue;
    wp::context ctx{queue.get()};
    device_array<wp::half> input{keys.size(), 1};
    const device_array<int> offsets{bounds};
    const device_array<std::int16_t> most{limits};
    const auto count = on_device(length);
    const device_array<wp::half> best{limits.size() * k};
    const device_array<int> where{best.size()};
    const auto run_on = [&](wp::context& on) {
      return call(on, input.span(), count.data(), offsets.span(), most.span(), best.span(),
                  where.span(), k);
    };
    ctx.reserve(wp::scratch_bytes(ctx, run_on).bytes).check();
    const graph recorded{queue.get(), [&] { run_on(ctx).check(); }};
    if (keys.size() < 100'000) {
      recorded.replay();
    }
    input.assign(keys);
    recorded.replay();

    std::vector<wp::half> expected_keys(best.size(), untouched<wp::half>());
    std::vector<int> expected(best.size(), -1);
    const auto clamped = [&](int bound) {
      return std::min<std::size_t>(
          {static_cast<std::size_t>(std::max(bound, 0)), keys.size(), length});
    };
    for (std::size_t i = 0; i < limits.size(); ++i) {
      const wp::half* first = keys.data() + clamped(bounds[i]);
      const indices winners = best_indices(first, clamped(bounds[i + 1]) - clamped(bounds[i]),
                                           std::clamp<std::int64_t>(limits[i], 0, k), least_first);
      for (std::size_t j = 0; j < winners.size(); ++j) {
        expected[i * k + j] = static_cast<int>(winners[j]);
        expected_keys[i * k + j] = first[winners[j]];
      }
    }
    EXPECT_TRUE(holds(where, expected));
    EXPECT_TRUE(holds(best, expected_keys));
  }
};

segmented_halves with_lengths(const std::vector<int>& lengths, std::size_t k,
                              key_shape shape = key_shape::random) {
  segmented_halves made{{}, {3}, std::vector<std::int16_t>(lengths.size(), INT16_MAX), k};
  for (const int length : lengths) {
    made.bounds.push_back(made.bounds.back() + length);
  }
  made.keys = make_keys<wp::half>(made.bounds.back() + 2, shape, k);
  return made;
}

TEST(SegmentedTopK, BothSidesOfEachLengthAndK) {
  const std::vector<int> lengths{0,   1,   15,  16,  17,   0,    64,     65,     128,  129, 255,
                                 256, 257, 512, 513, 1280, 1281, 16'384, 16'385, 4097, 2};
  int turn = 0;
  for (const std::size_t k : {0, 1, 5, 16, 17, 256, 257, 1024, 1025, 17'000}) {
    with_lengths(lengths, k, key_shapes[turn++ % 5]).check();
  }
  with_lengths({}, 4).check();
  with_lengths({0, 0, 0}, 300).check();
}

TEST(SegmentedTopK, AMillionTinySegments) {
  std::vector<int> lengths(past_a_million);
  random_bits random{1};
  std::generate(lengths.begin(), lengths.end(), [&] { return random.below(4); });
  with_lengths(lengths, 2).check();
}

TEST(SegmentedTopK, HugeSegmentsAmongSmallOnes) {
  with_lengths({20'000, 5, 33 * 16'384, 700, 33 * 16'384 + 1}, 600, key_shape::reversed).check();
}

TEST(SegmentedTopK, RandomPowerLawsWithLimitsAndLengths) {
  random_bits random{1};
  for_each_schedule(16, [&] {
    std::vector<int> lengths(random.below(60));
    for (int& length : lengths) {
      length = static_cast<int>(random.below(2 << random.below(1 + random.below(16))));
    }
    const std::size_t k = 1 + random.below(4 << random.below(11));
    segmented_halves made = with_lengths(lengths, k, key_shapes[random.below(5)]);
    for (std::int16_t& limit : made.limits) {
      limit = static_cast<std::int16_t>(random.below(2 * k + 2) - 2);
    }
    made.bounds.front() = -7;
    made.length = random.below(2 * made.keys.size());
    made.check();
  });
}

TEST(SegmentedTopK, BadArgumentsWriteNothingAndScratchNeverShrinks) {
  wp::context ctx;
  const device_array<wp::half> input{9};
  const device_array<int> bounds{{0, 4, 9}};
  const device_array<std::int16_t> limits{2};
  const device_array<wp::half> best{6};
  const device_array<int> where{6};
  const auto length = on_device<std::size_t>(9);
  const auto call = [&](std::size_t limit_count, std::size_t k) {
    return segmented_halves::call(ctx, input.span(), length.data(), bounds.span(),
                                  {limits.data(), limit_count}, best.span(), where.span(), k);
  };
  EXPECT_TRUE(fails_with(call(1, 3), errc::length, {"limits", "2 segments"}));
  EXPECT_TRUE(fails_with(call(2, 4), errc::length, {"best", "8"}));
  EXPECT_TRUE(fails_with(call(2, SIZE_MAX / 2 + 2), errc::length, {"slots"}));
  EXPECT_TRUE(is_untouched(best) && is_untouched(where));

  expect_scratch_never_shrinks([](wp::context& on, std::size_t size, std::size_t k) {
    return segmented_halves::call(on, {nullptr, size}, nullptr, {nullptr, 51}, {nullptr, 50},
                                  {nullptr, 50 * k}, {nullptr, 50 * k}, k);
  });
}

TEST(SegmentedTopK, OverlappingSegmentsOfBoolBytesInInputOrder) {
  wp::context ctx;
  random_bits random{1};
  std::vector<std::uint8_t> bytes(70'000);
  std::generate(bytes.begin(), bytes.end(), [&] { return random.below(40) == 0 ? 2 : 0; });
  const device_array<std::uint8_t> input{bytes};
  // Together they are several times the input, so that their pieces grow.
  std::vector<std::uint64_t> begins{0, 100, 9, 500, 1, 60'000, 50, 69'990, 7};
  std::vector<std::uint64_t> ends{70'000, 69'000, 3, 800, 99'999, 61'000, 150, 70'000, 66'000};
  const device_array<std::uint64_t> begin_array{begins};
  const device_array<std::uint64_t> end_array{ends};
  for (const std::size_t k : {4, 300, 2500}) {
    const device_array<std::uint32_t> output{begins.size() * k};
    wp::segmented_top_k_by_key(ctx, wp::span{reinterpret_cast<bool*>(input.data()), input.size()},
                               wp::counting(0U, input.size()),
                               wp::segments(begin_array.span(), end_array.span()), wp::discard,
                               output.span(), k, wp::unsorted)
        .check();
    indices expected;
    for (std::size_t i = 0; i < begins.size(); ++i) {
      const std::size_t end = std::clamp<std::size_t>(ends[i], begins[i], bytes.size());
      for (const std::uint32_t index :
           best_indices(&bytes[begins[i]], end - begins[i], k, greatest_first, false)) {
        expected.push_back(begins[i] + index);
      }
      expected = then_untouched(expected, (i + 1) * k);
    }
    EXPECT_TRUE(holds(output, expected)) << k;
  }
}

void check_rows(std::size_t size, std::size_t length, std::size_t k, int runs = 1) {
  wp::context ctx;
  const auto keys = make_keys<wp::bfloat16>(size);
  const device_array<wp::bfloat16> input{keys};
  std::vector<std::uint64_t> expected;
  for (std::size_t start = 0; start < size; start += length) {
    const indices row =
        best_indices(&keys[start], std::min(length, size - start), k, key_order{true});
    expected.insert(expected.end(), row.begin(), row.end());
    expected.insert(expected.end(), k - row.size(), UINT64_MAX);
  }
  for_each_schedule(runs, [&] {
    const device_array<std::uint64_t> where{expected.size()};
    wp::segmented_top_k(ctx, input.span(), wp::fixed_segments(length), wp::discard, where.span(), k,
                        wp::nans_by_bits)
        .check();
    EXPECT_TRUE(holds(where, expected)) << k << " of " << length;
  });
}

TEST(SegmentedTopK, RowsGiveTheSameIndicesOnEveryRun) { check_rows(256 * 8192, 8192, 8, 10); }

TEST(SegmentedTopK, RowsOfEveryKindWithAShortLastOne) {
  for (const std::size_t length : {3, 512, 513, 16'385}) {
    for (const std::size_t k : {8, 300, 1100}) {
      check_rows(3 * length + 2, length, k);
    }
  }
}

}  // namespace
