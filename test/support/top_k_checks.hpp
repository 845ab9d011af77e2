// What the tests of the device-wide top-k share.
#pragma once

#include "support/best.hpp"
#include "support/checks.hpp"

namespace support {

using indices = std::vector<std::uint32_t>;

template <class T>
device_array<T> on_device(T value) {
  return device_array<T>{std::vector<T>{value}};
}

/// Measures `call(ctx, size, k)` on both sides of each threshold.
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

}  // namespace support
