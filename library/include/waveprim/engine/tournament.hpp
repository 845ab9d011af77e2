// Selects few items in one pass over the input.
//
// A block streams through its piece and keeps, in input order, the items that may still be among
// its best k. When they fill its list, a radix select cuts them down to k, and from then on only
// codes below the k-th are kept. The survivors of a segment's pieces meet in up to two more rounds.
// Order is kept throughout, so ties need no indices, and no distribution costs another pass.
#pragma once

#include "waveprim/block/load.hpp"
#include "waveprim/block/radix_select.hpp"
#include "waveprim/block/rank_list.hpp"
#include "waveprim/engine/pieces.hpp"

namespace waveprim::detail {

template <class Order>
struct encode_with {
  Order order;

  template <class Key>
  WAVEPRIM_DEVICE typename Order::code_type operator()(const Key& key) const {
    return order.code(key);
  }
};

/// The best of a stream of fewer than 2^32 codes.
template <class Shape, class Code>
class best_list {
  static constexpr int threads = Shape::threads;
  static constexpr int fitting = 256 * items_in(60, sizeof(Code) + sizeof(unsigned), 5);
  static constexpr int kept_each = lesser(divide_up(fitting, greater_of(threads, 1)), 5);

 public:
  static constexpr unsigned capacity = kept_each * threads;

  /// The rest of the list takes newcomers, so that few tiles need a select.
  static constexpr unsigned most_wanted = lesser<unsigned>(capacity, fitting) * 4 / 5;
  static constexpr unsigned room = tile_image<Code, Shape::items>::bytes_per_thread;

  struct storage {
    shared_array<Code, capacity + Shape::items> codes;  // A short tile brings some padding.
    unsigned positions[capacity + Shape::items];
    scan_storage<unsigned, threads> scan;
    union {
      image_storage<Code, threads, Shape::items> image;
      cutoff_finder<Code, threads, Shape::size + capacity> finder;
      rank_list<Code, most_counted> ranks;
    };
  };

  /// Leaves the best `wanted` of `length` codes, or all, at the front of the list, and returns how
  /// many those are. `load(position, codes, count)` gets a blocked tile, and keeps its other codes.
  template <class Load>
  WAVEPRIM_DEVICE static unsigned select(storage& shared, unsigned length, unsigned wanted,
                                         Load load) {
    const unsigned rank = platform::thread_rank();
    Code bound = all_ones<Code>();
    bool has_bound = false;
    unsigned kept = 0;
    // A last turn with no tile cuts the list down.
    for (unsigned start = 0; wanted > 0 && (start < length || kept > wanted);
         start += Shape::size) {
      const unsigned present = start < length ? lesser(length - start, Shape::size) : 0;
      Code codes[Shape::items];
      WAVEPRIM_UNROLL
      for (Code& code : codes) {
        code = all_ones<Code>();
      }
      if (present > 0) {
        load(start, codes, static_cast<int>(present));
      }
      const held_codes<Code, Shape::items, int, true> tile{
          codes, after(rank * Shape::items, static_cast<int>(present))};

      // Until there are more than are wanted, every code goes into the list.
      winner_places<Code> places{bound, bound, rank * Shape::items, Shape::items, present, 0};
      if (has_bound && present > 0) {
        places = winner_places<Code>::count(shared.scan, tile, {bound, 0, 0, 0});
      }
      if (present == 0 || kept + places.winners > (has_bound ? capacity : wanted)) {
        const cutoff<Code, unsigned> cut = cut_down(shared, kept, tile, present, wanted);
        if (present == 0) {
          break;
        }
        places = winner_places<Code>::count(shared.scan, tile, cut);
        bound = cut.high();
        has_bound = true;
      }
      if (places.winners > 0) {
        places.place(tile, kept, [&](int i, const Code& code, unsigned place) {
          shared.codes.set(place, code);
          shared.positions[place] = start + rank * Shape::items + i;
        });
      }
      kept += places.winners;
      platform::block_barrier();
    }
    return kept;
  }

