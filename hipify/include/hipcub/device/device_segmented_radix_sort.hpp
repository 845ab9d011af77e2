#pragma once

#include "hipcub/detail/segmented_plan.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

struct segmented_radix_sorts {
  template <class Key, class Begins, class Ends>
  static auto plan(std::int64_t count, Begins begins, Ends ends, int begin_bit = 0,
                   int end_bit = 8 * sizeof(Key), any_stream on = {}, bool /*debug*/ = false) {
    return detail::plan_segments(on, detail::segments(begins, ends, count), key_reading<Key>(),
                                 waveprim::bits{begin_bit, end_bit});
  }
};

}  // namespace detail

/// After the count come `segment_count, begins, ends, [begin_bit, end_bit, stream]`.
struct DeviceSegmentedRadixSort : detail::sort_forms<detail::segmented_radix_sorts> {};

END_HIPCUB_NAMESPACE
