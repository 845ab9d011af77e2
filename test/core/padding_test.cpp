// Records with padding, whose last members clang 15 loses if the library is careless with it.
#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/block/scan.hpp"
#include "waveprim/block/shuffle.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/device/arg_reduce.hpp"
#include "waveprim/device/merge_sort.hpp"
#include "waveprim/device/radix_sort.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/reduce_by_key.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/scan_by_key.hpp"
#include "waveprim/device/segmented_reduce.hpp"
#include "waveprim/device/segmented_scan.hpp"
#include "waveprim/device/select.hpp"
#include "waveprim/warp/scan.hpp"
#include "waveprim/warp/shuffle.hpp"

namespace {

using namespace support;

/// The constructor matters: it makes the compiler spell the padding out.
template <class First, class Second, class Third>
struct padded {
  First first;
  Second second;
  Third third;

  __host__ __device__ padded(int a, int b, int c) : first(a), second(b), third(c) {}
  static padded from(std::uint64_t bits) {
    return {static_cast<int>(bits % 3), static_cast<int>(bits >> 8 & 63),
            static_cast<int>(bits >> 16 & 63)};
  }
  __host__ __device__ int key() const { return (first * 64 + third) * 64 + second; }
  __host__ __device__ bool operator==(padded other) const { return key() == other.key(); }
  __host__ __device__ bool operator<(padded other) const { return key() < other.key(); }
};

struct mix {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return T(a.first ^ b.first, (a.second + b.second) & 63, (a.third + b.third) & 63);
  }
};

struct doubled {
  template <class T>
  __host__ __device__ T operator()(T item) const {
    return mix{}(item, item);
  }
};

template <class T>
__global__ void copy_members(const T* items, int count, int* members) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    members[3 * i] = items[i].first;
    members[3 * i + 1] = items[i].second;
    members[3 * i + 2] = items[i].third;
  }
}

template <class T>
class Padding : public testing::Test {
 protected:
  static constexpr int size = 8000;
  wp::context ctx;
  std::vector<T> values = random_runs<T>(size, 2);
  device_array<T> input{values};
  device_array<T> output{size};
  device_array<int> count{1};

  /// The first `length` outputs. Their padding may hold anything, so it stays on the device: the
  /// simulator would report it as a result that nothing wrote.
  std::vector<T> outputs(int length) {
    device_array<int> members(3 * length);
    run(copy_members<T>, 1, 256, output.data(), length, members.data());
    const std::vector<int> read = members.read();
    std::vector<T> items;
    items.reserve(length);
    for (int i = 0; i < length; ++i) {
      items.emplace_back(read[3 * i], read[3 * i + 1], read[3 * i + 2]);
    }
    return items;
  }
};

using padded_types = testing::Types<padded<int, std::uint8_t, std::uint8_t>,
                                    padded<std::uint8_t, int, std::uint8_t>>;
TYPED_TEST_SUITE(Padding, padded_types, );

template <class T>
__global__ void collectives(const T* input, T* output) {
  __shared__ typename wp::block_scan<T, 128>::storage scanning;
  __shared__ typename wp::block_shuffle<T, 128>::storage shuffling;
  __shared__ typename wp::block_store<T, 128, 3>::storage storing;
  const T value = doubled{}(input[threadIdx.x]);
  T results[3] = {wp::warp_scan<32>(value, value, mix{}).inclusive,
                  wp::block_scan<T, 128>{scanning}.inclusive(value, mix{}),
                  wp::block_shuffle<T, 128>{shuffling}.rotate(wp::warp_shuffle_xor(value, 1), 2)};
  wp::block_store<T, 128, 3>{storing}.store(results, output);
}

TYPED_TEST(Padding, Collectives) {
  using T = TypeParam;
  std::vector<T> items = slice(this->values, 0, 128);
  std::transform(items.begin(), items.end(), items.begin(), doubled{});
  run(collectives<T>, 1, 128, this->input.data(), this->output.data());
  const auto results = this->outputs(3 * 128);
  for (int t = 0; t < 128; ++t) {
    EXPECT_EQ(results[3 * t], prefixes(items[t], &items[t / 32 * 32], t % 32 + 1, mix{}).back());
    EXPECT_EQ(results[3 * t + 1], inclusive<T>(items.begin(), t + 1, mix{}).back());
    EXPECT_EQ(results[3 * t + 2], items[(t + 2) % 128 ^ 1]);
  }
}

TYPED_TEST(Padding, ScanAndReductions) {
  using T = TypeParam;
  const auto& items = this->values;
  T* results = this->output.data();
  const auto sums = inclusive<T>(items.begin(), items.size(), mix{});
  wp::inclusive_scan(this->ctx, this->input.span(), this->output.span(), mix{}, wp::tuning<64, 2>)
      .check();
  EXPECT_EQ(this->outputs(this->size), sums);

  constexpr auto tile = wp::tuning<64, 2>;
  wp::reduce(this->ctx, this->input.span(), results, items[0], wp::commutative(mix{}), tile)
      .check();
  wp::minmax(this->ctx, this->input.span(), results + 1, results + 2, tile).check();
  wp::arg_max(this->ctx, this->input.span(), results + 3, this->count.data(), tile).check();
  const auto greatest = std::max_element(items.begin(), items.end());
  const std::vector<T> expected{mix{}(items[0], sums.back()),
                                *std::min_element(items.begin(), items.end()), *greatest,
                                *greatest};
  EXPECT_EQ(this->outputs(4), expected);
  EXPECT_EQ(this->count.front(), greatest - items.begin());
}

