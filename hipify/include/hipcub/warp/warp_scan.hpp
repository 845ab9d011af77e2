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
    auto combine = detail::operator_for<T>(op);
    if constexpr (lanes::is_native) {
      output =
          waveprim::warp_inclusive_scan<Width>(input, combine, waveprim::total_to(&aggregate)...);
    } else {
      const detail::native::lane_set warp = lanes::calling();
      output = detail::native::convert<T>(warp.scan(detail::native::widen(input), combine));
      ((aggregate = warp.from_lane(output, warp.last())), ...);
    }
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
    output = from_below(output, output);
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
    exclusive = from_below(inclusive, inclusive);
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
    if constexpr (lanes::is_native) {
      return waveprim::warp_broadcast<Width>(input, static_cast<int>(lane));
    } else {
      const detail::native::lane_set warp = lanes::calling();
      const unsigned source = lanes::first_lane() + lane % Width;
      return warp.from_lane(input, warp.contains(source) ? source : LaneId());
    }
  }

 private:
  WAVEPRIM_DEVICE static T from_below(const T& value, const T& first) {
    if constexpr (lanes::is_native) {
      return detail::native::shift_lanes_up(detail::native::logical_warp<Width>{}, value, first);
    } else {
      return lanes::calling().shift_up(value, first);
    }
  }
};

END_HIPCUB_NAMESPACE
