// Instructions that came with gfx942 or gfx11. The other tests reach those that were only renamed.
#include <algorithm>

#include "same_source.hpp"

namespace wavesim::testing {
namespace {

TEST(generations, what_the_compiler_chooses) {
  EXPECT_SAME(u64, (a << 3) + b + (c << 5));
  EXPECT_SAME(u32, std::max(std::min(a, b), c) - std::min(std::max(a, c), b) * 3);
  EXPECT_SAME(i32, std::max(std::min(a, b), c) ^ std::min(std::max(a, c), b) >> 1);
  EXPECT_SAME_SCALAR_TOO(u32, a >> 16 | b << 16);
  // The inputs are not NaN, where the host and the device would differ.
  EXPECT_SAME(i32, std::fmax(std::fmin(float(a), float(b)), float(c)));
  EXPECT_SAME(i32, std::fmin(std::fmax(float(a), float(b)), float(c)));
}

#if defined(__GFX11__)
#define ON_GFX11(text) asm volatile(text : "+{v0}"(a), "+{v1}"(b), "+{v2}"(c) : : "vcc_lo")
#else
#define ON_GFX11(text) static_cast<void>(c)
#endif

__host__ __device__ u64 both(u32 first, u32 second) { return u64{first} << 32 | second; }

// The instructions find a, b and c in v0, v1 and v2, and leave their results in the first two.
#define EXPECT_GFX11(text, ...)            \
  expect_equal_functions<u32>(             \
      text,                                \
      [] __device__(u32 a, u32 b, u32 c) { \
        ON_GFX11(text);                    \
        return both(a, b);                 \
      },                                   \
      WAVESIM_FUNCTION(, u32, both(__VA_ARGS__)))

class gfx11 : public ::testing::Test {
  void SetUp() override {
    if (arch_name() != "gfx1100") {
      GTEST_SKIP() << "these begin with gfx11";
    }
  }
};

TEST_F(gfx11, both_halves_of_a_dual_issue_read_before_either_writes) {
  EXPECT_GFX11("v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0", b, a);
  EXPECT_GFX11("v_dual_mov_b32 v0, v2 :: v_dual_add_nc_u32 v1, v0, v1", c, a + b);
  EXPECT_GFX11("v_dual_mov_b32 v0, v1 :: v_dual_lshlrev_b32 v1, 3, v2", b, c << 3);
  EXPECT_GFX11("v_dual_mov_b32 v0, 0x12345 :: v_dual_and_b32 v1, 0x12345, v0", 0x12345,
               a & 0x12345);
  EXPECT_GFX11(
      "v_cmp_lt_u32 vcc_lo, v0, v1\n"
      "v_dual_cndmask_b32 v0, v0, v1 :: v_dual_cndmask_b32 v1, v1, v0",
      std::max(a, b), std::min(a, b));
}

TEST_F(gfx11, halves_of_registers) {
  EXPECT_GFX11("v_not_b16 v0.h, v1.l", ~b << 16 | u16(a), b);
  EXPECT_GFX11("v_mov_b16 v0.l, v1.h", (a & 0xffff0000) | b >> 16, b);
  EXPECT_GFX11("v_swap_b16 v0.h, v1.l", b << 16 | u16(a), (b & 0xffff0000) | a >> 16);
  EXPECT_GFX11("v_xor_b16 v0, v1, v2", (a & 0xffff0000) | u16(b ^ c), b);
  EXPECT_GFX11("v_cvt_i32_i16 v0, v2\n v_cvt_u32_u16 v1, v2", i16(c), u16(c));
}

template <class First, class Second>
u32 dot_of_bytes(u32 a, u32 b, u32 sum) {
  for (unsigned shift = 0; shift < 32; shift += 8) {
    sum += static_cast<First>(a >> shift) * static_cast<Second>(b >> shift);
  }
  return sum;
}

TEST_F(gfx11, dot_products_of_mixed_signs) {
  EXPECT_GFX11("v_dot4_i32_iu8 v0, v0, v1, v2", dot_of_bytes<u8, u8>(a, b, c), b);
  EXPECT_GFX11("v_dot4_i32_iu8 v0, v0, v1, v2 neg_lo:[1,0,0]", dot_of_bytes<i8, u8>(a, b, c), b);
  EXPECT_GFX11("v_dot4_i32_iu8 v0, v0, v1, v2 neg_lo:[0,1,0]", dot_of_bytes<u8, i8>(a, b, c), b);
  EXPECT_GFX11("v_dot4_i32_iu8 v0, v0, v1, v2 neg_lo:[1,1,0]", dot_of_bytes<i8, i8>(a, b, c), b);
}

TEST_F(gfx11, packing_conversions) {
  static constexpr auto narrowed = [](u32 a) {
    return u32{u16(std::clamp(i32(a), -32768, 32767))};
  };
  EXPECT_GFX11("v_cvt_f32_i32 v0, v0\n v_cvt_f32_i32 v2, v2\n v_cvt_pk_i16_f32 v0, v0, v2",
               narrowed(c) << 16 | narrowed(a), b);
}

__device__ u64 moved_as_a_pair(u64 value) {
#if defined(__gfx942__)
  asm("v_mov_b64 %0, %1" : "=&v"(value) : "v"(value));
#endif
  return value;
}

TEST(gfx942, moves_of_64_bits) {
  if (arch_name() != "gfx942") {
    GTEST_SKIP() << "only gfx942 has them";
  }
  EXPECT_DEFINED_AS(u64, moved_as_a_pair(a), a);
}

}  // namespace
}  // namespace wavesim::testing
