#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/warp/lane_set.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// A logical warp of hipCUB's. Such warps lie side by side from the first lane of each wave. If
/// their width is a power of two they are waveprim's too, and otherwise sets of lanes.
template <int Width>
struct lanes : collective<void> {
  static_assert(
      !WAVEPRIM_DEVICE_PASS || Width <= native::platform::wave_lanes,
      "waveprim: this logical warp is wider than the waves of a GPU that is being compiled for");
  static constexpr bool is_native = PowerOfTwo<Width>::VALUE;

  using collective::collective;

  WAVEPRIM_DEVICE static unsigned lane() { return native::platform::lane_id() % Width; }
  WAVEPRIM_DEVICE static unsigned first_lane() { return native::platform::lane_id() - lane(); }

  /// Those of the warp's first `count` lanes that call. No later lane may.
  WAVEPRIM_DEVICE static native::lane_set calling(unsigned count = Width) {
    return {native::platform::calling_lanes(native::low_bits(count) << first_lane())};
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
