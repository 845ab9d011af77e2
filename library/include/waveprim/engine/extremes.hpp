// The least or greatest of a thread's numbers, and its place, without a fold's choice at each.
#pragma once

#include "waveprim/engine/candidates.hpp"
#include "waveprim/platform/registers.hpp"

namespace waveprim::detail {

/// `minimum` or `maximum` of several floats. Three integer extremes of their bits show any NaN and
/// order the zeros, in half the instructions that floats would take.
template <bool Greatest, int Count, class At>
WAVEPRIM_DEVICE float extreme_of_floats(At at) {
  int most_positive = lowest<int>();
  unsigned most_negative = 0;
  unsigned nearest_zero = highest<unsigned>();
  WAVEPRIM_UNROLL
  for (int i = 0; i < Count; ++i) {
    const auto bits = detail::copy_bits<unsigned>(at(i));
    most_positive = greater_of(most_positive, static_cast<int>(bits));
    most_negative = greater_of(most_negative, bits);
    nearest_zero = lesser(nearest_zero, bits);
  }
  if (most_positive > detail::copy_bits<int>(highest<float>()) ||
      most_negative > detail::copy_bits<unsigned>(lowest<float>())) {
    return quiet_nan<float>();
  }
  const unsigned farthest = Greatest ? static_cast<unsigned>(most_positive) : most_negative;
  const bool is_on_wanted_side = (static_cast<int>(farthest) >= 0) == Greatest;
  return detail::copy_bits<float>(is_on_wanted_side ? farthest : nearest_zero);
}

/// `minimum` or `maximum` of several numbers, with few instructions for each.
template <bool Greatest, int Count, class At>
WAVEPRIM_DEVICE auto extreme_of(At at) {
  using T = decltype(at(0));
  if constexpr (std::is_same_v<T, float>) {
    return detail::extreme_of_floats<Greatest, Count>(at);
  } else {
    T extreme = at(0);
    bool has_nan = false;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Count; ++i) {
      extreme = std::conditional_t<Greatest, max_number, min_number>{}(extreme, at(i));
      has_nan |= detail::is_nan(at(i));
    }
    return has_nan ? quiet_nan<T>() : extreme;
  }
}

/// The first index that `matches`, or else the last.
template <class T, int Count, class Predicate>
WAVEPRIM_DEVICE unsigned first_matching(const T (&items)[Count], Predicate matches) {
  unsigned found = Count - 1;
  WAVEPRIM_UNROLL
  for (int i = Count - 2; i >= 0; --i) {
    found = matches(items[i]) ? i : found;
  }
  return found;
}

/// The best of rows of candidates. Finding the extreme number and then the first place that has it
/// takes half the instructions of carrying an index along.
template <int Rows, int Length, unsigned Stride, bool Greatest, class Loaded>
WAVEPRIM_DEVICE auto best_of_rows(const Loaded& loaded, best_candidate<Greatest> /*op*/) {
  const auto first = loaded.base_at(0, 0);
  using T = member_t<1, plain_t<decltype(first)>>;
  T numbers[Rows * Length];
  WAVEPRIM_UNROLL
  for (int i = 0; i < Rows * Length; ++i) {
    numbers[i] = platform::comparable(waveprim::get<1>(loaded.base_at(i / Length, i % Length)));
  }
  const T extreme = detail::extreme_of<Greatest, Rows * Length>([&](int i) { return numbers[i]; });
  const auto bits = detail::copy_bits<bits_t<T>>(extreme);
  unsigned found = detail::first_matching(
      numbers, [&](T number) { return detail::copy_bits<bits_t<T>>(number) == bits; });
  if (detail::is_nan(extreme)) {
    found = detail::first_matching(numbers, [](T number) { return detail::is_nan(number); });
  }
  const auto index = waveprim::get<0>(first) + (found / Length * Stride + found % Length);
  return to_candidate<Greatest>{}(plain_t<decltype(first)>{index, extreme});
}

/// The same for narrow numbers, which would each take a register there. Instead a key shares a word
/// with its place, so that one extreme finds both.
template <int Rows, int Length, unsigned Stride, bool Greatest, class Loaded>
WAVEPRIM_DEVICE auto best_of_narrow_rows(Loaded& loaded, int first_row,
                                         best_candidate<Greatest> /*op*/) {
  constexpr int places = 256;
  static_assert(Rows * Length <= places);
  const auto extreme = [](int a, int b) { return Greatest ? greater_of(a, b) : lesser(a, b); };
  // Of equal keys, the first must have the best word.
  const auto turned = [](int place, int count) { return Greatest ? count - 1 - place : place; };
  int best = 0;
  WAVEPRIM_UNROLL
  for (int row = 0; row < Rows; ++row) {
    loaded.repack(first_row + row);
    int in_row = 0;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Length; ++i) {
      const int word = loaded.at(first_row + row, i).key.value * places + turned(i, Length);
      in_row = i == 0 ? word : extreme(in_row, word);
    }
    in_row += turned(row, Rows) * Length;
    best = detail::opaque(row == 0 ? in_row : extreme(best, in_row));
  }
  const unsigned found = turned(best & (places - 1), Rows * Length);
  auto result = loaded.at(first_row, 0);
  result.key.value = best >> 8;
  result.index += found / Length * Stride + found % Length;
  return result;
}

/// The size of the number behind each candidate, or 0 if the items are anything else.
template <class Operator, class Loaded>
WAVEPRIM_HOST_DEVICE constexpr std::size_t competing_bytes() {
  if constexpr (has_in_order_form<Operator>) {
    using T = member_t<1, decltype(std::declval<Loaded>().base_at(0, 0))>;
    return is_number<T> && sizeof(T) <= 8 ? sizeof(T) : 0;
  } else {
    return 0;
  }
}

}  // namespace waveprim::detail
