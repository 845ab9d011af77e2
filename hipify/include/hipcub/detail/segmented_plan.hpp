#pragma once

#include <tuple>

#include "hipcub/detail/sort_forms.hpp"
#include "waveprim/device/segmented_sort.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// Calls waveprim's segmented sorts, in which the segments follow the inputs. As in CUB, the
/// items of a double buffer that lie in no segment are neither read nor written.
template <class Segments, class... Options>
struct segmented_plan {
  hipStream_t stream;
  Segments segments;
  std::tuple<Options...> options;

  template <class Keys, class... Rest>
  WAVEPRIM_LOCAL hipError_t sort_keys(void* scratch, std::size_t& bytes, Keys&& keys,
                                      Rest... rest) const {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      if constexpr (native::is_buffer<Keys>) {
        const native::no_values none;
        return native::sort_buffered_segments<native::gaps::untouched>(
            {ctx, "segmented_sort"}, keys, none, segments, rest..., std::get<Options>(options)...);
      } else {
        return waveprim::segmented_sort(ctx, keys, segments, rest...,
                                        std::get<Options>(options)...);
      }
    });
  }

  template <class Keys, class Values, class... Rest>
  WAVEPRIM_LOCAL hipError_t sort_pairs(void* scratch, std::size_t& bytes, Keys&& keys,
                                       Values&& values, Rest... rest) const {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      if constexpr (native::is_buffer<Keys>) {
        return native::sort_buffered_segments<native::gaps::untouched>(
            {ctx, "segmented_sort_by_key"}, keys, values, segments, rest...,
            std::get<Options>(options)...);
      } else {
        return waveprim::segmented_sort_by_key(ctx, keys, values, segments, rest...,
                                               std::get<Options>(options)...);
      }
    });
  }
};

template <class Segments, class... Options>
segmented_plan<Segments, Options...> plan_segments(any_stream on, Segments segments,
                                                   Options... options) {
  return {on.stream, segments, {options...}};
}

}  // namespace detail

END_HIPCUB_NAMESPACE
