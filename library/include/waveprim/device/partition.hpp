// Splits a sequence into two or three parts, in one pass.
//
// No output may overlap an input. A count may be the word that holds a device-side length, and one
// whose type is too small for the input gives `errc::length`. Option: `tuning`.
#pragma once

#include "waveprim/core/views.hpp"
#include "waveprim/engine/compaction.hpp"

namespace waveprim {
namespace detail {

/// Deals all of a tile's items out: to a piece for each set of marks, and the rest to a last one.
template <class Layout, class Count, int Sets, bool ReversesRest>
struct partition_ranks {
  row_marks<Layout, item_flags<Layout::count * Layout::length, Count, Sets>> sets[Sets];
  Count count;

  WAVEPRIM_DEVICE unsigned rest_total() const {
    unsigned rest = count_of(Layout::warps::count * Layout::count * Layout::stride, count);
    WAVEPRIM_UNROLL
    for (const auto& set : sets) {
      rest -= set.total;
    }
    return rest;
  }

  template <unsigned Scale, class At, class Put>
  WAVEPRIM_DEVICE void place(const unsigned (&origins)[Sets + 1], At at, Put put) const {
    constexpr unsigned step = ReversesRest ? 0U - Scale : Scale;
    // An unmarked item's rank is its index less its rank in every set, so the sum of an item's
    // places in all pieces, or their difference, follows from its index alone.
    unsigned balance = origins[Sets] + Layout::offset() * step;
    if constexpr (ReversesRest) {
      balance += (rest_total() - 1) * Scale;
    }
    WAVEPRIM_UNROLL
    for (int set = 0; set < Sets; ++set) {
      balance += ReversesRest ? 0U - origins[set] : origins[set];
    }
    const auto mine = after(Layout::offset(), count);
    WAVEPRIM_UNROLL
    for (int row = 0; row < Layout::count; ++row) {
      unsigned next[Sets];
      WAVEPRIM_UNROLL
      for (int set = 0; set < Sets; ++set) {
        next[set] = origins[set] + (sets[set].warp_place + sets[set].places[row]) * Scale;
      }
      WAVEPRIM_UNROLL
      for (int i = 0; i < Layout::length; ++i) {
        const unsigned index = row * Layout::stride + i;
        unsigned target = balance + index * step;
        WAVEPRIM_UNROLL
        for (const unsigned other : next) {
          target += ReversesRest ? other : 0U - other;
        }
        WAVEPRIM_UNROLL
        for (int set = 0; set < Sets; ++set) {
          const unsigned is_marked = sets[set].flags.number_at(row * Layout::length + i);
          target = is_marked != 0 ? next[set] : target;
          next[set] += is_marked * Scale;
        }
        if (is_within(index, mine)) {
          put(target, at(row, i));
        }
      }
    }
  }
};

/// `Part` is what is written of an input item. With `SharesBuffer`, both outputs are one.
template <bool SharesBuffer, class Item, class Part, class Selected, class Rejected,
          class CountOutput, class Selector>
struct two_way_job : counting_job {
  static constexpr unsigned item_bytes =
      staging<Item, iterator_t<Selected>, iterator_t<Rejected>>::bytes();
  template <class Shape>
  using storage = ranking_storage<Shape, item_bytes, 2>;

  Selected selected;
  Rejected rejected;
  CountOutput count_output;
  Selector selector;

  template <class Tile, class Storage, class Link>
  WAVEPRIM_DEVICE void compact(const Tile& tile, Storage& shared, Link link) {
    auto loaded = tile.template load<item_bytes>(shared.packed.bytes);
    partition_ranks<typename Tile::layout, decltype(tile.count), 1, SharesBuffer> ranks;
    ranks.count = tile.count;
    auto& kept = ranks.sets[0];
    tile.mark(kept, loaded, selector);
    Tile::repack(loaded);
    kept.rank(shared.totals, [] {});
    const auto before = static_cast<std::int64_t>(link(kept.total));

    const unsigned rest = ranks.rest_total();
    const std::int64_t rest_before = tile.start - before;
    detail::write_pieces<typename Tile::shape, true>(
        shared.packed.bytes, ranks, [&](int row, int i) { return Part::key(loaded.at(row, i)); },
        detail::piece_of(selected, before, kept.total),
        detail::piece_of(rejected, SharesBuffer ? tile.length - rest_before - rest : rest_before,
                         rest));
  }

