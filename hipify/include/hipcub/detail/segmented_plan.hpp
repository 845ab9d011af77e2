#pragma once

#include <tuple>

#include "hipcub/detail/sort_forms.hpp"
#include "waveprim/device/segmented_sort.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// Calls waveprim's segmented sorts, in which the segments follow the inputs.
template <class Segments, class... Options>
struct segmented_plan {
  hipStream_t stream;
  Segments segments;
  std::tuple<Options...> options;

  template <class Keys, class... Rest>
  WAVEPRIM_LOCAL hipError_t sort_keys(void* scratch, std::size_t& bytes, Keys&& keys,
                                      Rest... rest) const {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::segmented_sort(ctx, keys, segments, rest..., std::get<Options>(options)...);
    });
  }

  template <class Keys, class Values, class... Rest>
  WAVEPRIM_LOCAL hipError_t sort_pairs(void* scratch, std::size_t& bytes, Keys&& keys,
                                       Values&& values, Rest... rest) const {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::segmented_sort_by_key(ctx, keys, values, segments, rest...,
                                             std::get<Options>(options)...);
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
