// Lanes, logical warps and sets of lanes.
//
// A logical warp is `Width` neighbouring lanes: a power of two up to the hardware's width, which is
// the default. A call leaves out the lanes that are absent: those that the block lacks, those that
// have returned, and with `valid(n)` all but the first n, which get their own value back if they
// call. Logical warps may diverge from each other. No warp operation holds a block barrier.
#pragma once

#include "waveprim/core/options.hpp"
#include "waveprim/core/words.hpp"
#include "waveprim/platform/lanes.hpp"
#include "waveprim/platform/threads.hpp"

namespace waveprim {

/// The most lanes that a wave has on any GPU.
inline constexpr int max_wave_size = 64;

/// As a width, stands for the hardware's.
inline constexpr int whole_wave = -1;

/// The lanes in a wave. A constant in device code only: the host asks `context::wave_size()`.
WAVEPRIM_DEVICE constexpr int wave_size() { return detail::platform::wave_lanes; }

namespace detail {

WAVEPRIM_HOST_DEVICE constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

template <int Width>
WAVEPRIM_HOST_DEVICE void require_width() {
  constexpr bool is_power = Width > 0 && (Width & (Width - 1)) == 0;
  static_assert(is_power || Width == whole_wave,
                "waveprim: a logical warp's width must be a power of two, so that warps tile the "
                "wave; for fewer lanes use the next power and valid(n)");
  static_assert(!WAVEPRIM_DEVICE_PASS || !is_power || Width <= platform::wave_lanes,
                "waveprim: this logical warp is wider than the waves of a GPU that is being "
                "compiled for; use the default width, or branch on wave_size() in a template");
}

/// The caller's logical warp, of which the first `count` lanes are present.
template <int Width>
struct logical_warp {
  static constexpr int width = Width > 0 ? Width : platform::wave_lanes;
  static constexpr bool is_wave = width == platform::wave_lanes;

  unsigned count = width;

  WAVEPRIM_DEVICE static unsigned lane() {
    require_width<Width>();
    return platform::lane_id() % width;
  }
  WAVEPRIM_DEVICE static unsigned first_lane() {
    return is_wave ? 0 : platform::lane_id() - lane();
  }
  WAVEPRIM_DEVICE bool has_me() const { return lane() < count; }
  WAVEPRIM_DEVICE std::uint64_t members() const { return low_bits(count) << first_lane(); }
  WAVEPRIM_DEVICE void barrier() const { platform::wave_barrier(members()); }

  /// Bit i is the vote of this warp's lane i.
  WAVEPRIM_DEVICE std::uint64_t ballot(bool vote) const {
    return platform::ballot(vote, members()) >> first_lane() & low_bits(count);
  }
};

template <int Width, class... Options>
WAVEPRIM_DEVICE logical_warp<Width> make_warp(Options... options) {
  return {static_cast<unsigned>(detail::valid_count(logical_warp<Width>::width, options...))};
}

/// Tells the compiler that the whole wave holds this value.
template <class T>
WAVEPRIM_DEVICE T uniform(const T& value) {
  return detail::move_words(value, [](unsigned word, int) { return platform::uniform(word); });
}

}  // namespace detail

/// This thread's lane in its logical warp.
template <int Width = whole_wave>
WAVEPRIM_DEVICE int lane_id() {
  return static_cast<int>(detail::logical_warp<Width>::lane());
}

/// Which of its block's logical warps this thread is in. Threads are ranked x fastest.
template <int Width = whole_wave>
WAVEPRIM_DEVICE int warp_id() {
  detail::require_width<Width>();
  return static_cast<int>(detail::platform::thread_rank() / detail::logical_warp<Width>::width);
}

/// A set of the lanes of a logical warp, 8 bytes on every GPU. It never holds a lane past the
/// width.
template <int Width>
class basic_lane_mask {
  using warp = detail::logical_warp<Width>;

 public:
  basic_lane_mask() = default;
  WAVEPRIM_DEVICE constexpr explicit basic_lane_mask(std::uint64_t bits)
      : bits_(bits & detail::low_bits(warp::width)) {}

  /// Bit i stands for lane i.
  WAVEPRIM_HOST_DEVICE constexpr std::uint64_t bits() const { return bits_; }
  WAVEPRIM_HOST_DEVICE constexpr bool any() const { return bits_ != 0; }
  WAVEPRIM_HOST_DEVICE constexpr bool contains(int lane) const {
    return lane >= 0 && lane < max_wave_size && (bits_ >> lane & 1) != 0;
  }
  WAVEPRIM_DEVICE int count() const { return detail::platform::count_bits(bits_); }

  /// How many lanes of the set are below the caller's.
  WAVEPRIM_DEVICE int rank() const {
    return static_cast<int>(detail::platform::count_below(bits_ << warp::first_lane()));
  }

  /// The lowest or highest lane of the set, or -1 if it is empty.
  WAVEPRIM_DEVICE int first() const { return any() ? detail::platform::lowest_bit(bits_) : -1; }
  WAVEPRIM_DEVICE int last() const { return any() ? detail::platform::highest_bit(bits_) : -1; }

  WAVEPRIM_DEVICE basic_lane_mask operator~() const { return basic_lane_mask{~bits_}; }
  WAVEPRIM_DEVICE basic_lane_mask operator&(basic_lane_mask other) const {
    return basic_lane_mask{bits_ & other.bits_};
  }
  WAVEPRIM_DEVICE basic_lane_mask operator|(basic_lane_mask other) const {
    return basic_lane_mask{bits_ | other.bits_};
  }
  WAVEPRIM_DEVICE basic_lane_mask operator^(basic_lane_mask other) const {
    return basic_lane_mask{bits_ ^ other.bits_};
  }
  WAVEPRIM_HOST_DEVICE bool operator==(basic_lane_mask other) const { return bits_ == other.bits_; }
  WAVEPRIM_HOST_DEVICE bool operator!=(basic_lane_mask other) const { return bits_ != other.bits_; }

 private:
  std::uint64_t bits_;
};

/// A set of the lanes of a whole wave.
using lane_mask = basic_lane_mask<whole_wave>;

}  // namespace waveprim