  WAVEPRIM_DEVICE void finish(std::uint64_t count, std::int64_t /*length*/) const {
    detail::write(count_output, 0, count);
  }
};

template <class Item, class First, class Second, class Rest, class FirstCount, class SecondCount,
          class FirstPredicate, class SecondPredicate>
struct three_way_job : double_counting_job<plus> {
  static constexpr unsigned item_bytes =
      staging<Item, iterator_t<First>, iterator_t<Second>, iterator_t<Rest>>::bytes();
  template <class Shape>
  using storage = ranking_storage<Shape, item_bytes, 3, std::uint64_t>;

  First first;
  Second second;
  Rest rest;
  FirstCount first_count;
  SecondCount second_count;
  FirstPredicate is_first;
  SecondPredicate is_second;

  template <class Tile, class Storage, class Link>
  WAVEPRIM_DEVICE void compact(const Tile& tile, Storage& shared, Link link) {
    using layout = typename Tile::layout;
    auto loaded = tile.template load<item_bytes>(shared.packed.bytes);
    partition_ranks<layout, decltype(tile.count), 2, false> ranks;
    ranks.count = tile.count;
    const auto mine = after(layout::offset(), tile.count);
    WAVEPRIM_UNROLL
    for (int place = 0; place < Tile::shape::items; ++place) {
      const int row = place / layout::length;
      const int i = place % layout::length;
      bool in_first = false;
      bool in_second = false;
      if (is_within(row * layout::stride + i, mine)) {
        const Item item = loaded.at(row, i);
        in_first = static_cast<bool>(detail::invoke(is_first, item));
        in_second = !in_first && static_cast<bool>(detail::invoke(is_second, item));
      }
      ranks.sets[0].mark(row, i, in_first);
      ranks.sets[1].mark(row, i, in_second);
    }
    Tile::repack(loaded);
    ranks.sets[0].rank_with(ranks.sets[1], shared.totals);
    const two_counts before = link(two_counts{ranks.sets[0].total, ranks.sets[1].total});

    detail::write_pieces<typename Tile::shape, true>(
        shared.packed.bytes, ranks, [&](int row, int i) { return loaded.at(row, i); },
        detail::piece_of(first, before.first, ranks.sets[0].total),
        detail::piece_of(second, before.second, ranks.sets[1].total),
        detail::piece_of(rest, tile.start - before.first - before.second, ranks.rest_total()));
  }

