// Selects any number of items: a radix select whose passes read the input.
//
// Each launch counts one digit of the contenders, piece by piece, into its segment's histogram. The
// next one reads that histogram to fix the digit, and its piece's own to learn how many of its
// items are now sure to win. So placing.hpp knows where each piece's winners go.
#pragma once

#include "waveprim/block/radix_select.hpp"
#include "waveprim/engine/pieces.hpp"
#include "waveprim/engine/rows.hpp"

namespace waveprim::detail {

/// Every piece adds its counts to memory, so the digit is narrower than within a block.
inline constexpr int searched_bits = 8;
inline constexpr int searched_bins = 1 << searched_bits;

/// How many of some items are below a cutoff, and how many are its contenders.
struct standing {
  std::uint64_t below;
  std::uint64_t contenders;
};

struct add_standings {
  WAVEPRIM_DEVICE standing operator()(const standing& a, const standing& b) const {
    return {a.below + b.below, a.contenders + b.contenders};
  }
};

/// What each piece carries from launch to launch.
template <class Code>
struct search_state {
  cutoff<Code, std::uint64_t>* cutoffs;
  standing* standings;
  std::uint64_t* own_bins;
  std::uint64_t* segment_bins;  // For each split segment and pass.
};

template <class Shape, class Problem>
struct digit_search {
  using code = typename Problem::code_type;
  using cut_type = cutoff<code, std::uint64_t>;
  using keys = decltype(std::declval<Problem>().keys.begin());
  static constexpr int threads = Shape::threads;
  static constexpr int most_passes = divide_up(Problem::order_type::key_bits, searched_bits);
  static constexpr int bins_each = divide_up(searched_bins, greater_of(threads, 1));
  static constexpr int copies = 4;  // Of each counter, for lanes that have the same digit.
  using bin_sizes = std::uint64_t[bins_each];

  struct storage {
    alignas(wide_bytes) unsigned counters[bins_each * threads * copies];
    bin_finder<std::uint64_t, threads> finder;
    warp_totals<standing, threads> standings;
    warp_totals<unsigned, threads> tallies;
  };

  Problem problem;
  piece_plan plan;
  search_state<code> state;

  WAVEPRIM_DEVICE cut_type first_cutoff(const selection& part) const {
    return {code{}, problem.order.end(), part.wanted, part.length};
  }

  /// A top-k is done once all contenders win. An nth item must be told from the others.
  WAVEPRIM_DEVICE bool is_settled(const cut_type& cut) const {
    return cut.open_bits <= problem.order.begin() || cut.ties == 0 ||
           cut.contenders == (Problem::places_all ? 1 : cut.ties);
  }

  WAVEPRIM_DEVICE int next_shift(const cut_type& cut) const {
    return greater_of(cut.open_bits - searched_bits, problem.order.begin());
  }

  /// Counts the contenders among `length` keys by their next digit.
  WAVEPRIM_DEVICE void count_digits(storage& shared, keys first, std::uint64_t length,
                                    const cut_type& cut, bin_sizes& sizes) const {
    using rows = warp_rows<Shape, keys>;
    constexpr std::uint64_t longest_stretch = std::uint64_t{Shape::size} << 13;  // Fits a counter.
    const int shift = next_shift(cut);
    unsigned* my_copy = shared.counters + platform::thread_rank() % copies;
    unsigned* mine = shared.counters + platform::thread_rank() * bins_each * copies;
    WAVEPRIM_UNROLL
    for (std::uint64_t& size : sizes) {
      size = 0;
    }
    for (std::uint64_t start = 0; start < length;) {
      WAVEPRIM_UNROLL
      for (int i = 0; i < bins_each * copies; ++i) {
        mine[i] = 0;
      }
      platform::block_barrier();
      for (const std::uint64_t end = lesser(start + longest_stretch, length); start < end;
           start += Shape::size) {
        const auto present = static_cast<int>(lesser<std::uint64_t>(end - start, Shape::size));
        Shape::with_count(platform::before_branching(present), [&](auto count) {
          const auto items = rows::load(first + start, count, warp_staging<0>{});
          const auto left = after(rows::offset(), count);
          WAVEPRIM_UNROLL
          for (int i = 0; i < Shape::items; ++i) {
            if (is_within(i / rows::length * rows::stride + i % rows::length, left)) {
              cut.with_digit(
                  problem.order.code(items.at(i / rows::length, i % rows::length)), shift,
                  [&](unsigned digit) { platform::fetch_add_shared(my_copy + digit * copies, 1); });
            }
          }
        });
      }
      platform::block_barrier();
      WAVEPRIM_UNROLL
      for (int i = 0; i < bins_each * copies; ++i) {
        sizes[i / copies] += mine[i];
      }
    }
  }

