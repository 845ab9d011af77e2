// What the PTX engine's tests add to the simulator's other tests.
#pragma once

#include "../same_source.hpp"

// nvcc allows no device lambda in a private member function, which a test's body is.
#define TEST_WITH_LAMBDAS(suite, name)    \
  void suite##_##name();                  \
  TEST(suite, name) { suite##_##name(); } \
  void suite##_##name()

namespace wavesim::testing {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

class scoped_lanes {
 public:
  explicit scoped_lanes(bool apart) { set_lanes_apart(apart); }
  ~scoped_lanes() { set_lanes_apart(before_); }

 private:
  bool before_ = lanes_apart();
};

}  // namespace wavesim::testing
