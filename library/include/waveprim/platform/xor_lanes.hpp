// Trades a word with the lane whose number differs in fixed bits, as sorting networks do.
#pragma once

#include "waveprim/platform/lanes.hpp"

namespace waveprim::detail::platform {

/// Reads lane xor `Mask`. If that is not one of `members`, the word is unspecified.
template <int Mask>
WAVEPRIM_DEVICE unsigned from_xor_lane(unsigned word, [[maybe_unused]] std::uint64_t members) {
#if WAVEPRIM_NVIDIA
  return __shfl_xor_sync(static_cast<unsigned>(members), word, Mask);
#else
  if constexpr (moves == lane_moves::portable || Mask >= 32) {
    return read_lane(word, lane_id() ^ Mask, members);
  } else if constexpr (Mask < 4) {
    return dpp::move<dpp::quad_xor(Mask)>(word);
  } else if constexpr (Mask == 7 || Mask == 15) {
    return dpp::move<(Mask == 7 ? dpp::half_row_mirror : dpp::row_mirror)>(word);
  } else if constexpr (Mask == 8) {
    constexpr int rotate_half_row = 0x120 + 8;
    return dpp::move<rotate_half_row>(word);
  } else {
    constexpr int pattern = Mask << 10 | 0x1f;  // Fields: lane xor Mask, lane and 31.
    return __builtin_amdgcn_ds_swizzle(word, pattern);
  }
#endif
}

}  // namespace waveprim::detail::platform