 private:
  /// Finds the best of the list and the tile together, and drops the list's losers. Returns the
  /// cutoff with the ties that are left for the tile.
  template <class Tile>
  WAVEPRIM_DEVICE static cutoff<Code, unsigned> cut_down(storage& shared, unsigned& kept, Tile tile,
                                                         unsigned present, unsigned wanted) {
    const unsigned first = platform::thread_rank() * kept_each;
    Code codes[kept_each];
    unsigned positions[kept_each];
    WAVEPRIM_UNROLL
    for (int i = 0; i < kept_each; ++i) {
      codes[i] = shared.codes.get(first + i);
      positions[i] = shared.positions[first + i];
    }
    const held_codes<Code, kept_each, int, false> list{codes, after(first, static_cast<int>(kept))};
    platform::block_barrier();
    auto cut = shared.finder.find(
        [&](auto visit) {
          list(visit);
          tile(visit);
        },
        kept + present, wanted);
    if (kept > 0) {
      const auto places = winner_places<Code>::count(shared.scan, list, cut);
      places.place(list, 0, [&](int i, const Code& code, unsigned place) {
        shared.codes.set(place, code);
        shared.positions[place] = positions[i];
      });
      kept = places.winners;
      cut.ties -= places.winning_ties;
      platform::block_barrier();
    }
    return cut;
  }
};

/// Codes, each with its item's index in its segment.
template <class Code>
struct coded_items {
  Code* codes;
  std::uint64_t* indices;

  static coded_items take(workspace& work, std::size_t count) {
    return {work.take<Code>(count), work.take<std::uint64_t>(count)};
  }
  WAVEPRIM_DEVICE coded_items operator+(std::uint64_t distance) const {
    return {codes + distance, indices + distance};
  }
  WAVEPRIM_DEVICE void set(std::uint64_t place, const Code& code, std::uint64_t index) const {
    codes[place] = code;
    indices[place] = index;
  }
};

/// Where the rounds leave their survivors: `stride` for each piece, and for each group of pieces.
template <class Code>
struct survivor_lists {
  coded_items<Code> of_pieces;
  coded_items<Code> of_groups;
  unsigned stride;
  int group_shift;

  static survivor_lists take(workspace& work, const piece_plan& plan, unsigned k) {
    // A group's survivors come to a few tiles. Two rounds of the smallest groups serve any plan.
    int shift = 5;
    while (greater_of(k, 1U) << shift < 0x4000) {
      ++shift;
    }
    const std::size_t stride = round_up(k, 4U);
    const std::size_t groups = plan.most_pieces >> (shift - 1);
    return {coded_items<Code>::take(work, plan.most_pieces * stride),
            coded_items<Code>::take(work, groups * stride), static_cast<unsigned>(stride), shift};
  }

  WAVEPRIM_DEVICE coded_items<Code> pieces_of(const piece& task) const {
    return of_pieces + task.first * stride;
  }
  /// Only a segment of more than one group has these, so each has half a group's pieces at least.
  WAVEPRIM_DEVICE coded_items<Code> groups_of(const piece& task) const {
    return of_groups + (task.first >> (group_shift - 1)) * stride;
  }
};

enum class tournament_round { pieces, groups, segments };

template <class Shape, class Problem>
struct tournament_kernel {
  using shape = Shape;
  using code = typename Problem::code_type;
  using list = best_list<Shape, code>;
  using storage = typename list::storage;

  Problem problem;
  piece_plan plan;
  survivor_lists<code> survivors;
  tournament_round round;
  piece_tasks tasks;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) const {
    plan.for_my_pieces(grid, problem, tasks,
                       [&](const piece& task, const selection& part, int shift) {
                         play(shared, task, part, shift);
                       });
  }

