#pragma once

#include "hipcub/detail/segmented_plan.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

struct segmented_sorts {
  template <class Key, class Begins, class Ends>
  static auto plan(std::int64_t count, Begins begins, Ends ends, any_stream on = {},
                   bool /*debug*/ = false) {
    return detail::plan_segments(on, detail::segments(begins, ends, count), key_reading<Key>());
  }
};

}  // namespace detail

/// After the count come `segment_count, begins, ends, [stream]`. Every form is stable.
struct DeviceSegmentedSort : detail::sort_forms<detail::segmented_sorts> {
  template <class... Types, class... Arguments>
  WAVEPRIM_HIPCUB_CALL StableSortKeys(void* scratch, std::size_t& bytes, Arguments&&... arguments) {
    return SortKeys<Types...>(scratch, bytes, arguments...);
  }

  template <class... Types, class... Arguments>
  WAVEPRIM_HIPCUB_CALL StableSortKeysDescending(void* scratch, std::size_t& bytes,
                                                Arguments&&... arguments) {
    return SortKeysDescending<Types...>(scratch, bytes, arguments...);
  }

  template <class... Types, class... Arguments>
  WAVEPRIM_HIPCUB_CALL StableSortPairs(void* scratch, std::size_t& bytes,
                                       Arguments&&... arguments) {
    return SortPairs<Types...>(scratch, bytes, arguments...);
  }

  template <class... Types, class... Arguments>
  WAVEPRIM_HIPCUB_CALL StableSortPairsDescending(void* scratch, std::size_t& bytes,
                                                 Arguments&&... arguments) {
    return SortPairsDescending<Types...>(scratch, bytes, arguments...);
  }
};

END_HIPCUB_NAMESPACE
