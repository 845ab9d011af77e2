// Scans of a blocked tile that start afresh at each item whose head flag is set.
#pragma once

#include "waveprim/block/scan.hpp"

namespace waveprim::detail {

/// A bit for each of a thread's items.
template <int Items>
struct head_flags {
  static constexpr int count = divide_up(Items, 32);
  unsigned words[count] = {};

  WAVEPRIM_DEVICE bool at(int i) const { return (words[i / 32] >> i % 32 & 1) != 0; }
  WAVEPRIM_DEVICE void set(int i, bool is_head) { words[i / 32] |= unsigned{is_head} << i % 32; }

  /// Each takes any item number, even one outside the thread.
  WAVEPRIM_DEVICE void set_before(int item) {
    WAVEPRIM_UNROLL
    for (int i = 0; i < count; ++i) {
      words[i] |= bits_before(item, i);
    }
  }
  WAVEPRIM_DEVICE void set_from(int item) {
    WAVEPRIM_UNROLL
    for (int i = 0; i < count; ++i) {
      words[i] |= bits_before(Items, i) & ~bits_before(item, i);
    }
  }

  WAVEPRIM_DEVICE static unsigned bits_before(int item, int word) {
    return static_cast<unsigned>(low_bits(clamp(lesser(item, Items) - 32 * word, 0, 32)));
  }

  WAVEPRIM_DEVICE bool any() const {
    unsigned all = 0;
    WAVEPRIM_UNROLL
    for (int i = 0; i < count; ++i) {
      all |= words[i];
    }
    return all != 0;
  }
};

template <class T, int Threads>
struct flagged_totals {
  warp_totals<T, Threads> values;
  unsigned has_head[divide_up(Threads, common_width)];
};

/// The fold of some items from their last head on, or of all if they have none.
template <class T>
struct flagged_fold {
  running<T> fold;
  bool has_head;

  template <class Operator>
  WAVEPRIM_DEVICE void append(const running<T>& later, bool later_has_head, Operator& op) {
    fold = detail::choose(later_has_head, detail::empty_fold<T>(op), fold);
    fold.append(later, op);
    has_head |= later_has_head;
  }
};

template <class T>
struct threads_flagged {
  flagged_fold<T> before_mine;
  flagged_fold<T> all;
};

/// Each of the first `threads` threads brings the fold of its items from its last head on. All
/// threads call, and pass one barrier.
template <bool Reproducible, class T, int Threads, class Count, class Operator>
WAVEPRIM_DEVICE threads_flagged<T> scan_flagged_threads(flagged_totals<T, Threads>& shared,
                                                        const T& mine, bool has_head, Count threads,
                                                        Operator& op) {
  using warps = warps_for<Threads, Reproducible>;
  const auto warp = warps::mine(threads);
  const unsigned lane = warp.lane();

  T lanes_below = zeroed<T>();
  bool is_head_below = false;
  if (warp.has_me()) {
    const std::uint64_t heads = warp.ballot(has_head);
    T inclusive = mine;
    if (heads == 0) {
      inclusive = detail::scan_lanes(warp, mine, op);
    } else {
      const std::uint64_t up_to_mine = (heads | 1) << (63 - lane);
      inclusive = detail::scan_lanes<true>(warp, mine, op, 63 - platform::highest_bit(up_to_mine));
      is_head_below = lane > static_cast<unsigned>(platform::lowest_bit(heads));
    }
    if (lane == warp.count - 1) {
      shared.values.set(warps::index(), inclusive);
      shared.has_head[warps::index()] = heads != 0;
    }
    lanes_below = detail::from_lane_below(warp, inclusive);
  }
  platform::block_barrier();

  flagged_fold<T> before{detail::empty_fold<T>(op), false};
  flagged_fold<T> all = before;
  WAVEPRIM_UNROLL
  for (unsigned index = 0; index < warps::count; ++index) {
    if (index > 0) {
      before.fold = detail::choose(index == warps::index(), all.fold, before.fold);
      before.has_head = index == warps::index() ? all.has_head : before.has_head;
    }
    if (is_within(index * warps::warp::width, threads)) {
      all.append(running<T>{shared.values.get(index), true}, shared.has_head[index] != 0, op);
    }
  }
  before.append(detail::fold_if(lane != 0 && warp.has_me(), lanes_below, op), is_head_below, op);
  return {before, all};
}

template <class T, int Threads>
struct flagged_scan_storage {
  flagged_totals<T, Threads> totals;
  shared_prefix<T> prefix;
};

/// Scans `count` items in place, at least one. Each head starts from `start`, which an exclusive
/// scan needs. The first wave calls `link(total, has_head)`, which gives the `running<T>` that
/// earlier tiles carry into this one; see `tile_chain::link_flagged`. No head lies past `count`.
template <bool Inclusive, bool Reproducible, class T, int Threads, class Tile, class Count,
          class Operator, class Link>
WAVEPRIM_DEVICE void scan_flagged_tile(flagged_scan_storage<T, Threads>& shared, Tile& items,
                                       const head_flags<items_of<Tile>>& heads, Count count,
                                       const running<T>& start, Operator& op, Link link) {
  constexpr int length = items_of<Tile>;
  const auto mine = after(platform::thread_rank() * length, count);
  // Long segments leave most waves without a head, and so without a choice at each item.
  const bool has_heads = platform::ballot(heads.any(), low_bits(platform::wave_lanes)) != 0;
  const auto walk = [&](running<T>& fold, auto visit) {
    const auto walk_items = [&](auto minds_heads) {
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        if (is_within(i, mine)) {
          if constexpr (decltype(minds_heads)::value) {
            fold = detail::choose(heads.at(i), start, fold);
          }
          const T before = fold.value;
          fold.append(detail::item_at(items, i), op);
          visit(i, detail::choose(Inclusive, fold.value, before));
        }
      }
    };
    if (!has_identity<Operator, T> || has_heads) {
      walk_items(std::true_type{});
    } else {
      walk_items(std::false_type{});
    }
  };

  running<T> own = detail::empty_fold<T>(op);
  walk(own, [](int, const T&) {});
  threads_flagged<T> scanned = detail::scan_flagged_threads<Reproducible>(
      shared.totals, own.value, heads.any(), threads_holding<length>(count), op);
  // Settled now, or every warp's total would stay in registers throughout the look-back.
  scanned.before_mine.fold.value = detail::opaque(scanned.before_mine.fold.value);

  auto carry_in = [&](const T& total) { return link(total, scanned.all.has_head); };
  flagged_fold<T> prefix{
      detail::share_prefix<Threads>(shared.prefix, scanned.all.fold.value, carry_in), false};
  if constexpr (has_identity<Operator, T>) {
    prefix.fold.present = true;
  }
  prefix.append(scanned.before_mine.fold, scanned.before_mine.has_head, op);
  walk(prefix.fold, [&](int i, const T& result) { items[i] = result; });
}

}  // namespace waveprim::detail
