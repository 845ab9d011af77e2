#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/merge_sort.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Every form is stable.
struct DeviceMergeSort {
  template <class Keys, class KeysOutput, class Compare>
  WAVEPRIM_HIPCUB_CALL SortKeysCopy(void* scratch, std::size_t& bytes, Keys keys,
                                    KeysOutput keys_out, std::int64_t count, Compare compare,
                                    hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::merge_sort(ctx, detail::items(keys, count), detail::outputs(keys_out, count),
                                  detail::on_copies(compare));
    });
  }

  template <class Keys, class Values, class KeysOutput, class ValuesOutput, class Compare>
  WAVEPRIM_HIPCUB_CALL SortPairsCopy(void* scratch, std::size_t& bytes, Keys keys, Values values,
                                     KeysOutput keys_out, ValuesOutput values_out,
                                     std::int64_t count, Compare compare,
                                     hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::merge_sort_by_key(
          ctx, detail::items(keys, count), detail::items(values, count),
          detail::outputs(keys_out, count), detail::outputs(values_out, count),
          detail::on_copies(compare));
    });
  }

  template <class Keys, class Compare>
  WAVEPRIM_HIPCUB_CALL SortKeys(void* scratch, std::size_t& bytes, Keys keys, std::int64_t count,
                                Compare compare, hipStream_t stream = nullptr,
                                bool /*debug*/ = false) {
    return SortKeysCopy(scratch, bytes, keys, keys, count, compare, stream);
  }

  template <class Keys, class Values, class Compare>
  WAVEPRIM_HIPCUB_CALL SortPairs(void* scratch, std::size_t& bytes, Keys keys, Values values,
                                 std::int64_t count, Compare compare, hipStream_t stream = nullptr,
                                 bool /*debug*/ = false) {
    return SortPairsCopy(scratch, bytes, keys, values, keys, values, count, compare, stream);
  }

  template <class Keys, class Compare>
  WAVEPRIM_HIPCUB_CALL StableSortKeys(void* scratch, std::size_t& bytes, Keys keys,
                                      std::int64_t count, Compare compare,
                                      hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return SortKeysCopy(scratch, bytes, keys, keys, count, compare, stream);
  }

  template <class Keys, class Values, class Compare>
  WAVEPRIM_HIPCUB_CALL StableSortPairs(void* scratch, std::size_t& bytes, Keys keys, Values values,
                                       std::int64_t count, Compare compare,
                                       hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return SortPairsCopy(scratch, bytes, keys, values, keys, values, count, compare, stream);
  }

  template <class Keys, class KeysOutput, class Compare>
  WAVEPRIM_HIPCUB_CALL StableSortKeysCopy(void* scratch, std::size_t& bytes, Keys keys,
                                          KeysOutput keys_out, std::int64_t count, Compare compare,
                                          hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return SortKeysCopy(scratch, bytes, keys, keys_out, count, compare, stream);
  }
};

END_HIPCUB_NAMESPACE
