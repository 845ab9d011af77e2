// nvcc's fast math flushes denormals, and `reproducible` results keep their bits all the same.
#include <cmath>

#include "support/checks.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/scan_by_key.hpp"

namespace {

using namespace support;

/// A thousand denormals of both signs, whose sums are exact.
std::vector<float> denormals() {
  std::vector<float> items(1000);
  for (int i = 0; i < 1000; ++i) {
    items[i] = std::ldexp(static_cast<float>(i - 300), -149);
  }
  return items;
}

constexpr int their_sum = 999 * 500 - 300'000;

__global__ void double_it(float* value) { *value += *value; }

TEST(FastMath, FlushesTheProgramsOwnArithmetic) {
  const device_array<float> value{std::vector{denormals().back()}};
  run(double_it, 1, 1, value.data());
  EXPECT_EQ(value.front(), 0);
}

TEST(FastMath, KeepsDenormalExtremes) {
  wp::context ctx;
  const auto items = denormals();
  const device_array<float> input{items};
  const device_array<float> bounds{2};
  wp::minmax(ctx, input.span(), bounds.data(), bounds.data() + 1, wp::reproducible).check();
  EXPECT_TRUE(holds(bounds, {items.front(), items.back()}));
}

TEST(FastMath, KeepsDenormalsThroughConversions) {
  wp::context ctx;
  const device_array<float> input{denormals()};
  const device_array<float> total{1};
  wp::sum(ctx, input.span(), total.data(), wp::accumulate_as<double>, wp::reproducible).check();
  EXPECT_TRUE(holds(total, {std::ldexp(float{their_sum}, -149)}));
}

TEST(FastMath, TellsDenormalKeysApart) {
  wp::context ctx;
  const device_array<float> input{denormals()};
  const device_array<float> output{input.size()};
  wp::inclusive_scan_by_key(ctx, input.span(), input.span(), output.span(), wp::plus{},
                            wp::reproducible)
      .check();
  EXPECT_TRUE(holds(output, input.read()));
}

}  // namespace
