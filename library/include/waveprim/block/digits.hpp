// Ranks a tile's items by one digit, stably. Every radix sort is built on this.
//
// Each wave takes its items a row at a time. The lanes that share a digit find each other by
// voting, and advance that digit's counter together. A scan over digits and waves then turns those
// ranks within a wave into places in the tile. No distribution of digits is slower than another.
#pragma once

#include "waveprim/block/across_warps.hpp"
#include "waveprim/core/codes.hpp"
#include "waveprim/platform/registers.hpp"

namespace waveprim::detail {

inline constexpr int radix_bits = 8;
inline constexpr unsigned radix_digits = 1U << radix_bits;

/// Where a digit lies in a code. One that has no bits is always 0.
struct digit_field {
  unsigned shift;
  unsigned width;

  /// Digit `index`, counted from `begin`, of the bits before `end`.
  WAVEPRIM_HOST_DEVICE static digit_field at(int index, int begin, int end) {
    const int shift = begin + index * radix_bits;
    const int width = clamp(end - shift, 0, int{radix_bits});
    return {static_cast<unsigned>(width > 0 ? shift : 0), static_cast<unsigned>(width)};
  }

  template <class Code>
  WAVEPRIM_DEVICE unsigned of(const Code& code) const {
    if constexpr (std::is_same_v<Code, unsigned>) {
      return platform::bit_field(code, shift, width);
    } else {
      return detail::bits_from(code, shift) & ((1U << width) - 1);
    }
  }
};

/// Items in LDS with no gaps between them, which rows of neighbours do not need.
template <class T>
struct plain_image {
  unsigned char* bytes;

  WAVEPRIM_DEVICE T get(unsigned index) const { return load_item<T>(bytes + index * sizeof(T)); }
  WAVEPRIM_DEVICE void set(unsigned index, const T& item) const {
    detail::store_item(bytes + index * sizeof(T), item);
  }
};

/// A warp-striped tile of which every thread uses only the first `rows` items, so that a short
/// tile costs less. With `whole_tile` it uses them all.
template <int Threads, int Items, class Rows = whole_tile>
struct striped_rows {
  using warps = block_warps<Threads, platform::wave_lanes>;
  Rows rows;
  // Hidden, or the compiler would work out each row's address anew instead of adding a constant.
  unsigned first = platform::opaque(wave_start() + platform::thread_rank() % platform::wave_lanes);

  WAVEPRIM_DEVICE bool has(int row) const { return is_within(row, rows); }
  WAVEPRIM_DEVICE unsigned wave_start() const {
    return warps::index() * (platform::wave_lanes * count_of(Items, rows));
  }
  WAVEPRIM_DEVICE unsigned place(int row) const {
    return first + row * warps::mine(whole_tile{}).count;
  }

  /// Calls `work(row)` for the caller's items among the tile's first `count`.
  template <class Count, class Work>
  WAVEPRIM_DEVICE void for_each(Count count, Work work) const {
    const auto mine = after(first, count);
    WAVEPRIM_UNROLL
    for (int row = 0; row < Items; ++row) {
      if (has(row) && is_within(place(row) - first, mine)) {
        work(row);
      }
    }
  }
};

/// Shares the digits among the first threads of a block, which own consecutive ones.
template <int Threads, unsigned Digits>
struct digit_owners {
  static constexpr int each = divide_up<int>(Digits, Threads);
  static constexpr int threads = lesser<int>(Threads, round_up<int>(Digits, max_wave_size));
  using warps = block_warps<threads, platform::wave_lanes>;

  /// Calls `work(slot, digit)` for each digit that the caller owns.
  template <class Work>
  WAVEPRIM_DEVICE static void for_each(Work work) {
    WAVEPRIM_UNROLL
    for (int slot = 0; slot < each; ++slot) {
      const unsigned digit = platform::thread_rank() * each + slot;
      if (Threads * each == Digits || digit < Digits) {
        work(slot, digit);
      }
    }
  }

