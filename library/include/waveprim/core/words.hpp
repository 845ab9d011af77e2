// Any value as the 32-bit words that registers hold.
#pragma once

#include "waveprim/core/convert.hpp"

namespace waveprim::detail {

template <class T>
struct words_of {
  static constexpr int count = divide_up<int>(sizeof(T), 4);
  unsigned at[count];

  WAVEPRIM_DEVICE T value() const {
    require_item_types<T>();
    if constexpr (count == 2 && is_integer<T>) {
      return static_cast<T>(platform::join_words(at[0], at[1]));
    } else if constexpr (count == 4 && is_integer<T>) {
      return static_cast<T>(platform::join_words<typename unsigned_of_size<sizeof(T)>::type>(at));
    } else {
      return detail::copy_bits<T>(*this);
    }
  }
};

/// The value whose word i is `move(word, i)`.
template <class T, class Move>
WAVEPRIM_DEVICE T move_words(const T& value, Move move) {
  auto words = detail::copy_bits<words_of<T>>(value);
  WAVEPRIM_UNROLL
  for (int i = 0; i < words_of<T>::count; ++i) {
    words.at[i] = move(words.at[i], i);
  }
  return words.value();
}

/// The same value, which the compiler can neither trace back nor move past another such call.
template <class T>
WAVEPRIM_DEVICE T opaque(const T& value) {
  return detail::move_words(value, [](unsigned word, int) { return platform::opaque(word); });
}

/// `first ? a : b`. On records that would choose between addresses, which sends both to memory.
template <class T>
WAVEPRIM_DEVICE T choose(bool first, T a, T b) {
  if constexpr (std::is_scalar_v<T>) {
    return first ? a : b;
  } else {
    const auto others = detail::copy_bits<words_of<T>>(b);
    return detail::move_words(
        a, [&](unsigned word, int i) { return detail::choose(first, word, others.at[i]); });
  }
}

}  // namespace waveprim::detail