 private:
  WAVEPRIM_DEVICE void play(storage& shared, const piece& task, const selection& part,
                            int shift) const {
    const auto wanted = static_cast<unsigned>(part.wanted);
    const auto survivors_at = [&](int bits) {
      return static_cast<unsigned>(part.length >> bits) * wanted +
             static_cast<unsigned>(lesser<std::uint64_t>(part.length & low_bits(bits), wanted));
    };
    const unsigned group = 1U << survivors.group_shift;
    const bool reads_keys = round == tournament_round::pieces;
    const bool is_final = task.count == 1 || round == tournament_round::segments;
    segment span = items_of_piece(task.index, shift, part.length);
    coded_items<code> source = survivors.pieces_of(task);
    coded_items<code> target = source + task.index * wanted;
    if (round == tournament_round::groups) {
      if (task.count <= group) {
        return;
      }
      const unsigned first = lesser(task.index * wanted, survivors_at(shift));
      span = {first, lesser(survivors_at(shift) - first, group * wanted)};
      target = survivors.groups_of(task) + (task.index >> survivors.group_shift) * wanted;
    } else if (round == tournament_round::segments) {
      const bool has_groups = task.count > group;
      span = {0, survivors_at(shift + (has_groups ? survivors.group_shift : 0))};
      source = choose(has_groups, survivors.groups_of(task), source);
    }

    using keys = decltype(problem.keys.begin());
    const transform_iterator<keys, encode_with<typename Problem::order_type>> coded{
        problem.keys.begin() + part.begin, {problem.order}};
    const unsigned kept =
        list::select(shared, static_cast<unsigned>(span.length), wanted,
                     [&](unsigned start, auto& codes, int count) {
                       unsigned char* image = shared.image.bytes;
                       if (reads_keys) {
                         Shape::with_count(count, [&](auto present) {
                           detail::load_blocked<Shape::threads, list::room, true>(
                               image, coded + (span.begin + start), codes, present);
                         });
                       } else {
                         detail::load_blocked<Shape::threads, list::room, true>(
                             image, source.codes + span.begin + start, codes, count);
                       }
                     });

    const auto index_at = [&](unsigned place) {
      const std::uint64_t position = span.begin + shared.positions[place];
      return reads_keys ? position : source.indices[position];
    };
    const bool ranks = is_final && problem.needs_ranks();
    WAVEPRIM_NO_UNROLL
    for (unsigned place = platform::thread_rank(); place < kept; place += Shape::threads) {
      if (ranks) {
        shared.ranks.set(place, shared.codes.get(place), place);
      } else if (is_final) {
        problem.deliver(task.segment, part, place, shared.codes.get(place), index_at(place));
      } else {
        target.set(place, shared.codes.get(place), index_at(place));
      }
    }
    if (ranks) {
      shared.ranks.template rank_all<block_team<Shape::threads>>(
          kept, [&](unsigned place, unsigned rank) {
            problem.write(task.segment, rank, part.begin, index_at(place));
          });
    }
    if (is_final) {
      problem.template close<Shape::threads>(task.segment, part);
    }
  }
};

/// Selects up to `best_list::most_wanted` items from each of the plan's segments.
template <class Shape, class Problem>
WAVEPRIM_LOCAL void run_tournament(workspace& work, const Problem& problem, const piece_plan& plan,
                                   const survivor_lists<typename Problem::code_type>& survivors) {
  using kernel = tournament_kernel<Shape, Problem>;
  const auto play = [&](tournament_round round, piece_tasks tasks) {
    detail::launch(work, kernel{problem, plan, survivors, round, tasks}, plan.blocks(tasks));
  };
  play(tournament_round::pieces, piece_tasks::all());
  if ((plan.is_even ? plan.pieces_each : plan.spread) > 1U << survivors.group_shift) {
    play(tournament_round::groups, {survivors.group_shift, false});
  }
  if (plan.may_split()) {
    play(tournament_round::segments, piece_tasks::first_pieces());
  }
}

}  // namespace waveprim::detail
