// Sorts one thread's array.
#pragma once

#include "hipcub/detail/operators.hpp"
#include "waveprim/warp/sort.hpp"

BEGIN_HIPCUB_NAMESPACE

template <class T>
WAVEPRIM_DEVICE void Swap(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}

template <class Key, class Value, class Compare, int Items>
WAVEPRIM_DEVICE void StableOddEvenSort(Key (&keys)[Items], Value (&values)[Items],
                                       Compare compare) {
  waveprim::warp_sort_by_key<1>(keys, values, detail::on_copies(compare));
}

END_HIPCUB_NAMESPACE
