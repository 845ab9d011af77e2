// Batched copies and run-length decoding, against loops on the host.
#include "support/segmenting.hpp"
#include "support/traps.hpp"
#include "waveprim/device/batched_copy.hpp"
#include "waveprim/device/run_length_decode.hpp"

namespace {

using namespace support;

/// Entries that take each range to a place of its own, after a gap. Empty ones get null pointers.
template <class From, class To>
struct batch {
  batch(const std::vector<index_range>& ranges, std::size_t size)
      : values{random_items<From>(size)},
        source{values},
        target{size + 3 * ranges.size()},
        expected{target.read()} {
    random_bits random{size};
    std::size_t place = 0;
    for (const index_range& range : ranges) {
      const auto length = static_cast<int>(range.end - range.begin);
      place += random.below(4);
      sources.push_back(length == 0 ? nullptr : source.data() + range.begin);
      targets.push_back(length == 0 ? nullptr : target.data() + place);
      sizes.push_back(length == 0 ? -static_cast<int>(random.below(2)) : length);
      std::copy_n(values.begin() + range.begin, length, expected.begin() + place);
      place += length;
    }
  }

  template <class Copy>
  void expect_copied(Copy copy) const {
    wp::context ctx;
    const device_array<const From*> source_table{sources};
    const device_array<To*> target_table{targets};
    const device_array<int> size_table{sizes};
    ASSERT_TRUE(succeeds(copy(ctx, source_table.span(), target_table.span(), size_table.span())));
    EXPECT_TRUE(holds(target, expected));
    EXPECT_TRUE(holds(source, values));
  }

