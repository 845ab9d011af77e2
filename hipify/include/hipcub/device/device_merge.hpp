#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/merge.hpp"

BEGIN_HIPCUB_NAMESPACE

struct DeviceMerge {
  template <class Left, class Right, class Output, class Compare = waveprim::less>
  WAVEPRIM_HIPCUB_CALL MergeKeys(void* scratch, std::size_t& bytes, Left left,
                                 std::int64_t left_count, Right right, std::int64_t right_count,
                                 Output out, Compare compare = {}, hipStream_t stream = nullptr) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::merge(ctx, detail::items(left, left_count), like<Left>(right, right_count),
                             detail::outputs(out, left_count + right_count),
                             detail::on_copies(compare));
    });
  }

  template <class Left, class LeftValues, class Right, class RightValues, class Output,
            class ValuesOutput, class Compare = waveprim::less>
  WAVEPRIM_HIPCUB_CALL MergePairs(void* scratch, std::size_t& bytes, Left left,
                                  LeftValues left_values, std::int64_t left_count, Right right,
                                  RightValues right_values, std::int64_t right_count, Output out,
                                  ValuesOutput values_out, Compare compare = {},
                                  hipStream_t stream = nullptr) {
    const std::int64_t count = left_count + right_count;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::merge_by_key(
          ctx, detail::items(left, left_count), detail::items(left_values, left_count),
          like<Left>(right, right_count), like<LeftValues>(right_values, right_count),
          detail::outputs(out, count), detail::outputs(values_out, count),
          detail::on_copies(compare));
    });
  }

 private:
  /// The right side, with the item type of the left.
  template <class Left, class Right>
  static auto like(Right right, std::int64_t count) {
    if constexpr (std::is_same_v<detail::item_t<Left>, detail::item_t<Right>>) {
      return detail::items(right, count);
    } else {
      return waveprim::transformed(detail::items(right, count), CastOp<detail::item_t<Left>>{});
    }
  }
};

END_HIPCUB_NAMESPACE
