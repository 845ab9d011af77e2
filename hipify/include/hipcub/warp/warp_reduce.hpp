#pragma once

#include "hipcub/detail/lanes.hpp"
#include "waveprim/warp/reduce.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Every lane gets the result, or that of its segment.
template <class T, int Width = HIPCUB_WARP_THREADS, int Arch = HIPCUB_ARCH>
class WarpReduce : public detail::lanes<Width> {
  using lanes = detail::lanes<Width>;

 public:
  using lanes::lanes;

  template <class Operator>
  WAVEPRIM_DEVICE T Reduce(T input, Operator op) const {
    return lanes::with_present([&](auto... present) {
      return waveprim::warp_reduce<lanes::width>(input, detail::operator_for<T>(op), present...);
    });
  }

  template <class Operator>
  WAVEPRIM_DEVICE T Reduce(T input, Operator op, int valid) const {
    return waveprim::warp_reduce<lanes::width>(input, detail::operator_for<T>(op),
                                               waveprim::valid(HIPCUB_MIN(valid, Width)));
  }

  template <class Operator, class Flag>
  WAVEPRIM_DEVICE T HeadSegmentedReduce(T input, Flag head, Operator op) const {
    return lanes::with_present([&](auto... present) {
      return waveprim::warp_head_segmented_reduce<lanes::width>(
          input, static_cast<bool>(head), detail::operator_for<T>(op), present...);
    });
  }

  template <class Operator, class Flag>
  WAVEPRIM_DEVICE T TailSegmentedReduce(T input, Flag tail, Operator op) const {
    return lanes::with_present([&](auto... present) {
      return waveprim::warp_tail_segmented_reduce<lanes::width>(
          input, static_cast<bool>(tail), detail::operator_for<T>(op), present...);
    });
  }

  WAVEPRIM_DEVICE T Sum(T input) const { return Reduce(input, hipcub::Sum{}); }
  WAVEPRIM_DEVICE T Sum(T input, int valid) const { return Reduce(input, hipcub::Sum{}, valid); }

  template <class Flag>
  WAVEPRIM_DEVICE T HeadSegmentedSum(T input, Flag head) const {
    return HeadSegmentedReduce(input, head, hipcub::Sum{});
  }

  template <class Flag>
  WAVEPRIM_DEVICE T TailSegmentedSum(T input, Flag tail) const {
    return TailSegmentedReduce(input, tail, hipcub::Sum{});
  }
};

END_HIPCUB_NAMESPACE