  std::vector<From> values;
  device_array<From> source;
  device_array<To> target;
  std::vector<To> expected;
  std::vector<const From*> sources;
  std::vector<To*> targets;
  std::vector<int> sizes;
};

/// The host cannot know a batch's size, so every call launches many blocks, however little it
/// copies.
std::set<std::size_t> or_only(std::size_t one, const std::set<std::size_t>& sizes) {
  return wants_small_sizes() ? std::set{one} : sizes;
}

const auto as_bytes = [](wp::context& ctx, auto... tables) {
  return wp::batched_memcpy(ctx, tables...);
};
const auto as_items = [](wp::context& ctx, auto... tables) {
  return wp::batched_copy(ctx, tables...);
};

using byte_batch = batch<std::uint8_t, std::uint8_t>;

TEST(BatchedMemcpy, CopiesEntriesOfEveryShapeAndAlignment) {
  for_each_shape(
      or_only(16'385, {0, 1, 15, 16, 17, 16'335, 16'368, 16'385, 50'001}),
      [](const auto& bounds, std::size_t size) {
        byte_batch{shuffled_with_gaps(bounds, size).ranges, size}.expect_copied(as_bytes);
      });
  byte_batch{offset_table{even_bounds(30'000, 0, 70), 30'000}.ranges, 30'000}.expect_copied(
      as_bytes);
}

// So small a tile makes each block loop.
TEST(BatchedMemcpy, CopiesMoreThanAMillionBytesWithSeveralTilesToABlock) {
  const std::size_t size = large(5 * past_a_million);
  byte_batch{offset_table{power_law_bounds(size, 100), size}.ranges, size}.expect_copied(
      [](wp::context& ctx, auto... tables) {
        return wp::batched_memcpy(ctx, tables..., wp::tuning<32, 1>);
      });
}

TEST(BatchedMemcpy, TakesUntypedPointersAndRefusesBadTables) {
  const device_array<int> source{std::vector{1, 2}};
  const device_array<int> target{2};
  wp::context ctx;
  const auto copy = [&](int sizes) {
    return wp::batched_memcpy(ctx, wp::constant<const void*>(source.data(), 1),
                              wp::constant<void*>(target.data(), 1), wp::constant(8, sizes));
  };
  EXPECT_TRUE(fails_with(copy(2), wp::errc::length, {"sizes has 2"}));
  const wp::span<void*> missing{nullptr, 1};
  EXPECT_TRUE(fails_with(wp::batched_memcpy(ctx, missing, missing, wp::constant(8, 1)),
                         wp::errc::configuration, {"sources", "null"}));
  EXPECT_TRUE(is_untouched(target));
  ASSERT_TRUE(succeeds(copy(1)));
  EXPECT_TRUE(holds(target, {1, 2}));
}

TEST(BatchedCopy, CopiesRecordsAndConvertsNumbers) {
  for_each_shape(or_only(1019, {1, 1019, 1024, 9001}), [](const auto& bounds, std::size_t size) {
    const std::vector<index_range> ranges = shuffled_with_gaps(bounds, size).ranges;
    batch<record<3>, record<3>>{ranges, size}.expect_copied(as_items);
    batch<std::int16_t, double>{ranges, size}.expect_copied(as_items);
  });
}

/// Iterators that need only `[]`.
struct multiples {
  int of;
  __device__ int operator[](std::int64_t index) const { return of * static_cast<int>(index); }
};

struct to_multiples {
  __device__ multiples operator()(int entry) const { return {entry}; }
};

struct to_row {
  int* first;
  __device__ int* operator()(int entry) const { return first + entry * std::ptrdiff_t{3}; }
};

TEST(BatchedCopy, TakesTablesOfIteratorsAsViews) {
  const device_array<int> target{9};
  const auto entries = wp::counting(0, 3);
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::batched_copy(ctx, wp::transformed(entries, to_multiples{}),
                                        wp::transformed(entries, to_row{target.data()}),
                                        wp::counting(1, 3))));
  const int none = untouched<int>();
  EXPECT_TRUE(holds(target, {0, none, none, 0, 1, none, 0, 2, 4}));
}

template <class T>
void expect_decoded(const std::vector<int>& bounds, std::size_t size) {
  std::vector<int> lengths;
  std::vector<T> expected;
  const std::vector<index_range> runs = offset_table{bounds, size}.ranges;
  const std::vector<T> values = random_items<T>(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::size_t length = runs[i].end - runs[i].begin;
    lengths.push_back(length == 0 ? -static_cast<int>(i % 2) : static_cast<int>(length));
    expected.insert(expected.end(), length, values[i]);
  }
  const device_array<T> run_values{values};
  const device_array<int> run_lengths{lengths, 1};
  wp::context ctx;
  for (const std::size_t capacity : {size + 5, size / 2}) {
    const device_array<T> output{capacity, size % 3};
    const device_array<int> count{1};
    ASSERT_TRUE(succeeds(wp::run_length_decode(ctx, run_values.span(), run_lengths.span(),
                                               output.span(), count.data())));
    EXPECT_TRUE(holds(output, then_untouched(expected, capacity)));
    EXPECT_EQ(count.front(), expected.size());
  }
}

TEST(BatchedCopy, AnEntryThatOverlapsItselfStopsTheKernel) {
  const device_array<std::uint8_t> bytes{random_items<std::uint8_t>(2000)};
  wp::context ctx;
  const auto copy = [&](int distance) {
    wp::batched_memcpy(ctx, wp::constant(bytes.data(), 1), wp::constant(bytes.data() + distance, 1),
                       wp::constant(1000, 1))
        .check();
  };
  expect_trap([&] { copy(999); });
  copy(1000);
  const auto result = bytes.read();
  EXPECT_TRUE(std::equal(result.begin(), result.begin() + 1000, result.begin() + 1000));
}

TEST(RunLengthDecode, ExpandsRunsOfEveryShapeUpToTheCapacity) {
  for_each_shape({0, 1, 4075, 4076, 4080, 4097, 30'001}, expect_decoded<int>);
  for_each_shape({35'001}, expect_decoded<std::uint8_t>);
  for_each_shape({1, 3001}, expect_decoded<record<5>>);
  expect_decoded<int>(power_law_bounds(large(past_a_million), 20), large(past_a_million));
}

TEST(RunLengthDecode, AHugeTotalCostsOnlyWhatFitsAndIsHeldToItsType) {
  const auto values = wp::counting(5, 3);
  const auto lengths = wp::constant(std::uint64_t{1} << 33, 3);
  const device_array<int> output{200};
  const device_array<std::uint8_t> narrow{1};
  const device_array<std::uint64_t> wide{1};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::run_length_decode(ctx, values, lengths, wp::discard, wide.data())));
  EXPECT_EQ(wide.front(), std::uint64_t{3} << 33);
  const auto decode = [&](int capacity) {
    return wp::run_length_decode(ctx, values, lengths,
                                 wp::reversed(wp::span{output.data(), capacity}), narrow.data());
  };
  EXPECT_TRUE(fails_with(decode(256), wp::errc::length, {"count", "255"}));
  ASSERT_TRUE(succeeds(decode(200)));
  EXPECT_TRUE(holds(output, std::vector(200, 5)));
  EXPECT_EQ(narrow.front(), 255);
}

}  // namespace
