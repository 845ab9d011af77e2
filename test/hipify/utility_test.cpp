// Iterators, functors, traits, one thread's calls and the allocator.
#include <hipcub/hipcub.hpp>

#include "hipify/calls.hpp"

// A program's own names, which are ambiguous below if the namespace has them too.
struct context {};
struct span {};
struct plus {};
struct valid {};
struct items {};
struct layout {};
struct native {};
struct get {};

namespace {

using namespace hipcub;
using support::check_hip;
using support::device_array;

static_assert(std::conjunction_v<std::is_empty<context>, std::is_empty<span>, std::is_empty<plus>,
                                 std::is_empty<valid>, std::is_empty<items>, std::is_empty<layout>,
                                 std::is_empty<native>, std::is_empty<get>>);

static_assert(HIPCUB_VERSION == 400200);
static_assert(Log2<1>::VALUE == 0 && Log2<8>::VALUE == 3 && Log2<9>::VALUE == 4);
static_assert(PowerOfTwo<64>::VALUE && !PowerOfTwo<48>::VALUE);
static_assert(Int2Type<5>::VALUE == 5);
static_assert(HIPCUB_ROUND_UP_NEAREST(10, 8) == 16 && HIPCUB_QUOTIENT_CEILING(10, 8) == 2);
static_assert(sizeof(Uninitialized<double[3]>) == 24);
static_assert(std::is_same_v<UnitWord<double>::VolatileWord, unsigned long long>);

TEST(Traits, GiveFiniteExtremesAndCodesThatAscend) {
  EXPECT_EQ(Traits<float>::Max(), std::numeric_limits<float>::max());
  EXPECT_EQ(Traits<double>::Lowest(), std::numeric_limits<double>::lowest());
  EXPECT_EQ(Traits<short>::Lowest(), -32768);
  EXPECT_EQ(Traits<unsigned char>::Max(), 255);
  EXPECT_EQ(__half2float(Traits<__half>::Max()), 65504);
  EXPECT_EQ(Traits<int>::TwiddleIn(0xffff'ffff), 0x7fff'ffffU);
  EXPECT_EQ(Traits<float>::TwiddleIn(0xbf80'0000), 0x407f'ffffU);
  EXPECT_EQ(Traits<float>::TwiddleOut(0x407f'ffff), 0xbf80'0000U);
  EXPECT_EQ(Traits<float>::TwiddleOut(Traits<float>::TwiddleIn(0x3f80'0000)), 0x3f80'0000U);
}

TEST(Functors, CombinePairs) {
  using pair = KeyValuePair<int, int>;
  const auto as_std = [](const pair& given) { return std::pair{given.key, given.value}; };
  EXPECT_EQ(as_std(ArgMin{}(pair{4, 2}, pair{3, 2})), std::pair(3, 2));
  EXPECT_EQ(as_std(ArgMax{}(pair{4, 5}, pair{3, 2})), std::pair(4, 5));
  EXPECT_EQ(as_std(ReduceByKeyOp<Sum>{}(pair{1, 5}, pair{1, 2})), std::pair(1, 7));
  EXPECT_EQ(as_std(ReduceByKeyOp<Sum>{}(pair{1, 5}, pair{2, 2})), std::pair(2, 2));
  EXPECT_EQ(as_std(ReduceBySegmentOp<Sum>{}(pair{1, 5}, pair{0, 2})), std::pair(1, 7));
  EXPECT_EQ(as_std(ReduceBySegmentOp<Sum>{}(pair{1, 5}, pair{2, 2})), std::pair(3, 2));
  EXPECT_EQ(SwizzleScanOp<Difference>{Difference{}}(1, 10), 9);
  EXPECT_TRUE(InequalityWrapper<Equality>{Equality{}}(1, 2));
  EXPECT_EQ(Division{}(7, 2) + CastOp<int>{}(2.9), 5);
}

struct halve {
  __host__ __device__ double operator()(int x) const { return x / 2.0; }
};

TEST(Iterators, MoveAndCompareOnTheHost) {
  CountingInputIterator<int> counting{5};
  EXPECT_EQ(*counting++, 5);
  EXPECT_EQ(counting[4], 10);
  EXPECT_EQ((counting + 7) - counting, 7);
  EXPECT_EQ(*(counting - 2), 4);
  EXPECT_EQ(std::accumulate(counting, counting + 3, 0), 21);
  EXPECT_EQ((ConstantInputIterator<int>{3} + 9)[100], 3);

  const int numbers[] = {8, 3, 5};
  const TransformInputIterator<double, halve, const int*> halves{numbers, halve{}};
  EXPECT_EQ(std::vector<double>(halves, halves + 3), (std::vector<double>{4, 1.5, 2.5}));
  ArgIndexInputIterator<const int*> indexed{numbers};
  indexed += 2;
  EXPECT_EQ((*indexed).key, 2);
  EXPECT_EQ((*indexed).value, 5);
}

TEST(Iterators, FeedDeviceCalls) {
  const std::vector<int> numbers = support::numbers(7000, 100);
  const device_array<int> in{numbers};
  const device_array<double> total{1};
  using cached = CacheModifiedInputIterator<LOAD_CG, int>;
  TWO_PHASES(DeviceReduce::Sum, (TransformInputIterator<double, halve, cached>{in.data(), halve{}}),
             total.data(), 7000);
  EXPECT_EQ(total.front(), std::accumulate(numbers.begin(), numbers.end(), 0) / 2.0);
}

struct three_shorts {
  short at[3];
};

__global__ void work_alone(int* numbers, three_shorts* records, int* results) {
  ThreadStore<STORE_CG>(results, ThreadLoad<LOAD_VOLATILE>(numbers));
  ThreadStore<STORE_DEFAULT>(results + 1, ThreadLoad<LOAD_LDG>(numbers + 1));
  CacheModifiedOutputIterator<STORE_WT, int>{results}[2] = 7;
  ThreadStore<STORE_VOLATILE>(records + 1, ThreadLoad<LOAD_CV>(records));
  results[3] = LowerBound(numbers, 4, 5);
  results[4] = UpperBound(numbers, 4, 5);
  int keys[] = {31, 12, 30, 19};
  int values[] = {0, 1, 2, 3};
  StableOddEvenSort(keys, values, support::by_tens{});
  results[5] = values[0] * 1000 + values[1] * 100 + values[2] * 10 + values[3];
  // hipCUB's do not compile.
#if defined(WAVEPRIM_HIPCUB)
  results[6] = internal::ThreadReduce(keys, Sum{});
  int2 place;
  MergePathSearch(3, numbers, numbers + 1, 4, 3, place);
  results[7] = place.x * 10 + place.y;
#endif
}

TEST(Thread, LoadsStoresSearchesAndSorts) {
  const device_array<int> numbers{std::vector<int>{2, 5, 5, 9}};
  const device_array<three_shorts> records{std::vector<three_shorts>{{1, 2, 3}, {}}};
  const device_array<int> results{support::on_facade ? 8U : 6U};
  support::run(work_alone, 1, 1, numbers.data(), records.data(), results.data());
  EXPECT_TRUE(support::holds(
      results, support::then_untouched<int>({2, 5, 7, 1, 3, 1302, 92, 30}, results.size())));
  EXPECT_TRUE(support::holds(records, {{1, 2, 3}, {1, 2, 3}}));
}

TEST(AliasTemporaries, CutsAlignedPartsThatFit) {
  void* parts[2] = {};
  std::size_t sizes[] = {300, 10};
  std::size_t bytes = 0;
  check_hip(AliasTemporaries(nullptr, bytes, parts, sizes));
  const device_array<char> scratch{bytes};
  check_hip(AliasTemporaries(scratch.data(), bytes, parts, sizes));
  const auto offset = [&](int part) { return static_cast<char*>(parts[part]) - scratch.data(); };
  EXPECT_GE(offset(0), 0);
  EXPECT_GE(offset(1), offset(0) + 300);
  EXPECT_LE(offset(1) + 10, static_cast<std::ptrdiff_t>(bytes));
  bytes = 100;
  EXPECT_EQ(AliasTemporaries(scratch.data(), bytes, parts, sizes), hipErrorInvalidValue);
}

TEST(CachingDeviceAllocator, ReusesBlocksOfOneBinWithinItsLimit) {
  CachingDeviceAllocator allocator;
  const auto allocated = [&](std::size_t bytes) {
    void* block = nullptr;
    check_hip(allocator.DeviceAllocate(&block, bytes));
    check_hip(hipMemset(block, 0, bytes));
    return block;
  };
  void* const first = allocated(600);
  EXPECT_EQ(allocator.cached_bytes[0].live, 4096U);
  check_hip(allocator.DeviceFree(first));
  EXPECT_EQ(allocator.cached_bytes[0].free, 4096U);
  EXPECT_EQ(allocated(4096), first);
  void* const second = allocated(4096);
  EXPECT_NE(second, first);

  check_hip(allocator.DeviceFree(allocated(3 << 20)));
  EXPECT_EQ(allocator.cached_blocks.size(), 0U);
  check_hip(allocator.SetMaxCachedBytes(5000));
  check_hip(allocator.DeviceFree(first));
  check_hip(allocator.DeviceFree(second));
  EXPECT_EQ(allocator.cached_blocks.size(), 1U);
  check_hip(allocator.FreeAllCached());
  EXPECT_EQ(allocator.cached_bytes[0].free + allocator.cached_bytes[0].live, 0U);
}

TEST(CachingDeviceAllocator, GivesUpItsCacheWhenMemoryRunsOut) {
  if (!wavesim::active()) {
    GTEST_SKIP() << "only the simulator can fail an allocation";
  }
  CachingDeviceAllocator allocator;
  void* block = nullptr;
  check_hip(allocator.DeviceAllocate(&block, 100));
  check_hip(allocator.DeviceFree(block));
  wavesim::fail_allocation_after(0);
  check_hip(allocator.DeviceAllocate(&block, 100'000));
  EXPECT_EQ(allocator.cached_blocks.size(), 0U);
  check_hip(allocator.DeviceFree(block));
}

}  // namespace
