#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/partition.hpp"

BEGIN_HIPCUB_NAMESPACE

struct DevicePartition {
  template <class Input, class Flags, class Output, class Selected>
  WAVEPRIM_HIPCUB_CALL Flagged(void* scratch, std::size_t& bytes, Input in, Flags flags, Output out,
                               Selected selected, std::int64_t count, hipStream_t stream = nullptr,
                               bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::partition(ctx, detail::items(in, count), detail::items(flags, count),
                                 detail::outputs(out, count), detail::checked_on_device(selected));
    });
  }

  template <class Input, class Output, class Selected, class Predicate>
  WAVEPRIM_HIPCUB_CALL If(void* scratch, std::size_t& bytes, Input in, Output out,
                          Selected selected, std::int64_t count, Predicate predicate,
                          hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::partition_if(ctx, detail::items(in, count), detail::outputs(out, count),
                                    detail::checked_on_device(selected),
                                    detail::on_copies(predicate));
    });
  }

  /// `selected` gets two counts.
  template <class Input, class First, class Second, class Rest, class Selected,
            class FirstPredicate, class SecondPredicate>
  WAVEPRIM_HIPCUB_CALL If(void* scratch, std::size_t& bytes, Input in, First first, Second second,
                          Rest rest, Selected selected, std::int64_t count, FirstPredicate is_first,
                          SecondPredicate is_second, hipStream_t stream = nullptr,
                          bool /*debug*/ = false) {
    // A size query may give a null pointer, which cannot be advanced.
    const Selected next = scratch == nullptr ? selected : selected + 1;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::partition_three_way(
          ctx, detail::items(in, count), detail::at_most(first, count),
          detail::at_most(second, count), detail::at_most(rest, count),
          detail::checked_on_device(selected), detail::checked_on_device(next),
          detail::on_copies(is_first), detail::on_copies(is_second));
    });
  }
};

END_HIPCUB_NAMESPACE
