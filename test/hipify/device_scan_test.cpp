// Scans, and the calls that compact.
#include <hipcub/device/device_partition.hpp>
#include <hipcub/device/device_run_length_encode.hpp>
#include <hipcub/device/device_scan.hpp>
#include <hipcub/device/device_select.hpp>
#include <hipcub/iterator/constant_input_iterator.hpp>
#include <hipcub/iterator/discard_output_iterator.hpp>

#include "hipify/calls.hpp"

namespace {

using namespace support;
using hipcub::DevicePartition;
using hipcub::DeviceRunLengthEncode;
using hipcub::DeviceScan;
using hipcub::DeviceSelect;

constexpr int size = 12'000;

/// A predicate may take a mutable item.
struct below {
  int limit;
  __host__ __device__ bool operator()(int& x) const { return x < limit; }
};

/// The items whose index `keeps` accepts.
template <class Predicate>
std::vector<int> kept(const std::vector<int>& items, Predicate keeps) {
  std::vector<int> places = indices(items.size());
  places.erase(std::remove_if(places.begin(), places.end(), std::not_fn(keeps)), places.end());
  return gathered(items, places);
}

class DeviceCalls : public testing::Test {
 protected:
  /// What a scan gives if it starts afresh where `keys` change.
  template <class Operator>
  std::vector<int> scanned(bool inclusive, int initial, Operator op, bool by_key = false) const {
    int total = initial;
    return tabulated(size, [&](int i) {
      const int before = by_key && starts_run(i) ? initial : total;
      total = op(before, items[i]);
      return inclusive ? total : before;
    });
  }

  bool starts_run(int i) const { return i == 0 || keys[i] != keys[i - 1]; }

  testing::AssertionResult selected(const device_array<int>& array,
                                    const std::vector<int>& expected) const {
    std::vector<int> actual = array.read();
    actual.resize(count.front());
    return same(actual, expected);
  }

