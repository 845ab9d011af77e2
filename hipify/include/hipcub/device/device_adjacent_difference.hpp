#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/adjacent.hpp"

BEGIN_HIPCUB_NAMESPACE

struct DeviceAdjacentDifference {
  template <class Input, class Output, class Operator = Difference>
  WAVEPRIM_HIPCUB_CALL SubtractLeftCopy(void* scratch, std::size_t& bytes, Input in, Output out,
                                        std::int64_t count, Operator op = {},
                                        hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::adjacent_difference(ctx, detail::items(in, count),
                                           detail::outputs(out, count), detail::on_copies(op));
    });
  }

  template <class Iterator, class Operator = Difference>
  WAVEPRIM_HIPCUB_CALL SubtractLeft(void* scratch, std::size_t& bytes, Iterator data,
                                    std::int64_t count, Operator op = {},
                                    hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return SubtractLeftCopy(scratch, bytes, data, data, count, op, stream);
  }

  template <class Input, class Output, class Operator = Difference>
  WAVEPRIM_HIPCUB_CALL SubtractRightCopy(void* scratch, std::size_t& bytes, Input in, Output out,
                                         std::int64_t count, Operator op = {},
                                         hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::adjacent_difference_right(
          ctx, detail::items(in, count), detail::outputs(out, count), detail::on_copies(op));
    });
  }

  template <class Iterator, class Operator = Difference>
  WAVEPRIM_HIPCUB_CALL SubtractRight(void* scratch, std::size_t& bytes, Iterator data,
                                     std::int64_t count, Operator op = {},
                                     hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return SubtractRightCopy(scratch, bytes, data, data, count, op, stream);
  }
};

END_HIPCUB_NAMESPACE
