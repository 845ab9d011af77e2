// Which of a tile's items are marked, and how many marked items come before each.
#pragma once

#include "waveprim/block/across_warps.hpp"
#include "waveprim/engine/item_flags.hpp"
#include "waveprim/warp/vote.hpp"

namespace waveprim::detail {

/// A thread's marks in a `row_layout`.
template <class Layout, class Flags>
struct row_marks {
  using warps = typename Layout::warps;
  using warp = typename warps::warp;
  static constexpr int length = Layout::length;
  static constexpr int rows = Layout::count;

  Flags flags;
  unsigned places[rows] = {};      // Of each row's first mark, within the warp.
  unsigned row_totals[rows] = {};  // For the whole warp.
  unsigned warp_place = 0;
  unsigned total = 0;  // For the whole tile.

  WAVEPRIM_DEVICE void mark(int row, int i, bool is_marked) {
    flags.set(row * length + i, is_marked);
  }

  /// Sets the places within the warp, and returns how many marks it has.
  WAVEPRIM_DEVICE unsigned rank_in_warp() {
    unsigned sum = 0;
    if constexpr (length == 1) {
      WAVEPRIM_UNROLL
      for (int row = 0; row < rows; ++row) {
        const auto votes = waveprim::warp_ballot<warp::width>(flags.at(row));
        places[row] = sum + votes.rank();
        row_totals[row] = votes.count();
        sum += row_totals[row];
      }
    } else {
      // Several rows' counts share a word, so that one scan serves them all.
      constexpr int field_bits = Layout::stride < 256 ? 8 : (Layout::stride < 1024 ? 10 : 16);
      constexpr int fields = 32 / field_bits;
      constexpr unsigned field_mask = (1U << field_bits) - 1;
      WAVEPRIM_UNROLL
      for (int first = 0; first < rows; first += fields) {
        unsigned counts = 0;
        WAVEPRIM_UNROLL
        for (int row = lesser(first + fields, rows) - 1; row >= first; --row) {
          counts = flags.template count<length>(row * length, counts << field_bits);
        }
        plus add;
        const unsigned inclusive = detail::scan_lanes(warp{}, counts, add);
        const unsigned totals = detail::from_one_lane(warp{}, inclusive, warp::width - 1);
        WAVEPRIM_UNROLL
        for (int row = first; row < lesser(first + fields, rows); ++row) {
          const int shift = (row - first) * field_bits;
          places[row] = sum + ((inclusive - counts) >> shift & field_mask);
          row_totals[row] = totals >> shift & field_mask;
          sum += row_totals[row];
        }
      }
    }
    return sum;
  }

  /// Ranks the marks in the whole tile. All threads call, run `meanwhile()` and pass a barrier.
  template <class Totals, class Meanwhile>
  WAVEPRIM_DEVICE void rank(Totals& totals, Meanwhile meanwhile) {
    const unsigned in_warp = rank_in_warp();
    if (warp::lane() == 0) {
      totals.set(warps::slot(), in_warp);
    }
    meanwhile();
    platform::block_barrier();
    plus add;
    const auto folded = detail::scan_warps<warps>(totals, whole_tile{}, add);
    // Settled now, or every warp's total would stay in registers throughout the look-back.
    warp_place = detail::opaque(folded.before_mine.value);
    total = detail::uniform(folded.all.value);
  }

  /// Ranks another set of marks too, in the other half of each 64-bit total.
  template <class Totals>
  WAVEPRIM_DEVICE void rank_with(row_marks& other, Totals& totals) {
    const unsigned in_warp = rank_in_warp();
    const std::uint64_t both = platform::join_words(in_warp, other.rank_in_warp());
    if (warp::lane() == 0) {
      totals.set(warps::slot(), both);
    }
    platform::block_barrier();
    plus add;
    const auto folded = detail::scan_warps<warps>(totals, whole_tile{}, add);
    const std::uint64_t all = detail::uniform(folded.all.value);
    const std::uint64_t before = detail::opaque(folded.before_mine.value);
    warp_place = static_cast<unsigned>(before);
    other.warp_place = static_cast<unsigned>(before >> 32);
    total = static_cast<unsigned>(all);
    other.total = static_cast<unsigned>(all >> 32);
  }

  /// Moves each mark on to the next item. `before_warp` is the mark of the item before the warp's
  /// first, in lane 0.
  WAVEPRIM_DEVICE row_marks delayed(bool before_warp) const {
    static_assert(32 % length == 0);
    constexpr unsigned row_starts = static_cast<unsigned>(0xffff'ffffU / low_bits(length));
    row_marks later;
    unsigned carried = before_warp ? 1 : 0;
    WAVEPRIM_UNROLL
    for (int word = 0; word < Flags::word_count; ++word) {
      const unsigned row_ends = flags.words[word] >> (length - 1) & row_starts;
      const unsigned below = detail::from_lane_below(warp{}, row_ends);
      const unsigned last = detail::from_one_lane(warp{}, row_ends, warp::width - 1);
      later.flags.words[word] = (flags.words[word] << 1 & ~row_starts) |
                                (warp::lane() == 0 ? last << length | carried : below);
      carried = last >> (32 - length);
    }
    return later;
  }

  /// Calls `put(origins[0] + rank * Scale, at(row, i))` for each marked item.
  template <unsigned Scale, class At, class Put>
  WAVEPRIM_DEVICE void place(const unsigned (&origins)[1], At at, Put put) const {
    const unsigned origin = origins[0] + warp_place * Scale;
    const Flags marks = flags.repacked();
    WAVEPRIM_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (length > 1 && row_totals[row] == 0) {
        continue;  // Spares a sparse selection most of its work.
      }
      unsigned next = origin + places[row] * Scale;
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        marks.take_place(row * length + i, next, Scale, [&] { put(next, at(row, i)); });
      }
    }
  }
};

}  // namespace waveprim::detail
