// Scans one thread's items. Each call returns the last inclusive result, and may work in place.
#pragma once

#include "hipcub/thread/thread_operators.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace internal {

/// Goes on from `total`.
template <int Length, class T, class Operator>
WAVEPRIM_DEVICE T ThreadScanInclusive(T total, T* input, T* output, Operator op,
                                      detail::int_constant_t<Length> /*length*/) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < Length; ++i) {
    total = op(total, input[i]);
    output[i] = total;
  }
  return total;
}

template <int Length, class T, class Operator>
WAVEPRIM_DEVICE T ThreadScanInclusive(T* input, T* output, Operator op, T prefix,
                                      bool applies_prefix = true) {
  output[0] = applies_prefix ? static_cast<T>(op(prefix, input[0])) : input[0];
  return internal::ThreadScanInclusive(output[0], input + 1, output + 1, op,
                                       detail::int_constant_t<Length - 1>{});
}

template <int Length, class T, class Operator>
WAVEPRIM_DEVICE T ThreadScanInclusive(T* input, T* output, Operator op) {
  return internal::ThreadScanInclusive<Length>(input, output, op, input[0], false);
}

/// Goes on from `total`. With no items, it returns `if_empty`.
template <int Length, class T, class Operator>
WAVEPRIM_DEVICE T ThreadScanExclusive(T if_empty, T total, T* input, T* output, Operator op,
                                      detail::int_constant_t<Length> /*length*/) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < Length; ++i) {
    T item = input[i];
    output[i] = total;
    total = op(total, item);
  }
  return Length == 0 ? if_empty : total;
}

/// The first output is `prefix`, whether it applies to the others or not.
template <int Length, class T, class Operator>
WAVEPRIM_DEVICE T ThreadScanExclusive(T* input, T* output, Operator op, T prefix,
                                      bool applies_prefix = true) {
  const T first = applies_prefix ? static_cast<T>(op(prefix, input[0])) : input[0];
  output[0] = prefix;
  return internal::ThreadScanExclusive(first, first, input + 1, output + 1, op,
                                       detail::int_constant_t<Length - 1>{});
}

// The same for arrays, which know their length.

template <class T, int Length, class Operator, class... Prefix>
WAVEPRIM_DEVICE T ThreadScanInclusive(T (&input)[Length], T (&output)[Length], Operator op,
                                      Prefix... prefix) {
  return internal::ThreadScanInclusive<Length>(+input, +output, op, prefix...);
}

template <class T, int Length, class Operator, class... Prefix>
WAVEPRIM_DEVICE T ThreadScanExclusive(T (&input)[Length], T (&output)[Length], Operator op,
                                      Prefix... prefix) {
  return internal::ThreadScanExclusive<Length>(+input, +output, op, prefix...);
}

}  // namespace internal

/// Where CUB 3 has them.
namespace detail {
using internal::ThreadScanExclusive;
using internal::ThreadScanInclusive;
}  // namespace detail

END_HIPCUB_NAMESPACE