  WAVEPRIM_DEVICE void finish(const two_counts& counts, std::int64_t /*length*/) const {
    detail::write(first_count, 0, counts.first);
    detail::write(second_count, 0, counts.second);
  }
};

struct no_flags {};

/// The predicate is for the flags, if there are any.
template <bool SharesBuffer, class Input, class Flags, class Selected, class Rejected,
          class CountOutput, class Predicate, class... Options>
WAVEPRIM_LOCAL status partition_in_two(context& ctx, const char* name, const Input& input,
                                       [[maybe_unused]] const Flags& flags,
                                       const Selected& selected, const Rejected& rejected,
                                       CountOutput count, Predicate predicate, Options... options) {
  accepts<tuning_kind>::check(options...);
  constexpr bool has_flags = !std::is_same_v<Flags, no_flags>;
  call algorithm{ctx, name};
  algorithm.input("input", input);
  if constexpr (SharesBuffer) {
    algorithm.output("output", selected, input.size());
  } else {
    algorithm.output("selected", selected);
    algorithm.output("rejected", rejected);
  }
  algorithm.integer_result("count", count, input.size());
  require_items<range_item_t<Input>>();

  using written = std::conditional_t<has_flags, one_member<0>, whole_item>;
  using deciding = std::conditional_t<has_flags, one_member<1>, whole_item>;
  const two_way_job<SharesBuffer, range_item_t<Input>, written, Selected, Rejected, CountOutput,
                    keep_if<deciding, Predicate>>
      job{{}, selected, rejected, count, {predicate}};
  if constexpr (has_flags) {
    algorithm.input_beside("flags", flags, "input", input);
    require_items<range_item_t<Flags>>();
    return detail::launch_compaction(algorithm, waveprim::zip(input, flags), job, options...);
  } else {
    return detail::launch_compaction(algorithm, input, job, options...);
  }
}

}  // namespace detail

/// Puts the `*count` items for which `predicate(item)` holds at the front of `output`, in order,
/// and the others behind them, last to first. The output must be at least as long as the input.
template <class Input, class Output, class CountOutput, class Predicate, class... Options>
WAVEPRIM_LOCAL status partition_if(context& ctx, Input input, Output output, CountOutput count,
                                   Predicate predicate, Options... options) {
  const auto both = detail::output_range(output);
  return detail::partition_in_two<true>(ctx, "partition_if", input, detail::no_flags{}, both, both,
                                        count, predicate, options...);
}

/// The same by `predicate(flag)`. There must be one flag per item.
template <class Input, class Flags, class Output, class CountOutput, class Predicate,
          class... Options, detail::if_operand<Predicate> = 0>
WAVEPRIM_LOCAL status partition(context& ctx, Input input, Flags flags, Output output,
                                CountOutput count, Predicate predicate, Options... options) {
  const auto both = detail::output_range(output);
  return detail::partition_in_two<true>(ctx, "partition", input, flags, both, both, count,
                                        predicate, options...);
}

/// The same by flags that are not zero.
template <class Input, class Flags, class Output, class CountOutput, class... Options,
          detail::if_options<Options...> = 0>
WAVEPRIM_LOCAL status partition(context& ctx, Input input, Flags flags, Output output,
                                CountOutput count, Options... options) {
  return waveprim::partition(ctx, input, flags, output, count, detail::is_set{}, options...);
}

/// Puts the `*count` items for which `predicate(item)` holds in `selected` and the others in
/// `rejected`, both in order. Each may have any capacity: items past it are dropped.
template <class Input, class Selected, class Rejected, class CountOutput, class Predicate,
          class... Options>
WAVEPRIM_LOCAL status partition_two_way_if(context& ctx, Input input, Selected selected,
                                           Rejected rejected, CountOutput count,
                                           Predicate predicate, Options... options) {
  return detail::partition_in_two<false>(
      ctx, "partition_two_way_if", input, detail::no_flags{}, detail::output_range(selected),
      detail::output_range(rejected), count, predicate, options...);
}

/// The same by `predicate(flag)`. There must be one flag per item.
template <class Input, class Flags, class Selected, class Rejected, class CountOutput,
          class Predicate, class... Options, detail::if_operand<Predicate> = 0>
WAVEPRIM_LOCAL status partition_two_way(context& ctx, Input input, Flags flags, Selected selected,
                                        Rejected rejected, CountOutput count, Predicate predicate,
                                        Options... options) {
  return detail::partition_in_two<false>(
      ctx, "partition_two_way", input, flags, detail::output_range(selected),
      detail::output_range(rejected), count, predicate, options...);
}

/// The same by flags that are not zero.
template <class Input, class Flags, class Selected, class Rejected, class CountOutput,
          class... Options, detail::if_options<Options...> = 0>
WAVEPRIM_LOCAL status partition_two_way(context& ctx, Input input, Flags flags, Selected selected,
                                        Rejected rejected, CountOutput count, Options... options) {
  return waveprim::partition_two_way(ctx, input, flags, selected, rejected, count, detail::is_set{},
                                     options...);
}

/// Puts the items that satisfy `first_predicate` in `first`, those of the others that satisfy
/// `second_predicate` in `second`, and what is left in `rest`, all in order. Each output may have
/// any capacity: items past it are dropped, and the counts are the true totals.
template <class Input, class First, class Second, class Rest, class FirstCount, class SecondCount,
          class FirstPredicate, class SecondPredicate, class... Options>
WAVEPRIM_LOCAL status partition_three_way(context& ctx, Input input, First first, Second second,
                                          Rest rest, FirstCount first_count,
                                          SecondCount second_count, FirstPredicate first_predicate,
                                          SecondPredicate second_predicate, Options... options) {
  using namespace detail;
  accepts<tuning_kind>::check(options...);
  const three_way_job<range_item_t<Input>, output_range_t<First>, output_range_t<Second>,
                      output_range_t<Rest>, FirstCount, SecondCount, FirstPredicate,
                      SecondPredicate>
      job{{},
          detail::output_range(first),
          detail::output_range(second),
          detail::output_range(rest),
          first_count,
          second_count,
          first_predicate,
          second_predicate};
  call algorithm{ctx, "partition_three_way"};
  algorithm.input("input", input);
  algorithm.output("first", job.first);
  algorithm.output("second", job.second);
  algorithm.output("rest", job.rest);
  algorithm.integer_result("first_count", first_count, input.size());
  algorithm.integer_result("second_count", second_count, input.size());
  require_items<range_item_t<Input>>();
  return detail::launch_compaction<platform::most_three_way_bytes>(algorithm, input, job,
                                                                   options...);
}

}  // namespace waveprim
