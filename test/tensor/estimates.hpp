// Reductions in double on the host, each with the rounding error that a result may have.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/tensors.hpp"

namespace estimates {

using reals = std::vector<double>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
std::vector<T> from_reals(const reals& values) {
  std::vector<T> items;
  items.reserve(values.size());
  for (const double value : values) {
    items.push_back(T(static_cast<wp::detail::widened_t<T>>(value)));
  }
  return items;
}

template <class T>
reals as_reals(const std::vector<T>& items) {
  reals values;
  values.reserve(items.size());
  for (const T& item : items) {
    values.push_back(static_cast<double>(wp::detail::widen(item)));
  }
  return values;
}

/// The relative size of a last place.
template <class T>
constexpr double precision = std::is_same_v<T, wp::bfloat16> ? 0x1p-7
                             : sizeof(T) == 2                ? 0x1p-10
                             : sizeof(T) == 4                ? 0x1p-23
                                                             : 0x1p-52;

/// A result, and the size of the terms in which rounding errors arise: 0 if it must be exact.
struct estimate {
  double value;
  double scale = 0;
};

/// Each of `length` steps may lose a last place of the scale, and narrowing one of the result.
template <class Result>
testing::AssertionResult is_close(const std::vector<Result>& results,
                                  const std::vector<estimate>& expected, std::size_t length) {
  const reals actual = as_reals(results);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto [value, scale] = expected[i];
    const double least_normal = sizeof(Result) == 2 ? 0x1p-14 : 0;
    const double allowed =
        static_cast<double>(length + 4) * precision<wp::detail::widened_t<Result>> * scale +
        precision<Result> * std::max(std::abs(value), least_normal);
    const bool is_exact = actual[i] == value && std::signbit(actual[i]) == std::signbit(value);
    const bool is_near =
        std::isfinite(value) && scale > 0 && std::abs(actual[i] - value) <= allowed;
    if (std::isnan(value) ? !std::isnan(actual[i]) : !is_exact && !is_near) {
      return testing::AssertionFailure()
             << "result " << i << " is " << actual[i] << ", not " << value << " within " << allowed;
    }
  }
  return testing::AssertionSuccess();
}

/// That of no items is +0, and that of -0 alone is -0.
inline estimate sum(const reals& items) {
  estimate total{items.empty() ? 0.0 : -0.0, 0};
  for (const double item : items) {
    total = {total.value + item, total.scale + std::abs(item)};
  }
  return total;
}

inline estimate mean(const reals& items) {
  const auto length = static_cast<double>(items.size());
  return {sum(items).value / length, sum(items).scale / length};
}

inline estimate product(const reals& items) {
  const double all = std::accumulate(items.begin(), items.end(), 1.0, std::multiplies<>{});
  return {all, std::abs(all)};
}

template <bool Greatest>
std::size_t best_index(const reals& items) {
  const auto rank = [](double item) {
    return std::isnan(item)
               ? std::tuple{true, 0.0, false}
               : std::tuple{false, Greatest ? item : -item, std::signbit(item) != Greatest};
  };
  return std::max_element(items.begin(), items.end(),
                          [&](double a, double b) { return rank(a) < rank(b); }) -
         items.begin();
}

template <bool Greatest>
estimate extreme(const reals& items) {
  return {items[best_index<Greatest>(items)]};
}

inline estimate max_abs(const reals& items) {
  reals sizes{0};
  std::transform(items.begin(), items.end(), std::back_inserter(sizes),
                 [](double item) { return std::abs(item); });
  return extreme<true>(sizes);
}

template <std::size_t Correction>
estimate variance(const reals& items) {
  const estimate middle = mean(items);
  double squares = 0;
  for (const double item : items) {
    squares += (item - middle.value) * (item - middle.value);
  }
  const double value = items.size() > Correction
                           ? squares / static_cast<double>(items.size() - Correction)
                           : not_a_number;
  // An error in a mean counts times the distances, and not times the mean as in the textbook's way.
  return {value, value + std::sqrt(value) * middle.scale};
}

inline estimate l2_norm(const reals& items) {
  double root = 0;
  for (const double item : items) {
    root = std::isnan(root) || std::isnan(item) ? not_a_number : std::hypot(root, item);
  }
  return {root, root};
}

inline estimate log_sum_exp(const reals& items) {
  const double greatest = items.empty() ? -infinity : extreme<true>(items).value;
  double total = 0;
  for (const double item : items) {
    total += std::exp(item - greatest);
  }
  return {std::isfinite(greatest) ? greatest + std::log(total) : greatest, 1};
}

}  // namespace estimates