  const std::vector<int> items = numbers(size, 4);
  const std::vector<int> keys = random_runs<int>(size, 3);
  const std::vector<int> flags = numbers(size, 3, 5);
  device_array<int> in{items};
  const device_array<int> d_keys{keys};
  const device_array<int> d_flags{flags};
  const device_array<int> out{size};
  const device_array<int> other{size};
  const device_array<int> count{2};
};

TEST_F(DeviceCalls, Scan) {
  const std::plus<> add;
  TWO_PHASES(DeviceScan::InclusiveSum, in.data(), out.data(), std::int64_t{size});
  EXPECT_TRUE(holds(out, scanned(true, 0, add)));
  TWO_PHASES(DeviceScan::ExclusiveSum, in.data(), out.data(), std::size_t{size}, nullptr);
  EXPECT_TRUE(holds(out, scanned(false, 0, add)));
  TWO_PHASES(DeviceScan::InclusiveScan, in.data(), out.data(), latest{}, size);
  EXPECT_TRUE(holds(out, scanned(true, 0, latest{})));
  TWO_PHASES(DeviceScan::ExclusiveScan, in.data(), out.data(), hipcub::Sum{}, 9, size);
  EXPECT_TRUE(holds(out, scanned(false, 9, add)));
  TWO_PHASES(DeviceScan::ExclusiveScan, in.data(), out.data(), hipcub::Sum{},
             hipcub::FutureValue<int>{d_flags.data() + 1}, size);
  EXPECT_TRUE(holds(out, scanned(false, flags[1], add)));
  TWO_PHASES(DeviceScan::InclusiveScanInit, in.data(), out.data(), hipcub::Sum{}, 9, size);
  EXPECT_TRUE(holds(out, scanned(true, 9, add)));
}

TEST_F(DeviceCalls, ScanInPlace) {
  const auto expect = [&](const std::vector<int>& expected) {
    EXPECT_TRUE(holds(in, expected));
    in.assign(items);
  };
#if defined(WAVEPRIM_HIPCUB)
  TWO_PHASES(DeviceScan::InclusiveSum, in.data(), size, 0);  // NOLINT(modernize-use-nullptr)
#else
  // hipCUB takes a literal 0 here for the count.
  TWO_PHASES(DeviceScan::InclusiveSum, in.data(), size, hipStream_t{});
#endif
  expect(scanned(true, 0, std::plus<>{}));
  TWO_PHASES(DeviceScan::ExclusiveSum, in.data(), size);
  expect(scanned(false, 0, std::plus<>{}));
  TWO_PHASES(DeviceScan::InclusiveScan, in.data(), latest{}, size);
  expect(scanned(true, 0, latest{}));
  TWO_PHASES(DeviceScan::ExclusiveScan, in.data(), hipcub::Sum{}, 9, size);
  expect(scanned(false, 9, std::plus<>{}));
}

TEST_F(DeviceCalls, ScanByKey) {
  const std::plus<> add;
  TWO_PHASES(DeviceScan::InclusiveSumByKey, d_keys.data(), in.data(), out.data(), size);
  EXPECT_TRUE(holds(out, scanned(true, 0, add, true)));
  TWO_PHASES(DeviceScan::ExclusiveSumByKey, d_keys.data(), in.data(), out.data(), size);
  EXPECT_TRUE(holds(out, scanned(false, 0, add, true)));
  TWO_PHASES(DeviceScan::InclusiveScanByKey, d_keys.data(), in.data(), out.data(), hipcub::Sum{},
             size, hipcub::Equality{});
  EXPECT_TRUE(holds(out, scanned(true, 0, add, true)));
  TWO_PHASES(DeviceScan::ExclusiveScanByKey, d_keys.data(), in.data(), out.data(), hipcub::Sum{}, 9,
             size);
  EXPECT_TRUE(holds(out, scanned(false, 9, add, true)));
}

TEST(DeviceScan, AddsInTheOperatorsTypeWhateverTheOutputIs) {
  const device_array<std::uint64_t> out{3};
  TWO_PHASES(DeviceScan::InclusiveSum, hipcub::ConstantInputIterator<unsigned>{0x8000'0001},
             out.data(), 3);
  EXPECT_TRUE(holds(out, {0x8000'0001, 2, 0x8000'0003}));
}

/// A program's own iterator, which works on the device alone and moves each item up by one.
struct shifted {
  using value_type = int;
  using difference_type = std::ptrdiff_t;
  using pointer = int*;
  using reference = int&;
  using iterator_category = std::random_access_iterator_tag;
  int* first;

  __device__ int& operator*() const { return first[1]; }
  __device__ int& operator[](std::ptrdiff_t index) const { return *(*this + index); }
  __host__ __device__ shifted operator+(std::ptrdiff_t distance) const {
    return {first + distance};
  }
};

TEST(DeviceScan, WritesThroughAProgramsOwnIterator) {
  const device_array<int> out{4};
  TWO_PHASES(DeviceScan::InclusiveSum, hipcub::ConstantInputIterator<int>{2}, shifted{out.data()},
             3);
  EXPECT_TRUE(holds(out, {untouched<int>(), 2, 4, 6}));
}

TEST(DeviceScan, IsSizedForA64BitCountWithoutAnyMemory) {
  const auto bytes_for = [](std::int64_t count) {
    std::size_t bytes = 0;
    int* const nowhere = nullptr;
    check_hip(DeviceScan::InclusiveSum(nullptr, bytes, nowhere, nowhere, count));
    return bytes;
  };
  EXPECT_GT(bytes_for((std::int64_t{1} << 32) + 5), bytes_for(1'000'000));
}

TEST_F(DeviceCalls, Select) {
  const auto flagged = kept(items, [&](int i) { return flags[i] != 0; });
  const auto small = kept(items, [&](int i) { return items[i] < 2; });
  const auto with_small_flag = kept(items, [&](int i) { return flags[i] < 2; });
  TWO_PHASES(DeviceSelect::Flagged, in.data(), d_flags.data(), out.data(), count.data(), size);
  EXPECT_TRUE(selected(out, flagged));
  TWO_PHASES(DeviceSelect::If, in.data(), out.data(), count.data(), size, below{2});
  EXPECT_TRUE(selected(out, small));
  TWO_PHASES(DeviceSelect::FlaggedIf, in.data(), d_flags.data(), out.data(), count.data(), size,
             below{2});
  EXPECT_TRUE(selected(out, with_small_flag));

  TWO_PHASES(DeviceSelect::Flagged, in.data(), d_flags.data(), count.data(), size);
  EXPECT_TRUE(selected(in, flagged));
  in.assign(items);
  TWO_PHASES(DeviceSelect::If, in.data(), count.data(), size, below{2});
  EXPECT_TRUE(selected(in, small));
  in.assign(items);
  TWO_PHASES(DeviceSelect::FlaggedIf, in.data(), d_flags.data(), count.data(), size, below{2});
  EXPECT_TRUE(selected(in, with_small_flag));
}

TEST_F(DeviceCalls, Unique) {
  const auto is_head = [&](int i) { return starts_run(i); };
  TWO_PHASES(DeviceSelect::Unique, d_keys.data(), out.data(), count.data(), size);
  EXPECT_TRUE(selected(out, kept(keys, is_head)));
  TWO_PHASES(DeviceSelect::UniqueByKey, d_keys.data(), in.data(), other.data(), out.data(),
             count.data(), size);
  EXPECT_TRUE(selected(other, kept(keys, is_head)));
  EXPECT_TRUE(selected(out, kept(items, is_head)));
}

TEST_F(DeviceCalls, Partition) {
  const auto expect = [&](auto keeps) {
    std::vector<int> expected = kept(items, keeps);
    EXPECT_EQ(count.front(), static_cast<int>(expected.size()));
    const std::vector<int> rejected = kept(items, std::not_fn(keeps));
    expected.insert(expected.end(), rejected.rbegin(), rejected.rend());
    EXPECT_TRUE(holds(out, expected));
  };
  TWO_PHASES(DevicePartition::Flagged, in.data(), d_flags.data(), out.data(), count.data(), size);
  expect([&](int i) { return flags[i] != 0; });
  TWO_PHASES(DevicePartition::If, in.data(), out.data(), count.data(), size, below{1});
  expect([&](int i) { return items[i] < 1; });

  const std::vector<int> second =
      kept(items, [&](int i) { return items[i] == 1 || items[i] == 2; });
  TWO_PHASES(DevicePartition::If, in.data(), out.data(), other.data(),
             hipcub::DiscardOutputIterator<>{}, count.data(), size, below{1}, below{3});
  EXPECT_TRUE(selected(out, kept(items, [&](int i) { return items[i] < 1; })));
  EXPECT_EQ(count.read()[1], static_cast<int>(second.size()));
  EXPECT_TRUE(holds(other, then_untouched(second, size)));
}

TEST_F(DeviceCalls, RunLengthEncode) {
  const std::vector<int> starts = kept(indices(size), [&](int i) { return starts_run(i); });
  const std::vector<int> lengths = tabulated(starts.size(), [&](std::size_t run) {
    return (run + 1 < starts.size() ? starts[run + 1] : size) - starts[run];
  });
  // Too narrow for some input of this length, but not for this one.
  const device_array<std::uint8_t> bytes_out{lengths.size()};
  TWO_PHASES(DeviceRunLengthEncode::Encode, d_keys.data(), out.data(), bytes_out.data(),
             count.data(), size);
  EXPECT_TRUE(selected(out, gathered(keys, starts)));
  EXPECT_TRUE(holds(bytes_out, {lengths.begin(), lengths.end()}));

  const auto is_long = [&](int run) { return lengths[run] > 1; };
  TWO_PHASES(DeviceRunLengthEncode::NonTrivialRuns, d_keys.data(), out.data(), other.data(),
             count.data(), size);
  EXPECT_TRUE(selected(out, kept(starts, is_long)));
  EXPECT_TRUE(selected(other, kept(lengths, is_long)));
}

}  // namespace
