// Scans of a blocked tile that start afresh at each item whose head flag is set.
#pragma once

#include "waveprim/block/across_warps.hpp"
#include "waveprim/engine/item_flags.hpp"

namespace waveprim::detail {

/// How many heads some items have, and their fold from the last on, or of all if they have none.
template <class T>
struct flagged {
  words_of<T> fold;
  unsigned heads;

  WAVEPRIM_DEVICE static flagged of(const T& fold, unsigned heads) {
    return {detail::copy_bits<words_of<T>>(fold), heads};
  }
};

template <class Operator>
struct join_flagged {
  Operator& op;

  template <class T>
  WAVEPRIM_DEVICE flagged<T> operator()(const flagged<T>& a, const flagged<T>& b) const {
    return flagged<T>::of(
        detail::fold_if(b.heads == 0, a.fold.value(), op).before(b.fold.value(), op),
        a.heads + b.heads);
  }
};

template <class T, int Threads>
using flagged_storage = scan_storage<flagged<T>, Threads>;

/// A scan across threads, each of which brings the fold of its items from its last head on.
template <class T, int Threads, bool Reproducible>
class flagged_threads {
 public:
  using warps = warps_for<Threads, Reproducible>;

  /// All threads call, of which the first `threads` are present. Each warp's total tells of its
  /// `heads(lanes that have one)`, which may be any number that is 0 only for none.
  template <class Count, class Operator, class Heads>
  WAVEPRIM_DEVICE flagged_threads(flagged_storage<T, Threads>& shared, const T& mine, bool has_head,
                                  Count threads, Operator& op, Heads heads) {
    const auto warp = warps::mine(threads);
    const unsigned lane = warp.lane();
    if (warp.has_me()) {
      const std::uint64_t lanes = warp.ballot(has_head);
      T inclusive = mine;
      if (lanes == 0) {
        inclusive = detail::scan_lanes(warp, mine, op);
      } else {
        const std::uint64_t up_to_mine = (lanes | 1) << (63 - lane);
        const auto reach =
            static_cast<int>(platform::opaque(63 - platform::highest_bit(up_to_mine)));
        inclusive = detail::scan_lanes<true>(warp, mine, op, reach);
        is_head_below_ = lane > static_cast<unsigned>(platform::lowest_bit(lanes));
      }
      if (lane == warp.count - 1) {
        shared.totals.set(warps::slot(), flagged<T>::of(inclusive, heads(lanes)));
      }
      lanes_below_ = detail::copy_bits<words_of<T>>(detail::from_lane_below(warp, inclusive));
      has_lanes_below_ = lane != 0;
    }
  }

  template <class Count, class Operator>
  WAVEPRIM_DEVICE flagged_threads(flagged_storage<T, Threads>& shared, const T& mine, bool has_head,
                                  Count threads, Operator& op)
      : flagged_threads(shared, mine, has_head, threads, op,
                        [](std::uint64_t lanes) { return platform::count_bits(lanes); }) {}

  /// What the caller's first item continues, given what its warp's does.
  template <class Operator>
  WAVEPRIM_DEVICE running<T> before_mine(const running<flagged<T>>& before_warp,
                                         Operator& op) const {
    running<T> fold =
        detail::fold_if(before_warp.present && !is_head_below_, before_warp.value.fold.value(), op);
    fold.append(detail::fold_if(has_lanes_below_, lanes_below_.value(), op), op);
    return fold;
  }

 private:
  words_of<T> lanes_below_{};
  bool has_lanes_below_ = false;
  bool is_head_below_ = false;
};

/// Scans `count` items in place, at least one. Each head starts from `start`, which an exclusive
/// scan needs. The first wave calls `link(total, has_head)`, which gives the `running<T>` that
/// earlier tiles carry into this one; see `tile_chain::link_flagged`. No head lies past `count`.
template <bool Inclusive, bool Reproducible, class T, int Threads, class Tile, class Flags,
          class Count, class Operator, class Link>
WAVEPRIM_DEVICE void scan_flagged_tile(flagged_storage<T, Threads>& shared, Tile& items,
                                       const Flags& heads, Count count, const running<T>& start,
                                       Operator& op, Link link) {
  constexpr int length = items_of<Tile>;
  const auto mine = after(platform::thread_rank() * length, count);
  // Long segments leave most waves without a head, and so without a bit to unpack at each item.
  constexpr bool may_skip =
      has_identity<Operator, T> && std::is_same_v<Flags, packed_flags<length>>;
  const bool has_heads =
      !may_skip || platform::ballot(heads.any(), low_bits(platform::wave_lanes)) != 0;
  const auto walk = [&](running<T>& fold, auto visit) {
    const auto walk_items = [&](auto minds_heads) {
      heads.template for_each<decltype(minds_heads)::value>([&](int i, bool is_head) {
        if (is_within(i, mine)) {
          fold = detail::choose(is_head, start, fold);
          const T before = fold.value;
          fold.append(detail::item_at(items, i), op);
          visit(i, detail::choose(Inclusive, fold.value, before));
        }
      });
    };
    if (has_heads) {
      walk_items(std::true_type{});
    } else {
      walk_items(std::false_type{});
    }
  };

  running<T> own = detail::empty_fold<T>(op);
  walk(own, [](int, const T&) {});
  using scan = flagged_threads<T, Threads, Reproducible>;
  const auto threads = threads_holding<length>(count);
  const scan scanned{shared, own.value, heads.any(), threads, op};

  auto carry_in = [&](const flagged<T>& all) {
    const running<T> carry = link(all.fold.value(), all.heads != 0);
    if constexpr (has_identity<Operator, T>) {
      return flagged<T>::of(carry.value, 0);
    } else {
      return running<flagged<T>>{flagged<T>::of(carry.value, 0), carry.present};
    }
  };
  join_flagged<Operator> join{op};
  running<T> prefix = scanned.before_mine(
      detail::link_warps<typename scan::warps>(shared, threads, join, carry_in).before_mine, op);
  walk(prefix, [&](int i, const T& result) { items[i] = result; });
}

}  // namespace waveprim::detail
