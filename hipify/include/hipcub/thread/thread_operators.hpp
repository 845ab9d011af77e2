// hipCUB's functors.
#pragma once

#include "hipcub/util_type.hpp"

BEGIN_HIPCUB_NAMESPACE

struct Equality {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE constexpr bool operator()(A&& a, B&& b) const {
    return a == b;
  }
};

struct Inequality {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE constexpr bool operator()(A&& a, B&& b) const {
    return a != b;
  }
};

template <class Equal>
struct InequalityWrapper {
  Equal op;

  WAVEPRIM_HOST_DEVICE InequalityWrapper(Equal op) : op(op) {}

  template <class A, class B>
  WAVEPRIM_HOST_DEVICE bool operator()(A&& a, B&& b) {
    return !op(a, b);
  }
};

struct Sum {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE constexpr auto operator()(A&& a, B&& b) const {
    return a + b;
  }
};

struct Difference {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE constexpr auto operator()(A&& a, B&& b) const {
    return a - b;
  }
};

struct Division {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE constexpr auto operator()(A&& a, B&& b) const {
    return a / b;
  }
};

struct Max {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE constexpr std::common_type_t<A, B> operator()(A&& a, B&& b) const {
    return HIPCUB_MAX(a, b);
  }
};

struct Min {
  template <class A, class B>
  WAVEPRIM_HOST_DEVICE constexpr std::common_type_t<A, B> operator()(A&& a, B&& b) const {
    return HIPCUB_MIN(a, b);
  }
};

namespace detail {

template <bool Greatest>
struct better_pair {
  template <class Key, class Value>
  WAVEPRIM_HOST_DEVICE constexpr KeyValuePair<Key, Value> operator()(
      const KeyValuePair<Key, Value>& a, const KeyValuePair<Key, Value>& b) const {
    const bool takes_second =
        (Greatest ? a.value < b.value : b.value < a.value) || (a.value == b.value && b.key < a.key);
    return {takes_second ? b.key : a.key, takes_second ? b.value : a.value};
  }
};

}  // namespace detail

/// The pair with the greater or lesser value, or on a tie the lesser key.
struct ArgMax : detail::better_pair<true> {};
struct ArgMin : detail::better_pair<false> {};

template <class To>
struct CastOp {
  template <class From>
  WAVEPRIM_HOST_DEVICE To operator()(From&& from) const {
    return To(from);
  }
};

/// Swaps an operator's operands.
template <class Operator>
struct BinaryFlip {
  Operator binary_op;

  WAVEPRIM_HOST_DEVICE BinaryFlip(Operator op) : binary_op(op) {}

  template <class A, class B>
  WAVEPRIM_HOST_DEVICE auto operator()(A&& a, B&& b) {
    return binary_op(b, a);
  }
};

template <class Operator>
WAVEPRIM_HOST_DEVICE BinaryFlip<Operator> MakeBinaryFlip(Operator op) {
  return {op};
}

template <class Operator>
using SwizzleScanOp = BinaryFlip<Operator>;

/// On pairs whose keys count the heads of segments: combines the values since the last head.
template <class Operator>
struct ReduceBySegmentOp {
  Operator op;

  ReduceBySegmentOp() = default;
  WAVEPRIM_HOST_DEVICE ReduceBySegmentOp(Operator op) : op(op) {}

  template <class Pair>
  WAVEPRIM_HOST_DEVICE Pair operator()(const Pair& a, Pair b) {
    if (!b.key) {
      b.value = op(a.value, b.value);
    }
    b.key = a.key + b.key;
    return b;
  }
};

/// Combines the values of pairs whose keys are equal, and otherwise gives the second.
template <class Operator>
struct ReduceByKeyOp {
  Operator op;

  ReduceByKeyOp() = default;
  WAVEPRIM_HOST_DEVICE ReduceByKeyOp(Operator op) : op(op) {}

  template <class Pair>
  WAVEPRIM_HOST_DEVICE Pair operator()(const Pair& a, Pair b) {
    if (a.key == b.key) {
      b.value = op(a.value, b.value);
    }
    return b;
  }
};

END_HIPCUB_NAMESPACE
