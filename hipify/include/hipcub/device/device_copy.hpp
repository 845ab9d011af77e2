#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/batched_copy.hpp"

BEGIN_HIPCUB_NAMESPACE

struct DeviceCopy {
  /// `sizes` counts items.
  template <class Sources, class Targets, class Sizes>
  WAVEPRIM_HIPCUB_CALL Batched(void* scratch, std::size_t& bytes, Sources sources, Targets targets,
                               Sizes sizes, std::int64_t count, hipStream_t stream = nullptr) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::batched_copy(ctx, detail::items(sources, count),
                                    detail::items(targets, count), detail::items(sizes, count));
    });
  }
};

END_HIPCUB_NAMESPACE
