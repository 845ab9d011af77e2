// Lane numbers, shuffles, votes and bit fields. A member mask counts on NVIDIA alone, as in hipCUB.
#pragma once

#include "hipcub/util_type.hpp"
#include "waveprim/warp/lanes.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// A kernel for 64 lanes is compiled for GPUs with fewer too, where the host never launches it.
template <int Width>
WAVEPRIM_DEVICE int lane_in_warp() {
  native::platform::trap_if(Width > native::platform::wave_lanes);
  return waveprim::lane_id<HIPCUB_MIN(Width, native::platform::wave_lanes)>();
}

/// The value of a lane of the caller's logical warp.
template <int Width, class T>
WAVEPRIM_DEVICE T value_of_lane(const T& value, int lane, std::uint64_t members) {
  const unsigned source = native::platform::lane_id() - lane_in_warp<Width>() + lane;
  return native::move_words(value, [&](unsigned word, int) {
    return native::platform::read_lane(word, source, members);
  });
}

}  // namespace detail

WAVEPRIM_DEVICE unsigned LaneId() { return waveprim::lane_id(); }
WAVEPRIM_DEVICE unsigned WarpId() { return waveprim::warp_id(); }

WAVEPRIM_DEVICE int RowMajorTid(int width, int height, int depth) {
  const unsigned row = (depth == 1 ? 0 : threadIdx.z * height) + (height == 1 ? 0 : +threadIdx.y);
  return static_cast<int>(row * width + threadIdx.x);
}

/// The lanes of that logical warp of a wave.
template <int Width, int = 0>
WAVEPRIM_DEVICE std::uint64_t WarpMask(unsigned warp) {
  const bool has_neighbours = PowerOfTwo<Width>::VALUE && Width < waveprim::wave_size();
  return detail::native::low_bits(Width) << (has_neighbours ? warp * Width : 0);
}

WAVEPRIM_DEVICE std::uint64_t LaneMaskLt() { return detail::native::low_bits(LaneId()); }
WAVEPRIM_DEVICE std::uint64_t LaneMaskLe() { return detail::native::low_bits(LaneId() + 1); }
WAVEPRIM_DEVICE std::uint64_t LaneMaskGt() { return waveprim::lane_mask{~LaneMaskLe()}.bits(); }
WAVEPRIM_DEVICE std::uint64_t LaneMaskGe() { return waveprim::lane_mask{~LaneMaskLt()}.bits(); }

/// A lane whose source is below `first_lane` keeps its value.
template <int Width, class T>
WAVEPRIM_DEVICE T ShuffleUp(T input, int distance, int first_lane, std::uint64_t members) {
  const int lane = detail::lane_in_warp<Width>();
  return detail::value_of_lane<Width>(input, lane - distance < first_lane ? lane : lane - distance,
                                      members);
}

/// A lane whose source is above `last_lane` keeps its value.
template <int Width, class T>
WAVEPRIM_DEVICE T ShuffleDown(T input, int distance, int last_lane, std::uint64_t members) {
  const int lane = detail::lane_in_warp<Width>();
  const bool has_source = lane + distance <= HIPCUB_MIN(last_lane, Width - 1);
  return detail::value_of_lane<Width>(input, has_source ? lane + distance : lane, members);
}

template <int Width, class T>
WAVEPRIM_DEVICE T ShuffleIndex(T input, int lane, std::uint64_t members) {
  return detail::value_of_lane<Width>(input, lane & (Width - 1), members);
}

WAVEPRIM_DEVICE void CTA_SYNC() { detail::native::platform::full_barrier(); }

WAVEPRIM_DEVICE void BAR(int /*threads*/) { CTA_SYNC(); }

WAVEPRIM_DEVICE void ThreadTrap() { detail::native::platform::trap_if(true); }

WAVEPRIM_DEVICE void WARP_SYNC(std::uint64_t members) {
  detail::native::platform::wave_barrier(members);
}

WAVEPRIM_DEVICE std::int64_t WARP_BALLOT(int vote, std::uint64_t members) {
  return static_cast<std::int64_t>(detail::native::platform::ballot(vote != 0, members));
}

WAVEPRIM_DEVICE int WARP_ANY(int vote, std::uint64_t members) {
  return WARP_BALLOT(vote, members) != 0;
}

WAVEPRIM_DEVICE int WARP_ALL(int vote, std::uint64_t members) {
  return WARP_BALLOT(vote == 0, members) == 0;
}

/// The `count` bits from `first` on.
template <class Bits>
WAVEPRIM_DEVICE unsigned BFE(Bits source, unsigned first, unsigned count) {
  const auto rest = first < 8 * sizeof(Bits) ? static_cast<unsigned>(source >> first) : 0;
  return rest & static_cast<unsigned>(detail::native::low_bits(count));
}

/// `base`, with the `count` bits from `first` on replaced by the lowest of `field`.
WAVEPRIM_DEVICE void BFI(unsigned& result, unsigned base, unsigned field, unsigned first,
                         unsigned count) {
  const auto mask = static_cast<unsigned>(detail::native::low_bits(count) << first);
  result = (base & ~mask) | (field << first & mask);
}

WAVEPRIM_DEVICE unsigned SHR_ADD(unsigned x, unsigned shift, unsigned y) {
  return (x >> shift) + y;
}
WAVEPRIM_DEVICE unsigned SHL_ADD(unsigned x, unsigned shift, unsigned y) {
  return (x << shift) + y;
}
WAVEPRIM_DEVICE unsigned IADD3(unsigned x, unsigned y, unsigned z) { return x + y + z; }

WAVEPRIM_DEVICE int PRMT(unsigned low, unsigned high, unsigned selector) {
  return static_cast<int>(__byte_perm(low, high, selector));
}

END_HIPCUB_NAMESPACE
