// Folds one thread's items.
#pragma once

#include "hipcub/thread/thread_operators.hpp"

BEGIN_HIPCUB_NAMESPACE

template <int Length, class T, class Operator, class Prefix>
WAVEPRIM_DEVICE auto ThreadReduce([[maybe_unused]] const T* input, [[maybe_unused]] Operator op,
                                  Prefix prefix) {
  std::decay_t<decltype(op(prefix, const_cast<T&>(*input)))> total = prefix;
  WAVEPRIM_UNROLL
  for (int i = 0; i < Length; ++i) {
    T item = input[i];
    total = op(total, item);
  }
  return total;
}

template <int Length, class T, class Operator>
WAVEPRIM_DEVICE auto ThreadReduce(const T* input, Operator op) {
  static_assert(Length > 0, "waveprim: ThreadReduce of no items needs a prefix");
  return hipcub::ThreadReduce<Length - 1>(input + 1, op, input[0]);
}

/// The same for an array, which knows its length.
template <class T, int Length, class Operator, class... Prefix>
WAVEPRIM_DEVICE auto ThreadReduce(T (&input)[Length], Operator op, Prefix... prefix) {
  return hipcub::ThreadReduce<Length>(+input, op, prefix...);
}

/// The same for a `std::array` or its like.
template <class Array, class Operator, class... Prefix, int Length = std::tuple_size<Array>::value>
WAVEPRIM_DEVICE auto ThreadReduce(const Array& input, Operator op, Prefix... prefix) {
  return hipcub::ThreadReduce<Length>(&input[0], op, prefix...);
}

/// Where releases before CUB 3 have it.
namespace internal {
using hipcub::ThreadReduce;
}

END_HIPCUB_NAMESPACE
