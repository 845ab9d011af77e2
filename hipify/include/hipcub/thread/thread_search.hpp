// Binary searches by one thread.
#pragma once

#include "hipcub/util_type.hpp"
#include "waveprim/core/iterators.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// The first index from `begin` to before `end` that `is_before` rejects, or else `end`.
template <class Offset, class Predicate>
WAVEPRIM_DEVICE Offset first_rejected(Offset begin, Offset end, Predicate is_before) {
  while (begin < end) {
    const Offset middle = hipcub::MidPoint(begin, end);
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace detail

template <class Iterator, class Offset, class T>
WAVEPRIM_DEVICE Offset LowerBound(Iterator input, Offset count, T value) {
  return detail::first_rejected<Offset>(0, count, [&](Offset i) { return input[i] < value; });
}

template <class Iterator, class Offset, class T>
WAVEPRIM_DEVICE Offset UpperBound(Iterator input, Offset count, T value) {
  return detail::first_rejected<Offset>(0, count, [&](Offset i) { return !(value < input[i]); });
}

namespace detail {

/// How many of the first `diagonal` merged items come from the left. `is_before(j, i)` says whether
/// item j of the right comes before item i of the left.
template <class Offset, class IsBefore>
WAVEPRIM_DEVICE Offset taken_from_left(Offset diagonal, Offset left_count, Offset right_count,
                                       IsBefore is_before) {
  return detail::first_rejected<Offset>(diagonal - HIPCUB_MIN(diagonal, right_count),
                                        HIPCUB_MIN(diagonal, left_count),
                                        [&](Offset i) { return !is_before(diagonal - i - 1, i); });
}

}  // namespace detail

/// How many of the first `diagonal` merged keys come from the left, which wins ties.
template <class Key = void, class Left, class Right, class Offset, class Compare>
WAVEPRIM_DEVICE Offset MergePath(Left left, Right right, Offset left_count, Offset right_count,
                                 Offset diagonal, Compare compare) {
  using key = std::conditional_t<std::is_void_v<Key>, detail::native::item_t<Left>, Key>;
  return detail::taken_from_left(diagonal, left_count, right_count, [&](Offset j, Offset i) {
    key left_key = left[i];
    key right_key = right[j];
    return compare(right_key, left_key);
  });
}

/// Sets `place.x` and `place.y` to how many of the first `diagonal` merged items each side gives.
template <class Left, class Right, class Offset, class Coordinate>
WAVEPRIM_DEVICE void MergePathSearch(Offset diagonal, Left left, Right right, Offset left_count,
                                     Offset right_count, Coordinate& place) {
  const Offset taken = detail::taken_from_left(
      diagonal, left_count, right_count, [&](Offset j, Offset i) { return right[j] < left[i]; });
  place.x = HIPCUB_MIN(taken, left_count);
  place.y = diagonal - taken;
}

END_HIPCUB_NAMESPACE
