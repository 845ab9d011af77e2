#pragma once

#include "hipcub/detail/lanes.hpp"
#include "waveprim/warp/scan.hpp"

BEGIN_HIPCUB_NAMESPACE

/// An aggregate leaves out the initial value. Without one, lane 0's exclusive output is
/// unspecified.
template <class T, int Width = HIPCUB_WARP_THREADS, int Arch = HIPCUB_ARCH>
class WarpScan : public detail::lanes<Width> {
  using lanes = detail::lanes<Width>;

 public:
  using lanes::lanes;

  template <class Operator, class... Aggregate, detail::if_operator<Operator, T> = 0>
  WAVEPRIM_DEVICE void InclusiveScan(T input, T& output, Operator op,
                                     Aggregate&... aggregate) const {
    output = lanes::with_present([&](auto... present) {
      return waveprim::warp_inclusive_scan<lanes::width>(
          input, detail::operator_for<T>(op), waveprim::total_to(&aggregate)..., present...);
    });
  }

  template <class Operator, class... Aggregate, detail::if_operator<Operator, T> = 0>
  WAVEPRIM_DEVICE void InclusiveScan(T input, T& output, T initial, Operator op,
                                     Aggregate&... aggregate) const {
    InclusiveScan(input, output, op, aggregate...);
    auto combine = detail::operator_for<T>(op);
    output = detail::native::combine(combine, initial, output);
  }

  template <class Operator, class... Aggregate, detail::if_operator<Operator, T> = 0>
  WAVEPRIM_DEVICE void ExclusiveScan(T input, T& output, Operator op,
                                     Aggregate&... aggregate) const {
    InclusiveScan(input, output, op, aggregate...);
    output = from_below(output);
  }

  template <class Operator, class... Aggregate, detail::if_operator<Operator, T> = 0>
  WAVEPRIM_DEVICE void ExclusiveScan(T input, T& output, T initial, Operator op,
                                     Aggregate&... aggregate) const {
    InclusiveScan(input, output, initial, op, aggregate...);
    output = from_below(output, initial);
  }

  template <class Operator>
  WAVEPRIM_DEVICE void Scan(T input, T& inclusive, T& exclusive, Operator op) const {
    InclusiveScan(input, inclusive, op);
    exclusive = from_below(inclusive);
  }

  template <class Operator>
  WAVEPRIM_DEVICE void Scan(T input, T& inclusive, T& exclusive, T initial, Operator op) const {
    InclusiveScan(input, inclusive, initial, op);
    exclusive = from_below(inclusive, initial);
  }

  template <class... Aggregate>
  WAVEPRIM_DEVICE void InclusiveSum(T input, T& output, Aggregate&... aggregate) const {
    InclusiveScan(input, output, Sum{}, aggregate...);
  }

  template <class... Aggregate>
  WAVEPRIM_DEVICE void ExclusiveSum(T input, T& output, Aggregate&... aggregate) const {
    InclusiveSum(input, output, aggregate...);
    output = from_below(output, detail::zero<T>());
  }

  WAVEPRIM_DEVICE T Broadcast(T input, unsigned lane) const {
    return lanes::with_present([&](auto... present) {
      return waveprim::warp_broadcast<lanes::width>(input, static_cast<int>(lane), present...);
    });
  }

 private:
  WAVEPRIM_DEVICE static T from_below(const T& value) {
    return lanes::with_present([&](auto... present) {
      return waveprim::warp_shuffle_up<lanes::width>(value, 1, present...);
    });
  }

  WAVEPRIM_DEVICE static T from_below(const T& value, const T& first) {
    return detail::native::choose(waveprim::lane_id<lanes::width>() == 0, first, from_below(value));
  }
};

END_HIPCUB_NAMESPACE
