#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/warp/vote.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// How a logical warp of hipCUB's maps onto one of waveprim's. One whose width is no power of two
/// is the first lanes of a wave, as in CUB.
template <int Width>
struct lanes : collective<void> {
  static_assert(
      !WAVEPRIM_DEVICE_PASS || Width <= native::platform::wave_lanes,
      "waveprim: this logical warp is wider than the waves of a GPU that is being compiled for");
  static constexpr int width = PowerOfTwo<Width>::VALUE ? Width : waveprim::whole_wave;

  using collective::collective;

  /// Calls `work([valid(n)])`, with n counted in items. Code from NVIDIA runs warps of the default
  /// width in blocks that fill only half of a wave of 64, so there the lanes are counted.
  template <int Items = 1, class Work>
  WAVEPRIM_DEVICE static auto with_present(Work work) {
    if constexpr (!PowerOfTwo<Width>::VALUE) {
      return work(waveprim::valid(Width * Items));
    } else if constexpr (Width > 32) {
      const int present = waveprim::active_lanes<width>().last() + 1;
      return present == Width ? work() : work(waveprim::valid(present * Items));
    } else {
      return work();
    }
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
