// Folds items straight from their rows, which only a commutative operator allows.
#pragma once

#include "waveprim/engine/extremes.hpp"
#include "waveprim/engine/rows.hpp"
#include "waveprim/warp/reduce.hpp"

namespace waveprim::detail {

/// Appends a thread's `item_rows` to its total. `count` cuts no row short.
template <int Rows, int Length, unsigned Stride, class T, class Loaded, class Count, class Operator>
WAVEPRIM_DEVICE void fold_rows(running<T>& total, Loaded& loaded, [[maybe_unused]] Count count,
                               Operator& op) {
  const auto at = [&](int i) { return detail::convert<T>(loaded.at(i / Length, i % Length)); };
  // The compiler would otherwise unpack or convert all items before adding any.
  [[maybe_unused]] const auto pace = [&](running<T>& fold, int i) {
    if ((Length > 4 || sizeof(T) > 8 || has_in_order_form<Operator>) && Length > 1 &&
        i % Length == 0) {
      fold.value = detail::opaque(fold.value);
      loaded.repack(i / Length);
    }
  };
  auto&& cheaper = detail::in_order(op);
  constexpr std::size_t competing = competing_bytes<Operator, Loaded>();
  if constexpr (competing == 1 || competing == 2) {
    constexpr int at_once = std::is_same_v<Count, whole_tile> ? Rows : 1;
    WAVEPRIM_UNROLL
    for (int row = 0; row < Rows; row += at_once) {
      if (is_within(row * Stride, count)) {
        total.append(detail::best_of_narrow_rows<at_once, Length, Stride>(loaded, row, op),
                     cheaper);
      }
    }
  } else if constexpr (!std::is_same_v<Count, whole_tile>) {
    WAVEPRIM_UNROLL
    for (int row = 0; row < Rows; ++row) {
      if (is_within(row * Stride, count)) {
        pace(total, row * Length);
        WAVEPRIM_UNROLL
        for (int i = 0; i < Length; ++i) {
          if (Length > 4 && i > 0 && i % 4 == 0) {
            pace(total, row * Length);
          }
          total.append(at(row * Length + i), cheaper);
        }
      }
    }
  } else if constexpr (competing > 0) {
    total.append(detail::best_of_rows<Rows, Length, Stride>(loaded, op), cheaper);
  } else if constexpr (std::is_same_v<T, float> && std::is_same_v<Operator, plus> &&
                       Length % 2 == 0) {
    // Some GPUs add two floats at once.
    float pair[] = {at(0), at(1)};
    WAVEPRIM_UNROLL
    for (int i = 2; i < Rows * Length; ++i) {
      pair[i % 2] = op(pair[i % 2], at(i));
    }
    total.append(op(pair[0], pair[1]), op);
  } else if constexpr (is_float_extreme<Operator, T>) {
    total.append(detail::extreme_of_floats<std::is_same_v<Operator, maximum>, Rows * Length>(at),
                 op);
  } else {
    // Apart from the total, so that no item needs to ask whether it is the first.
    running<T> fold{at(0), true};
    WAVEPRIM_UNROLL
    for (int i = 1; i < Rows * Length; ++i) {
      pace(fold, i);
      fold.append(at(i), cheaper);
    }
    total.append(fold.value, cheaper);
  }
}

/// The whole `Warp` folds `count` items, at least one, from `input[first]` on. Lane 0 gets the
/// result. The tree follows from the indices, so it is the same at any address.
template <class T, class Warp, class Iterator, class Operator>
WAVEPRIM_DEVICE T fold_by_warp(Iterator input, std::int64_t first, unsigned count, Operator& op) {
  using fetch = fetch_traits<Iterator>;
  constexpr unsigned length = fetch::neighbours;
  constexpr unsigned stride = length * Warp::width;
  constexpr int rows =
      fetch::bytes == 0
          ? 1
          : static_cast<int>(clamp<unsigned>(
                (has_in_order_form<Operator> ? 64 : 80) / (fetch::bytes * length), 1, 5));
  using batch = item_rows<Iterator, rows, length, stride>;
  const unsigned lane = platform::opaque(Warp::lane());

  // Rows start on a line. The items before the first and after the last are read one by one.
  const unsigned head =
      lesser((0 - static_cast<unsigned>(first)) % (length == 1 ? 1 : 4 * length), count);
  const unsigned body = (count - head) / length * length;
  const unsigned loose = count - body;
  const Iterator items = input + first;

  running<T> total = detail::empty_fold<T>(op);
  unsigned done = 0;
  WAVEPRIM_NO_UNROLL
  for (; done + rows * stride <= body; done += rows * stride) {
    batch loaded{items + (head + done) + lane * length, whole_tile{}, warp_staging<0>{}};
    detail::fold_rows<rows, length, stride>(total, loaded, whole_tile{}, op);
  }
  if (done < body) {
    const whole_rows left{static_cast<int>(body - done - lane * length)};
    batch loaded{items + (head + done) + lane * length, left, warp_staging<0>{}};
    detail::fold_rows<rows, length, stride>(total, loaded, left, op);
  }
  WAVEPRIM_NO_UNROLL
  for (unsigned i = lane; i < loose; i += Warp::width) {
    total.append(detail::convert<T>(detail::read(items, i < head ? i : i + body)), op);
  }

  if constexpr (has_identity<Operator, T>) {
    return detail::reduce_lanes<true>(Warp{}, total.value, op);
  } else {
    const Warp holders{lesser<unsigned>(greater_of(loose, body / length), Warp::width)};
    if (holders.has_me()) {
      total.value = detail::reduce_lanes<false>(holders, total.value, op);
    }
    return total.value;
  }
}

}  // namespace waveprim::detail
