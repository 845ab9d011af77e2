// How a block divides into warps, and how the warps' totals meet in LDS.
//
// Rules for every block collective: all `Threads` threads call, in a block of any shape, ranked x
// fastest. `storage` is trivial and has the same size on the host and on every GPU. A call ends
// with a barrier, so that its storage can be reused at once, unless it is given `no_barrier`.
#pragma once

#include "waveprim/core/bytes.hpp"
#include "waveprim/core/counts.hpp"
#include "waveprim/core/optional_total.hpp"
#include "waveprim/core/tile.hpp"
#include "waveprim/warp/lanes.hpp"

namespace waveprim::detail {

/// The width that every GPU has. Storage is sized for it, and reproducible trees use it.
inline constexpr int common_width = 32;

/// Stops a kernel whose block has fewer than `Fewest` threads, or in which a surplus one calls.
template <class T, int Threads, int Fewest = Threads>
struct block_requirements {
  static_assert(Threads >= 1 && Threads <= platform::max_block_threads,
                "waveprim: a block has 1 to 1024 threads");

  WAVEPRIM_DEVICE block_requirements() {
    require_item_types<T>();
    platform::trap_if(platform::block_threads() < Fewest || platform::thread_rank() >= Threads);
  }
};

template <class... Options>
WAVEPRIM_DEVICE void closing_barrier(Options... /*options*/) {
  if constexpr (!has_option<no_barrier_option, Options...>) {
    platform::full_barrier();
  }
}

template <int Threads, int Width>
struct block_warps {
  using warp = logical_warp<Width>;
  static constexpr int count = divide_up(Threads, Width);

  /// The warp's number: for an address in LDS, and in a scalar register for anything else.
  WAVEPRIM_DEVICE static unsigned slot() {
    return count == 1 ? 0 : platform::thread_rank() / Width;
  }
  WAVEPRIM_DEVICE static unsigned index() {
    return warp::is_wave && count > 1 ? platform::uniform(slot()) : slot();
  }

  /// Whether every warp is known to have all its lanes.
  template <class Count>
  static constexpr bool are_whole = Threads % Width == 0 && std::is_same_v<Count, full_tile>;

  /// The caller's warp, when only the block's first `threads` threads are present.
  template <class Count>
  WAVEPRIM_DEVICE static warp mine([[maybe_unused]] Count threads) {
    if constexpr (are_whole<Count>) {
      return {};
    } else {
      return {count_of(Width,
                       remaining(index() * Width, static_cast<int>(count_of(Threads, threads))))};
    }
  }
};

/// Whole waves, unless the tree must be the same on every GPU.
template <int Threads, tree Tree>
using warps_for =
    block_warps<Threads, (Tree == tree::fixed || Threads <= common_width ? common_width
                                                                         : platform::wave_lanes)>;

template <class T, int Threads>
using warp_totals = shared_array<T, divide_up(Threads, common_width)>;

template <class T>
struct warp_prefixes {
  optional_total<T> before_mine;
  optional_total<T> all;
};

/// Reduces the totals of the warps that have some of the first `threads` threads, as warp `mine`
/// sees them.
template <class Warps, class T, std::size_t Room, class Count, class Operator>
WAVEPRIM_DEVICE warp_prefixes<T> reduce_warp_totals(const shared_array<T, Room>& totals,
                                                    Count threads, Operator& op,
                                                    unsigned mine = Warps::index()) {
  warp_prefixes<T> prefixes{detail::no_total<T>(op), detail::no_total<T>(op)};
  WAVEPRIM_UNROLL
  for (unsigned index = 0; index < Warps::count; ++index) {
    if (index > 0) {
      prefixes.before_mine = detail::choose(index == mine, prefixes.all, prefixes.before_mine);
    }
    if (is_within(index * Warps::warp::width, threads)) {
      prefixes.all.append(totals.get(index), op);
    }
  }
  return prefixes;
}

/// Reduces the caller's share of `count` blocked items. The result is unspecified if that is none.
template <class T, class Tile, class Count, class Operator>
WAVEPRIM_DEVICE T thread_reduce(const Tile& items, Count count, Operator& op) {
  const auto mine = remaining(platform::thread_rank() * items_of<Tile>, count);
  if (!is_within(0, mine)) {
    return zeroed<T>();
  }
  T total = detail::convert<T>(items[0]);
  WAVEPRIM_UNROLL
  for (int i = 1; i < items_of<Tile>; ++i) {
    if (is_within(i, mine)) {
      total = detail::combine(op, total, detail::convert<T>(items[i]));
    }
  }
  return total;
}

/// Lets one routine serve a single value and a tile.
template <class T, class Value>
WAVEPRIM_DEVICE decltype(auto) as_tile(const Value& value) {
  if constexpr (is_tile<Value>) {
    require_blocked<Value>();
    require_tile<Value, T, items_of<Value>>();
    return value;
  } else {
    blocked<T, 1> single;
    single[0] = detail::convert<T>(value);
    return single;
  }
}

}  // namespace waveprim::detail
