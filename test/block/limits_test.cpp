// Block collectives stop a kernel that breaks a limit which only the kernel can see.
#include "support/traps.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/block/run_length_decode.hpp"
#include "waveprim/block/scan.hpp"

namespace {

using namespace support;

__global__ void count_by_scan(int* total) {
  __shared__ wp::block_scan<int, 128>::storage shared;
  wp::block_scan<int, 128>{shared}.inclusive(1, wp::plus{}, wp::total_to(total));
}

__global__ void count_by_reduction(int valid, int* total) {
  __shared__ wp::block_reduce<int, 128>::storage shared;
  *total = wp::block_reduce<int, 128>{shared}.reduce(1, wp::plus{}, wp::valid(valid));
}

TEST(BlockLimits, ABlockOfAnotherSizeStops) {
  const device_array<int> total{1};
  run(count_by_scan, 1, dim3(16, 4, 2), total.data());
  EXPECT_EQ(total.front(), 128);
  run(count_by_reduction, 1, 50, 50, total.data());
  EXPECT_EQ(total.front(), 50);
  expect_trap([&] { run(count_by_scan, 1, 64, total.data()); });
  expect_trap([&] { run(count_by_scan, 1, 256, total.data()); });
  expect_trap([&] { run(count_by_reduction, 1, 50, 51, total.data()); });
  expect_trap([&] { run(count_by_reduction, 1, 256, 256, total.data()); });
}

__global__ void measure_runs(std::int64_t first, std::int64_t others, unsigned* size) {
  using decode = wp::block_run_length_decode<int, 64, 1>;
  __shared__ decode::storage shared;
  const int values[] = {0};
  const std::int64_t lengths[] = {threadIdx.x == 0 ? first : others};
  *size = decode{shared}.assign(values, lengths);
}

TEST(BlockLimits, ADecodedSizeThatOverflowsStops) {
  constexpr std::int64_t share = 1 << 26;
  const device_array<unsigned> size{1};
  run(measure_runs, 1, 64, share - 1, share, size.data());
  EXPECT_EQ(size.front(), UINT32_MAX);
  expect_trap([&] { run(measure_runs, 1, 64, share, share, size.data()); });
  expect_trap([&] { run(measure_runs, 1, 64, 64 * share, 0, size.data()); });
}

}  // namespace
