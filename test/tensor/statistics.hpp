// Holds means, variances and norms to a reference in long double, on seeded rows from all over a
// type's range.
#pragma once

#include <cmath>
#include <numeric>

#include "estimates.hpp"
#include "reducing.hpp"

namespace statistics {

using namespace support;
using real = long double;

template <class T>
real as_real(T item) {
  return static_cast<real>(wp::detail::widen(item));
}

/// A float's greatest finite value is a last place below 2 to this power.
template <class T>
constexpr int top_exponent = std::is_same_v<T, wp::half> ? 16 : (sizeof(T) == 8 ? 1024 : 128);

template <class T>
real greatest_float() {
  return std::ldexp(1 - real{estimates::precision<T>} / 2, top_exponent<T>);
}

/// The distance between denormals.
template <class T>
real least_float() {
  return std::ldexp(real{estimates::precision<T>}, 3 - top_exponent<T> - 1);
}

/// `rows` rows of `length` items. Each has a size of its own, and items that cluster closely or
/// loosely around it, or around it and its negative. The first are at the top of the range, and
/// `lowest_exponent` bounds the sizes of floats.
template <class T>
std::vector<T> random_rows(int rows, int length, int lowest_exponent) {
  random_bits random{static_cast<std::uint64_t>(length)};
  std::vector<T> items;
  for (int row = 0; row < rows; ++row) {
    const bool has_both_signs = row % 3 == 1;
    const bool is_negative = row % 3 == 2;
    if constexpr (wp::detail::is_float<T>) {
      const int span = top_exponent<T> - lowest_exponent;
      // Squares overflow from half of the top exponent on.
      const int below_top = row < 12   ? 0
                            : row < 36 ? top_exponent<T> / 2 - 4 + row % 8
                                       : static_cast<int>(random.below(span));
      const real size = std::ldexp(greatest_float<T>(), -below_top);
      const real spread =
          row % 4 == 0 ? 0 : std::ldexp(real{1}, -static_cast<int>(random.below(12)));
      for (int i = 0; i < length; ++i) {
        const real value = size * (1 - spread * std::ldexp(static_cast<real>(random.next()), -64));
        const bool flips = has_both_signs ? random.below(2) == 0 : is_negative;
        items.push_back(T(static_cast<wp::detail::widened_t<T>>(flips ? -value : value)));
      }
    } else {
      constexpr int bits = 8 * sizeof(T);
      const auto any = [&] { return __uint128_t{random.next()} << 64 | random.next(); };
      const auto size =
          static_cast<T>(wp::detail::highest<T>() >> (row < 12 ? 0 : random.below(bits)));
      const __uint128_t loose = (__uint128_t{1} << random.below(row % 2 == 0 ? 6 : bits - 1)) - 1;
      for (int i = 0; i < length; ++i) {
        const auto value = static_cast<T>(size ^ (any() & loose));
        const bool flips = has_both_signs ? random.below(2) == 0 : is_negative;
        items.push_back(static_cast<T>(flips ? ~value : value));
      }
    }
  }
  return items;
}

/// A result, and the size of the terms in which rounding errors arise.
struct estimate {
  real value;
  real scale;
};

struct mean {
  using operation = wp::op::mean;

  template <class T>
  static estimate of(const std::vector<T>& row) {
    estimate total{0, 0};
    for (const T item : row) {
      total = {total.value + as_real(item), total.scale + std::abs(as_real(item))};
    }
    return {total.value / row.size(), total.scale / row.size()};
  }
};

struct variance {
  using operation = wp::op::variance;

  template <class T>
  static estimate of(const std::vector<T>& row) {
    std::vector<real> distances;
    distances.reserve(row.size());
    for (const T item : row) {
      distances.push_back(as_real(item) - as_real(row.front()));
    }
    const real middle = std::accumulate(distances.begin(), distances.end(), real{0}) / row.size();
    real squares = 0;
    for (const real distance : distances) {
      squares += (distance - middle) * (distance - middle);
    }
    const real value = squares / row.size();
    // A running mean is rounded to the precision of float items, but to far less than an integer's.
    const real rounding = wp::detail::is_float<T> ? 1 : (sizeof(T) < 8 ? 0x1p-29 : 0);
    return {value, value + std::sqrt(value) * mean::of(row).scale * rounding};
  }
};

struct l2_norm {
  using operation = wp::op::l2_norm;

  template <class T>
  static estimate of(const std::vector<T>& row) {
    real squares = 0;
    for (const T item : row) {
      squares += as_real(item) * as_real(item);
    }
    return {std::sqrt(squares), std::sqrt(squares)};
  }
};

template <class Result, class T, class Operation>
std::vector<Result> reduce_rows(const std::vector<T>& items, std::size_t length,
                                Operation operation, wp::axis_plan plan = {}) {
  wp::context ctx;
  const std::size_t rows = items.size() / length;
  const device_array<T> x{items};
  const device_array<Result> y{rows};
  EXPECT_TRUE(succeeds(wp::reduce_axis(ctx, wp::tensor_view{x.data(), {rows, length}},
                                       wp::tensor_view{y.data(), {rows, 1}}, 1, operation, plan)));
  return y.read();
}

template <class Result, class T, class Operation>
Result reduce_row(const std::vector<T>& row, Operation operation) {
  return reduce_rows<Result>(row, row.size(), operation).front();
}

/// Calls `judge(row, result)` for rows of several lengths, each length under a routine of its own.
template <class T, class Result, class Operation, class Judge>
void for_each_result(Operation operation, Judge judge, int lowest_exponent = 0) {
  for (const auto& [length, routine] : {std::pair{1, wp::routine::automatic},
                                        {2, wp::routine::automatic},
                                        {7, wp::routine::thread},
                                        {64, wp::routine::warp},
                                        {301, wp::routine::block},
                                        {700, wp::routine::blocks}}) {
    const std::vector<T> items = random_rows<T>(length < 100 ? 400 : 60, length, lowest_exponent);
    const auto results = reduce_rows<Result>(items, length, operation, wp::axis_plan{routine});
    for (std::size_t row = 0; row < results.size() && !testing::Test::HasFailure(); ++row) {
      const auto first = items.begin() + row * length;
      EXPECT_TRUE(judge(std::vector<T>(first, first + length), results[row]))
          << "row " << row << " of length " << length << ", which starts with " << as_real(*first);
    }
  }
}

/// A float result may be infinite only if the true one is too great, or within rounding of that.
/// Without `has_denormals`, no item or result comes near those.
template <class Statistic, class T, class Result = T>
void expect_right_across_the_range(bool has_denormals = true) {
  const auto judge = [](const std::vector<T>& row, Result result) {
    const auto [value, scale] = Statistic::of(row);
    const real allowed = 16 * estimates::precision<wp::detail::widened_t<Result>> * scale +
                         estimates::precision<Result> * std::abs(value) +
                         16 * least_float<Result>();
    const real actual = as_real(result);
    const bool may_be_infinite = !std::is_same_v<Statistic, mean> && actual > 0 &&
                                 value + allowed > greatest_float<Result>();
    if (std::isinf(actual) ? may_be_infinite : std::abs(actual - value) <= allowed) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << actual << " is not " << value << " within " << allowed;
  };
  for_each_result<T, Result>(typename Statistic::operation{}, judge,
                             has_denormals ? std::ilogb(least_float<T>()) : -20);
}

}  // namespace statistics
