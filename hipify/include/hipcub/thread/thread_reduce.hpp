// Folds one thread's array.
#pragma once

#include "hipcub/thread/thread_operators.hpp"

BEGIN_HIPCUB_NAMESPACE

template <int Length, class T, class Operator, class Prefix>
WAVEPRIM_DEVICE auto ThreadReduce(T (&input)[Length], Operator op, Prefix prefix) {
  auto total = op(prefix, input[0]);
  WAVEPRIM_UNROLL
  for (int i = 1; i < Length; ++i) {
    total = op(total, input[i]);
  }
  return total;
}

template <int Length, class T, class Operator>
WAVEPRIM_DEVICE auto ThreadReduce(T (&input)[Length], Operator op) {
  decltype(op(input[0], input[0])) total = input[0];
  WAVEPRIM_UNROLL
  for (int i = 1; i < Length; ++i) {
    total = op(total, input[i]);
  }
  return total;
}

/// Where releases before CUB 3 have it.
namespace internal {
using hipcub::ThreadReduce;
}

END_HIPCUB_NAMESPACE
