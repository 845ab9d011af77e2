// Moves of one 32-bit word between lanes, each by the best instruction that the GPU has.
// `members` holds the lanes that take part. A lane without a source gets an unspecified word.
#pragma once

#include <type_traits>

#include "waveprim/platform/amd_lanes.hpp"
#include "waveprim/platform/nvidia_lanes.hpp"

namespace waveprim::detail::platform {

/// Lanes form rows of this many. Every GPU scans within rows and then across them, so that
/// floating-point results agree between GPUs.
inline constexpr int row_lanes = 16;

/// Whether `scan_source` can give `fill` to lanes without a source at no cost.
inline constexpr bool fills_for_free = moves != lane_moves::portable;

/// Below `row_lanes`, reads the lane `Step` below in the same row. From there on, the upper half of
/// each 2 * `Step` lanes reads the last lane of its lower half.
template <int Step, bool Fill>
WAVEPRIM_DEVICE unsigned scan_source(unsigned word, [[maybe_unused]] unsigned fill,
                                     [[maybe_unused]] std::uint64_t members) {
  static_assert(!Fill || fills_for_free);
#if WAVEPRIM_NVIDIA
  const auto mask = static_cast<unsigned>(members);
  return Step < row_lanes ? __shfl_up_sync(mask, word, Step, row_lanes)
                          : __shfl_sync(mask, word, Step - 1);
#else
  if constexpr (moves != lane_moves::portable) {
    return native_scan_source<Step, Fill>(word, fill);
  } else {
    const unsigned lane = lane_id();
    return read_lane(word, Step < row_lanes ? lane - Step : (lane & ~(Step - 1)) - 1, members);
  }
#endif
}

/// Reads lane xor `Mask`. If that is not one of `members`, the word is unspecified.
template <int Mask>
WAVEPRIM_DEVICE unsigned from_xor_lane(unsigned word, [[maybe_unused]] std::uint64_t members) {
#if WAVEPRIM_NVIDIA
  return __shfl_xor_sync(static_cast<unsigned>(members), word, Mask);
#else
  if constexpr (moves != lane_moves::portable && Mask < 32) {
    return native_from_xor_lane<Mask>(word);
  } else {
    return read_lane(word, lane_id() ^ Mask, members);
  }
#endif
}

/// Reads the lane just below, within groups of `Width`.
template <int Width>
WAVEPRIM_DEVICE unsigned from_lane_below(unsigned word, [[maybe_unused]] std::uint64_t members) {
#if WAVEPRIM_NVIDIA
  return __shfl_up_sync(static_cast<unsigned>(members), word, 1, Width);
#else
  if constexpr (moves != lane_moves::portable) {
    return native_from_lane_below<Width>(word);
  } else {
    return read_lane(word, lane_id() - 1, members);
  }
#endif
}

/// Whether the compiler can tell that a lane distance is `expected`, so that a fixed move can
/// serve.
WAVEPRIM_DEVICE bool is_known([[maybe_unused]] int distance, [[maybe_unused]] int expected) {
#if WAVEPRIM_NVIDIA
  return false;  // All shuffles cost the same there.
#else
  return __builtin_constant_p(distance) && distance == expected;
#endif
}

/// Adds the lanes that differ from this one in the lowest `Bits` bits to a set in two words.
template <int Bits>
WAVEPRIM_DEVICE void find_unlike(unsigned word, std::uint64_t members, unsigned (&unlike)[2]) {
  if constexpr (Bits > 0) {
    const unsigned mine = spread_bit<Bits - 1>(word);
    const std::uint64_t votes = ballot(mine != 0, members);
    unlike[0] |= static_cast<unsigned>(votes) ^ mine;
    unlike[1] |= static_cast<unsigned>(votes >> 32) ^ mine;
    find_unlike<Bits - 1>(word, members, unlike);
  }
}

/// The members whose word, of `Bits` bits, equals this lane's.
template <int Bits>
WAVEPRIM_DEVICE std::uint64_t match(unsigned word, std::uint64_t members) {
#if WAVEPRIM_NVIDIA
  // The instruction takes a step for each distinct word, so a few votes are faster.
  if (Bits > 8) {
    return __match_any_sync(static_cast<unsigned>(members), word);
  }
#endif
  unsigned unlike[2] = {};
  find_unlike<Bits>(word, members, unlike);
  return join_words(~unlike[0], wave_lanes == 64 ? ~unlike[1] : 0) & members;
}

/// The reductions that some GPU does across a wave in one instruction.
enum class wave_reduction { none, add, minimum, maximum, bit_and, bit_or, bit_xor };

#if WAVEPRIM_SM >= 800

inline constexpr bool has_wave_reduction = true;

template <wave_reduction Kind, class Word>
WAVEPRIM_DEVICE Word reduce_wave(Word word, std::uint64_t members) {
  const auto mask = static_cast<unsigned>(members);
  switch (Kind) {
    case wave_reduction::minimum:
      return __reduce_min_sync(mask, word);
    case wave_reduction::maximum:
      return __reduce_max_sync(mask, word);
    case wave_reduction::bit_and:
      return __reduce_and_sync(mask, static_cast<unsigned>(word));
    case wave_reduction::bit_or:
      return __reduce_or_sync(mask, static_cast<unsigned>(word));
    case wave_reduction::bit_xor:
      return __reduce_xor_sync(mask, static_cast<unsigned>(word));
    default:
      return __reduce_add_sync(mask, word);
  }
}

#else

inline constexpr bool has_wave_reduction = false;

template <wave_reduction Kind, class Word>
WAVEPRIM_DEVICE Word reduce_wave(Word word, std::uint64_t members) = delete;

#endif

}  // namespace waveprim::detail::platform
