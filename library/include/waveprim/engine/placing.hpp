// Ends a digit search: puts the items in their places, in input order. A segment of one piece is
// also searched here, by the block that places it.
#pragma once

#include "waveprim/block/across_warps.hpp"
#include "waveprim/engine/digit_search.hpp"

namespace waveprim::detail {

/// Hands the problem each winner with its place among the winners, in input order. If it
/// `places_all`, it gets every key instead: first those below the cutoff, then its contenders, then
/// the rest.
template <class Shape, class Problem>
struct placing_kernel {
  using shape = Shape;
  using search_type = digit_search<Shape, Problem>;
  using storage = typename search_type::storage;

  search_type search;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) const {
    search.plan.for_my_pieces(grid, search.problem, piece_tasks::all(),
                              [&](const piece& task, const selection& part, int shift) {
                                place_piece(shared, task, part, shift);
                              });
  }

 private:
  using code = typename search_type::code;
  using cut_type = typename search_type::cut_type;

  WAVEPRIM_DEVICE void place_piece(storage& shared, const piece& task, const selection& part,
                                   int shift) const {
    segment span = items_of_piece(task.index, shift, part.length);
    cut_type cut = search.first_cutoff(part);
    standing before{0, 0};
    if (task.count == 1) {
      while (!search.is_settled(cut)) {
        typename search_type::bin_sizes sizes;
        search.count_digits(shared, search.problem.keys.begin() + part.begin, part.length, cut,
                            sizes);
        cut.fix_digit(search.next_shift(cut), shared.finder.find(sizes, cut.ties));
      }
    } else {
      const standing* standings = search.state.standings + task.first;
      WAVEPRIM_NO_UNROLL
      for (unsigned index = platform::thread_rank(); index < task.index; index += Shape::threads) {
        before = add_standings{}(before, standings[index]);
      }
      before = search_type::add_up(shared, before);
      cut = uniform(search.state.cutoffs[task.first]);
      const standing mine = uniform(standings[task.index]);
      const bool has_winners =
          mine.below > 0 || (mine.contenders > 0 && before.contenders < cut.ties);
      span.length = Problem::places_all || has_winners ? span.length : 0;
    }
    for (std::uint64_t done = 0; done < span.length && part.wanted > 0; done += Shape::size) {
      const auto present = static_cast<int>(lesser<std::uint64_t>(span.length - done, Shape::size));
      place_tile(shared, task, part, cut, span.begin + done, present, before);
      platform::block_barrier();
    }
    if (task.index == 0) {
      search.problem.template close<Shape::threads>(task.segment, part);
    }
  }

  /// Neighbouring lanes hold neighbouring keys, so that they also write to neighbouring places.
  WAVEPRIM_DEVICE void place_tile(storage& shared, const piece& task, const selection& part,
                                  const cut_type& cut, std::uint64_t start, int present,
                                  standing& before) const {
    using warps = typename Shape::warps;
    using warp = typename warps::warp;
    using key = item_t<typename search_type::keys>;
    const unsigned offset = warps::index() * (warp::width * Shape::items) + warp::lane();
    const int left = after(offset, present);
    const auto first = search.problem.keys.begin() + (part.begin + start) + offset;
    blocked<key, Shape::items> items;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Shape::items; ++i) {
      items[i] =
          is_within(i * warp::width, left) ? detail::read(first, i * warp::width) : zeroed<key>();
    }

    // A tally has the keys below the cutoff in its low half, and the contenders in its high half.
    const code high = cut.high();
    code codes[Shape::items];
    unsigned tallies[Shape::items];
    unsigned tally = 0;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Shape::items; ++i) {
      codes[i] = code{};
      tallies[i] = 0;
      if (is_within(i * warp::width, left)) {
        codes[i] = search.problem.order.code(items[i]);
        tallies[i] = codes[i] < cut.low ? 1 : (high < codes[i] ? 0 : 0x1'0000);
      }
      tally += tallies[i];
    }
    plus add;
    tally = reduce_lanes<true>(warp{}, tally, add);
    if (warp::lane() == 0) {
      shared.tallies.set(warps::index(), tally);
    }
    platform::block_barrier();
    const warps_folded<unsigned> folded = scan_warps<warps>(shared.tallies, whole_tile{}, add);

    unsigned so_far = folded.before_mine.value;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Shape::items; ++i) {
      const bool is_below = tallies[i] == 1;
      const bool contends = tallies[i] > 1;
      const auto lanes_below = warp_ballot<warp::width>(is_below);
      const auto lanes_contending = warp_ballot<warp::width>(contends);
      const std::uint64_t below = before.below + ((so_far & 0xffff) + lanes_below.rank());
      const std::uint64_t ties = before.contenders + ((so_far >> 16) + lanes_contending.rank());
      so_far += lanes_below.count() + (lanes_contending.count() << 16);
      const std::uint64_t index = start + (offset + i * warp::width);
      if constexpr (Problem::places_all) {
        const std::uint64_t later = contends ? ties : cut.contenders + index - below - ties;
        if (is_within(i * warp::width, left)) {
          search.problem.put(is_below ? below : part.wanted - cut.ties + later, items[i]);
        }
      } else if (is_below || (contends && ties < cut.ties)) {
        search.problem.deliver(task.segment, part, below + lesser(ties, cut.ties), codes[i], index);
      }
    }
    const unsigned total = uniform(folded.all.value);
    before = add_standings{}(before, {total & 0xffff, total >> 16});
  }
};

template <class Shape, class Problem>
WAVEPRIM_LOCAL void place_items(workspace& work, const digit_search<Shape, Problem>& search) {
  detail::launch(work, placing_kernel<Shape, Problem>{search},
                 search.plan.blocks(piece_tasks::all()));
}

}  // namespace waveprim::detail
