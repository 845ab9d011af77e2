// Selects from short segments in a wave's registers, and lists the others for the blocks.
//
// A wave reads the bounds of a batch of segments, one to a lane. After the tiny ones, the whole
// wave takes the others one by one, and finds the k-th code bit by bit, by voting.
#pragma once

#include "waveprim/engine/pieces.hpp"
#include "waveprim/engine/tiny_selection.hpp"

namespace waveprim::detail {

template <class Problem>
struct short_selection_kernel {
  using code = typename Problem::code_type;
  using shape = tile_shape<256, 1>;
  static constexpr unsigned most_waves = shape::threads / common_width;
  static constexpr unsigned tiny = tiny_selector<Problem>::longest;
  static constexpr unsigned most_items = common_width * items_in(64, sizeof(code), 16);

  union wave_storage {
    rank_list<code, (Problem::is_sorted ? lesser(most_items, most_counted) : 1)> ranks;
    unsigned char staging[common_width * tiny_selector<Problem>::bytes_per_lane];
  };
  struct storage {
    wave_storage waves[most_waves];  // A wave of 64 lanes has two.
  };

  Problem problem;
  piece_plan plan;
  unsigned batch;  // The segments of a block.

  /// The longest segment that this kernel takes.
  WAVEPRIM_HOST_DEVICE static unsigned longest(std::uint64_t k) {
    return k > most_counted ? lesser(most_items, most_counted) : most_items;
  }

  /// Gives 32 lanes about 512 items, unless they will mostly just list their segments.
  static unsigned batch_for(std::size_t mean_length) {
    const std::size_t fitting = 512 / greater_of<std::size_t>(mean_length, 1);
    return most_waves * (fitting == 0 ? 8 : lesser<std::size_t>(fitting, common_width));
  }

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& shared) const {
    const unsigned each = batch / shape::warps::count;
    const std::uint64_t all = problem.segment_count();
    const std::uint64_t first =
        lesser(std::uint64_t{platform::block_rank()} * batch + shape::warps::index() * each, all);
    const auto count = static_cast<unsigned>(lesser<std::uint64_t>(all - first, each));
    selection part{};
    if (wave::lane() < count) {
      part = problem.at(first + wave::lane());
    }
    const bool is_long = part.length > longest(problem.k);
    plan.add(is_long, first + wave::lane(), part.length);

    const brief mine{part.begin,
                     static_cast<unsigned>(is_long ? 0 : part.length | part.wanted << 16)};
    const std::uint64_t tinies = wave{}.ballot(wave::lane() < count && part.length <= tiny);
    auto& my_storage = shared.waves[shape::warps::index() * (wave::width / common_width)];
    tiny_selector<Problem>{problem, my_storage.staging, first, count, mine}.run(tinies);
    for (std::uint64_t left = wave{}.ballot(mine.length() > tiny); left != 0; left &= left - 1) {
      const int source = platform::lowest_bit(left);
      const brief theirs = from_one_lane(wave{}, mine, source);
      if constexpr (is_staged) {
        detail::fill_image<wave::width>(wave::lane(), problem.keys.begin() + theirs.begin,
                                        image{my_storage.staging},
                                        static_cast<int>(theirs.length()));
        wave{}.barrier();
      }
      // Rows cost even where they are empty.
      constexpr int rows = divide_up<int>(most_items, wave::width);
      if (rows > 4 && theirs.length() <= 2 * wave::width) {
        select_short<2>(my_storage, first + source, theirs);
      } else if (theirs.length() <= rows / 2 * wave::width) {
        select_short<greater_of(rows / 2, 1)>(my_storage, first + source, theirs);
      } else {
        select_short<rows>(my_storage, first + source, theirs);
      }
    }
  }

 private:
  using wave = logical_warp<whole_wave>;
  using brief = brief_selection;
  using image = typename tiny_selector<Problem>::image;

  /// Whether a segment comes through LDS, which lets its loads be wide.
  static constexpr bool is_staged =
      tiny_selector<Problem>::may_stage &&
      most_items <= common_width * tiny_selector<Problem>::staged_each;

  template <int Rows>
  WAVEPRIM_DEVICE void select_short(wave_storage& shared, std::uint64_t segment,
                                    const brief& part) const {
    // Lanes past the end read the last item again, so that no load waits for a branch. They then
    // take the last code and the last places, and so never win.
    const auto key_at = [&](unsigned index) {
      if constexpr (is_staged) {
        return image{shared.staging}.get(index);
      } else {
        return detail::read(problem.keys.begin() + part.begin, index);
      }
    };
    code codes[Rows];
    WAVEPRIM_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const unsigned index = row * wave::width + wave::lane();
      const code read = problem.order.code(key_at(lesser(index, part.length() - 1)));
      codes[row] = detail::choose(index < part.length(), read, all_ones<code>());
    }
    wave{}.barrier();

    const auto codes_below = [&](const code& bound) {
      int count = 0;
      WAVEPRIM_UNROLL
      for (const code& mine : codes) {
        count += platform::count_bits(wave{}.ballot(mine < bound));
      }
      return count;
    };
    // Raises `low` for as long as no more than the wanted codes are below it.
    const auto wanted = static_cast<int>(part.wanted());
    code low{};
    WAVEPRIM_NO_UNROLL
    for (int bit = problem.order.end() - 1; bit >= problem.order.begin(); --bit) {
      const code tried = low | digit_code<code>(1, bit);
      const int missing = wanted - codes_below(tried);
      low = low | digit_code<code>(static_cast<unsigned>(~missing) >> 31, bit);
      if (missing == 0) {
        break;
      }
    }

    auto& ranks = shared.ranks;
    int ties = wanted - codes_below(low);
    unsigned next = 0;
    WAVEPRIM_UNROLL
    for (int row = 0; row < Rows; ++row) {
      bool wins = codes[row] < low;
      if (ties > 0) {
        const lane_mask equal = warp_ballot(codes[row] == low);
        const bool is_in_time = equal.rank() < ties;
        wins = wins || (codes[row] == low && is_in_time);
        ties -= equal.count();
      }
      const lane_mask winners = warp_ballot(wins);
      const unsigned index = row * wave::width + wave::lane();
      if (wins) {
        if constexpr (Problem::is_sorted) {
          ranks.set(next + winners.rank(), codes[row], index);
        } else {
          problem.write(segment, next + winners.rank(), part.begin, index);
        }
      }
      next += winners.count();
    }
    if constexpr (Problem::is_sorted) {
      ranks.template rank_all<warp_team<whole_wave>>(
          part.wanted(),
          [&](unsigned index, unsigned rank) { problem.write(segment, rank, part.begin, index); });
      wave{}.barrier();
    }
    detail::mark_unused<whole_wave>(problem, segment, part.wanted());
  }
};

}  // namespace waveprim::detail
