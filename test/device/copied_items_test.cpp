// Items whose copy constructor is written by hand.
#include <numeric>

#include "support/checks.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/sort.hpp"

#if defined(__NVCC__) || __has_include(<hip/hip_bf16.h>)
#include <hip/hip_bf16.h>
#define HAS_BFLOAT16_PAIRS
#endif

namespace {

using namespace support;

/// It has no default constructor either.
struct copied {
  int key;
  int sum;

  __host__ __device__ copied(int key, int sum) : key(key), sum(sum) {}
  __host__ __device__ copied(const copied& other) : key(other.key), sum(other.sum) {}
  copied& operator=(const copied&) = default;

  __host__ __device__ bool operator<(const copied& other) const { return key < other.key; }
  __host__ __device__ copied operator+(const copied& other) const {
    return {other.key, sum + other.sum};
  }
};

TEST(CopiedItems, AreSortedAndScanned) {
  random_bits random{1};
  std::vector<copied> items;
  items.reserve(20'000);
  for (int i = 0; i < 20'000; ++i) {
    items.emplace_back(static_cast<int>(random.below(500)), i);
  }
  const device_array<copied> data{items};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::sort(ctx, data.span(), data.span())));
  std::stable_sort(items.begin(), items.end());
  EXPECT_TRUE(holds(data, items));
  ASSERT_TRUE(succeeds(wp::inclusive_scan(ctx, data.span(), data.span(), wp::plus{})));
  std::partial_sum(items.begin(), items.end(), items.begin());
  EXPECT_TRUE(holds(data, items));
}

#if defined(HAS_BFLOAT16_PAIRS)
struct add_pairs {
  __device__ __hip_bfloat162 operator()(const __hip_bfloat162& a, const __hip_bfloat162& b) const {
    return __float22bfloat162_rn(
        {__low2float(a) + __low2float(b), __high2float(a) + __high2float(b)});
  }
};

TEST(CopiedItems, IncludeThePlatformsPairsOfBfloat16) {
  const __hip_bfloat162 pair = __float22bfloat162_rn({1, -2});
  const device_array<__hip_bfloat162> data{std::vector<__hip_bfloat162>(200, pair)};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::inclusive_scan(ctx, data.span(), data.span(), add_pairs{})));
  EXPECT_EQ(__low2float(data.read()[199]), 200);
  EXPECT_EQ(__high2float(data.read()[99]), -200);
}
#endif

}  // namespace
