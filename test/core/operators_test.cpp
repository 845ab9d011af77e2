// The operators give the same on the host and on the device.
#include "waveprim/core/operators.hpp"

#include <cmath>

#include "support/checks.hpp"

namespace {

using namespace support;

template <class Operator, class T, class Result>
__global__ void apply_once(T a, T b, Result* result) {
  *result = Operator{}(a, b);
}

template <class Operator, class T, class Result = T>
void expect(T a, T b, std::remove_cv_t<Result> expected) {
  const device_array<Result> result{1};
  run(apply_once<Operator, T, Result>, 1, 1, a, b, result.data());
  EXPECT_TRUE(holds(result, {expected})) << "on the device";
  EXPECT_TRUE(same<Result>({static_cast<Result>(Operator{}(a, b))}, {expected})) << "on the host";
}

template <class T>
void check_extremes() {
  const T nan = NAN;
  const std::pair<T, T> ordered[] = {{-0.0, 0.0}, {-INFINITY, -1}, {1, 2}};
  for (const auto& [low, high] : ordered) {
    for (const auto& [a, b] : {std::pair{low, high}, std::pair{high, low}}) {
      expect<wp::minimum>(a, b, low);
      expect<wp::maximum>(a, b, high);
      expect<wp::min_number>(a, b, low);
      expect<wp::max_number>(a, b, high);
      expect<wp::minimum>(a, nan, nan);
      expect<wp::maximum>(nan, a, nan);
      expect<wp::min_number>(nan, a, a);
      expect<wp::max_number>(a, nan, a);
    }
  }
}

TEST(Operators, ExtremesMindNanAndTheSignOfZero) {
  check_extremes<float>();
  check_extremes<double>();
}

TEST(Operators, IntegersWrapAround) {
  expect<wp::plus>(INT32_MAX, 1, INT32_MIN);
  expect<wp::multiplies, std::uint16_t>(65535, 65535, 1);
  expect<wp::bit_and>(6, 3, 2);
  expect<wp::bit_or>(6, 3, 7);
  expect<wp::bit_xor>(6, 3, 5);
  EXPECT_EQ(wp::plus{}(1, 0.5), 1.5);
}

TEST(Operators, WorkOnEachComponent) {
  expect<wp::maximum>(make_int4(1, 9, -3, 0), make_int4(2, 8, -4, 0), make_int4(2, 9, -3, 0));
  expect<wp::componentwise_multiplies>(make_double2(2, 3), make_double2(5, -1),
                                       make_double2(10, -3));
  expect<wp::plus>(wp::tuple{1, 0.5F}, wp::tuple{2, 2.0F}, wp::tuple{3, 2.5F});
  expect<wp::plus>(__float2half(1.5F), __float2half(2), __float2half(3.5F));
  expect<wp::minimum>(wp::bfloat16(1.5F), wp::bfloat16(-2.0F), wp::bfloat16(-2.0F));
}

TEST(Operators, Compare) {
  expect<wp::less, wp::half, int>(__float2half(-1), __float2half(0.5F), 1);
  expect<wp::greater, wp::tuple<int, int>, int>({1, 5}, {1, 4}, 1);
  expect<wp::less, wp::tuple<int, int>, int>({2, 0}, {1, 4}, 0);
  expect<wp::equal_to, float2, int>(make_float2(1, 0.0F), make_float2(1, -0.0F), 1);
  expect<wp::not_equal_to, int3, int>(make_int3(1, 2, 3), make_int3(1, 2, 4), 1);
}

}  // namespace