  /// All threads call. Turns each owner's counts into the sum of all counts before them.
  template <class T>
  WAVEPRIM_DEVICE static void scan(warp_totals<T, threads>& totals, const T (&counts)[each],
                                   T (&starts)[each]) {
    plus add;
    T before = 0;
    const bool owns = threads == Threads || platform::thread_rank() < threads;
    if (owns) {
      T mine = 0;
      for_each([&](int slot, unsigned) { mine += counts[slot]; });
      const auto warp = warps::mine(whole_tile{});
      const T inclusive = detail::scan_lanes(warp, mine, add);
      if (warp.lane() == warp.count - 1) {
        totals.set(platform::thread_rank() / platform::wave_lanes, inclusive);
      }
      before = inclusive - mine;
    }
    platform::block_barrier();
    if (owns) {
      before += detail::scan_warps<warps>(totals, whole_tile{}, add).before_mine.value;
    }
    for_each([&](int slot, unsigned) {
      starts[slot] = before;
      before += counts[slot];
    });
  }
};

template <int Threads, int Items, int Bits = radix_bits>
struct digit_ranker {
  static constexpr unsigned digits = 1U << Bits;
  using owners = digit_owners<Threads, digits>;
  using counter = std::conditional_t<(Threads * Items < 1 << 16), std::uint16_t, unsigned>;

  struct storage {
    alignas(wide_bytes) counter counts[divide_up(Threads, common_width)][greater_of(digits, 4U)];
    warp_totals<unsigned, owners::threads> totals;
  };

  /// How many of the tile's items have each of the caller's own digits, and where they start.
  struct tally {
    unsigned counts[owners::each];
    unsigned starts[owners::each];
  };

  /// Gives each item its place in the tile sorted by `digit ^ flip`, which is also what owners go
  /// by. They call `counted(slot, digit ^ flip, count)` as early as can be. Absent items must have
  /// the last digit. The storage is in use until the next barrier.
  template <class Rows, class Counted>
  WAVEPRIM_DEVICE static tally rank(storage& shared, striped_rows<Threads, Items, Rows> layout,
                                    const unsigned (&digit)[Items], unsigned flip,
                                    unsigned (&ranks)[Items], Counted counted) {
    counter* mine = shared.counts[warps::index()];
    rank_in_wave(mine, layout, digit, ranks);
    platform::block_barrier();

    tally owned{};
    unsigned in_waves[owners::each][warps::count] = {};
    owners::for_each([&](int slot, unsigned ordered) {
      WAVEPRIM_UNROLL
      for (int wave = 0; wave < warps::count; ++wave) {
        in_waves[slot][wave] = owned.counts[slot];
        owned.counts[slot] += shared.counts[wave][ordered ^ flip];
      }
      counted(slot, ordered, owned.counts[slot]);
    });
    owners::scan(shared.totals, owned.counts, owned.starts);
    owners::for_each([&](int slot, unsigned ordered) {
      WAVEPRIM_UNROLL
      for (int wave = 0; wave < warps::count; ++wave) {
        shared.counts[wave][ordered ^ flip] =
            static_cast<counter>(owned.starts[slot] + in_waves[slot][wave]);
      }
    });
    platform::block_barrier();

    layout.for_each(whole_tile{}, [&](int row) { ranks[row] += mine[digit[row]]; });
    return platform::copy_of(owned);
  }

 private:
  using warps = block_warps<Threads, platform::wave_lanes>;

  template <class Rows>
  WAVEPRIM_DEVICE static void rank_in_wave(counter* counts,
                                           striped_rows<Threads, Items, Rows> layout,
                                           const unsigned (&digit)[Items],
                                           unsigned (&ranks)[Items]) {
    using zeros = packet<8>;
    constexpr unsigned per_store = sizeof(zeros) / sizeof(counter);
    const auto warp = warps::mine(whole_tile{});
    for (unsigned first = 0; first < digits; first += warp.count * per_store) {
      if (first + warp.lane() * per_store < digits) {
        store_packet<zeros>(counts + first + warp.lane() * per_store, zeroed<zeros>());
      }
    }
    warp.barrier();

    layout.for_each(whole_tile{}, [&](int row) {
      const unsigned stored = counts[digit[row]];
      const std::uint64_t alike = platform::match<Bits>(digit[row], warp.members());
      // Both are pinned here, or the compiler would keep every row's votes until the end.
      const unsigned earlier = platform::opaque(stored);
      ranks[row] = platform::opaque(platform::count_below(alike, earlier));
      warp.barrier();
      // All the lanes that are alike store the same number, which is cheaper than electing one.
      counts[digit[row]] = static_cast<counter>(earlier + platform::count_bits(alike));
      warp.barrier();
    });
  }
};

}  // namespace waveprim::detail