  WAVEPRIM_DEVICE static standing add_up(storage& shared, const standing& mine) {
    add_standings add;
    return uniform(reduce_threads<threads, false>(shared.standings, mine, whole_tile{}, add).value);
  }
};

/// Fixes the digit that the launch before counted, and counts the next.
template <class Shape, class Problem>
struct narrowing_kernel {
  using shape = Shape;
  using search_type = digit_search<Shape, Problem>;
  using storage = typename search_type::storage;

  search_type search;
  int pass;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) const {
    search.plan.for_my_pieces(grid, search.problem, piece_tasks::split_pieces(),
                              [&](const piece& task, const selection& part, int shift) {
                                narrow(shared, task, part, shift);
                              });
  }

 private:
  template <class Visit>
  WAVEPRIM_DEVICE static void for_my_bins(Visit visit) {
    WAVEPRIM_UNROLL
    for (int i = 0; i < search_type::bins_each; ++i) {
      const unsigned bin = platform::thread_rank() * search_type::bins_each + i;
      if (bin < searched_bins) {
        visit(i, bin);
      }
    }
  }

  WAVEPRIM_DEVICE void narrow(storage& shared, const piece& task, const selection& part,
                              int shift) const {
    const auto& state = search.state;
    const unsigned number = task.first + task.index;
    const segment span = items_of_piece(task.index, shift, part.length);
    std::uint64_t* own_bins = state.own_bins + number * searched_bins;
    std::uint64_t* segment_bins =
        state.segment_bins + (task.split * search_type::most_passes + pass) * searched_bins;
    typename search_type::bin_sizes sizes = {};

    auto cut = search.first_cutoff(part);
    standing mine{0, span.length};
    if (pass > 0) {
      cut = uniform(state.cutoffs[number]);
      if (search.is_settled(cut)) {
        return;
      }
      for_my_bins([&](int i, unsigned bin) { sizes[i] = (segment_bins - searched_bins)[bin]; });
      const found_bin<std::uint64_t> found = shared.finder.find(sizes, cut.ties);
      cut.fix_digit(search.next_shift(cut), found);
      mine = {platform::thread_rank() == 0 ? state.standings[number].below : 0, 0};
      for_my_bins([&](int, unsigned bin) {
        mine.below += bin < found.bin ? own_bins[bin] : 0;
        mine.contenders += bin == found.bin ? own_bins[bin] : 0;
      });
      mine = search_type::add_up(shared, mine);
    }
    if (platform::thread_rank() == 0) {
      state.cutoffs[number] = cut;
      state.standings[number] = mine;
    }
    if (!search.is_settled(cut)) {
      search.count_digits(shared, search.problem.keys.begin() + (part.begin + span.begin),
                          mine.contenders > 0 ? span.length : 0, cut, sizes);
      for_my_bins([&](int i, unsigned bin) {
        own_bins[bin] = sizes[i];
        if (sizes[i] > 0) {
          platform::fetch_add_relaxed(segment_bins + bin, sizes[i]);
        }
      });
    }
  }
};

/// Finds the cutoffs of the plan's split segments. Only what it returns is still in use afterwards.
template <class Shape, class Problem>
WAVEPRIM_LOCAL digit_search<Shape, Problem> search_digits(workspace& work, const Problem& problem,
                                                          const piece_plan& plan) {
  using search_type = digit_search<Shape, Problem>;
  work.require(Shape::size < 0x1'0000, errc::configuration,
               "tuning<%d, %d> needs a tile of fewer than 65536 items", Shape::threads,
               Shape::items);
  search_type search{problem,
                     plan,
                     {work.take<typename search_type::cut_type>(plan.most_pieces),
                      work.take<standing>(plan.most_pieces), nullptr, nullptr}};
  work.borrowing([&] {
    const std::size_t bins =
        std::size_t{plan.most_splits} * search_type::most_passes * searched_bins;
    search.state.own_bins = work.take<std::uint64_t>(plan.most_pieces * searched_bins);
    search.state.segment_bins = work.take<std::uint64_t>(bins);
    if (plan.may_split()) {
      work.clear(search.state.segment_bins, bins);
      const int passes = divide_up(problem.order.end() - problem.order.begin(), searched_bits);
      for (int pass = 0; pass <= passes; ++pass) {
        detail::launch(work, narrowing_kernel<Shape, Problem>{search, pass},
                       plan.blocks(piece_tasks::split_pieces()));
      }
    }
  });
  return search;
}

}  // namespace waveprim::detail