TYPED_TEST(Padding, Segments) {
  using T = TypeParam;
  constexpr auto tile = wp::tuning<64, 2>;
  constexpr std::size_t length = 300;
  const auto items = wp::span{this->input.data(), 2 * length};
  const auto first = inclusive<T>(this->values.begin(), length, mix{});
  const auto second = inclusive<T>(this->values.begin() + length, length, mix{});
  wp::segmented_inclusive_scan(this->ctx, items, wp::fixed_segments(length), this->output.span(),
                               mix{}, tile)
      .check();
  EXPECT_EQ(slice(this->outputs(2 * length), length, length), second);
  wp::segmented_reduce(this->ctx, items, wp::fixed_segments(length), this->output.span(), first[0],
                       mix{}, tile)
      .check();
  const std::vector<T> totals{mix{}(first[0], first.back()), mix{}(first[0], second.back())};
  EXPECT_EQ(this->outputs(2), totals);
}

struct first_and_third {
  template <class T>
  __device__ auto operator()(T item) const -> wp::tuple<std::uint8_t, std::int16_t> {
    return {static_cast<std::uint8_t>(item.first), static_cast<std::int16_t>(item.third)};
  }
};

TYPED_TEST(Padding, Sorts) {
  using T = TypeParam;
  constexpr auto tile = wp::tuning<64, 3>;
  const auto decomposer = wp::decomposer(first_and_third{});
  for (const int length : {100, 1000}) {
    std::vector<T> items = slice(this->values, 0, length);
    std::transform(items.begin(), items.end(), items.begin(), doubled{});
    const auto input = wp::transformed(wp::span{this->input.data(), length}, doubled{});

    std::stable_sort(items.begin(), items.end(),
                     [](T a, T b) { return a.key() / 64 < b.key() / 64; });
    wp::radix_sort(this->ctx, input, this->output.span(), decomposer, tile).check();
    EXPECT_EQ(this->outputs(length), items);
    std::stable_sort(items.begin(), items.end());
    wp::merge_sort(this->ctx, input, this->output.span(), tile).check();
    EXPECT_EQ(this->outputs(length), items);
  }
}

TYPED_TEST(Padding, ZippedSelection) {
  std::vector<TypeParam> keys = this->values;
  std::transform(keys.begin(), keys.end(), keys.begin(), doubled{});
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  wp::unique_by_key(this->ctx, wp::transformed(this->input.span(), doubled{}), this->input.span(),
                    this->output.span(), wp::discard, this->count.data(), wp::tuning<64, 2>)
      .check();
  EXPECT_EQ(this->outputs(this->count.front()), keys);
}

// What queries keep for AVG and its like. Their tail padding shares a word with a tile's status.
struct average {
  double sum;
  int count;
};

struct ranged_sum {
  std::int64_t sum;
  float least;
  float greatest;
  int count;
};

struct moments {
  double sum;
  double squares;
  int count;
};

struct add_aggregates {
  __device__ average operator()(average a, average b) const {
    return {a.sum + b.sum, a.count + b.count};
  }
  __device__ ranged_sum operator()(ranged_sum a, ranged_sum b) const {
    return {a.sum + b.sum, fminf(a.least, b.least), fmaxf(a.greatest, b.greatest),
            a.count + b.count};
  }
  __device__ moments operator()(moments a, moments b) const {
    return {a.sum + b.sum, a.squares + b.squares, a.count + b.count};
  }
};

template <class T>
__global__ void copy_sums_and_counts(const T* items, int count, int* members) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    members[2 * i] = static_cast<int>(items[i].sum);
    members[2 * i + 1] = items[i].count;
  }
}

template <class T>
class Aggregates : public testing::Test {};
using aggregate_types = testing::Types<average, ranged_sum, moments>;
TYPED_TEST_SUITE(Aggregates, aggregate_types, );

TYPED_TEST(Aggregates, ByKey) {
  using T = TypeParam;
  constexpr int size = 5000;
  T three{};
  three.sum = 3;
  three.count = 1;
  std::vector<int> groups;
  std::vector<int> running;
  std::vector<int> totals;
  for (int i = 0; i < size; ++i) {
    groups.push_back(i / 100);
    running.insert(running.end(), {3 * (i % 100 + 1), i % 100 + 1});
    if (i % 100 == 0) {
      totals.insert(totals.end(), {300, 100});
    }
  }
  wp::context ctx;
  const device_array<int> keys{groups};
  const device_array<T> values{std::vector<T>(size, three)};
  const device_array<T> output(size);
  const device_array<int> count(1);
  const auto outputs = [&](int length) {
    const device_array<int> members(2 * length);
    run(copy_sums_and_counts<T>, 1, 256, output.data(), length, members.data());
    return members.read();
  };

  wp::reduce_by_key(ctx, keys.span(), values.span(), wp::discard, output.span(), count.data(),
                    add_aggregates{})
      .check();
  EXPECT_EQ(outputs(count.front()), totals);
  wp::inclusive_scan_by_key(ctx, keys.span(), values.span(), output.span(), add_aggregates{})
      .check();
  EXPECT_EQ(outputs(size), running);
}

}  // namespace
