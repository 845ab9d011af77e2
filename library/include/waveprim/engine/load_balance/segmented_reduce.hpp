// Segmented reduction, with the same work for every block.
//
// A block finishes each segment that ends in it. Of the one that goes on, it publishes its partial.
// If its first segment began in earlier blocks, it finishes that one last, from their partials. No
// block waits before it has published, and no tree depends on timing. whole_segments.hpp may make
// all of that needless.
//
//   struct Finish {
//     using total_type = ...;  // What partials that leave a tile are combined in.
//     static constexpr bool may_repeat;  // Finishing a segment twice does no harm.
//     // `near` is an index just before the items that `partial` has.
//     static total_type widen(const T& partial, std::uint64_t near);
//     // One thread calls for each segment. `total` is absent if that is empty.
//     void operator()(std::int64_t segment, optional_total<total_type> total, const Input& input,
//                     std::uint64_t first_index);
//   };
#pragma once

#include "waveprim/engine/grid/partials.hpp"
#include "waveprim/engine/load_balance/segment_tile.hpp"
#include "waveprim/engine/load_balance/whole_segments.hpp"

namespace waveprim::detail {

template <class Shape, class T, tree Tree, class Input, class Segments, class Offsets,
          class Operator, class Finish>
struct segmented_reduction_kernel {
  using shape = Shape;
  static constexpr int threads = Shape::threads;
  static constexpr bool gathers = !Offsets::is_indexed;
  // A reproducible tree depends on the accumulator alone.
  static constexpr unsigned alignment =
      gathers
          ? 1
          : window_alignment<Shape>(
                Tree == tree::fixed ? sizeof(T) : array_traits<iterator_t<Input>>::loaded_bytes());
  static constexpr bool streams = Tree != tree::fixed;
  using balancer = load_balancer<Shape, Offsets, alignment, end_steps<T>(int{gathers}),
                                 streams ? block_takes::long_tiles : block_takes::many_tiles>;
  using total_type = typename Finish::total_type;
  using states = tile_states<total_type>;

  struct storage {
    lds_tile_storage<T, threads, Shape::items> lds;
    typename balancer::storage subsegments;
    subsegment_shifts<balancer, gathers> shifts;
    shared_heads<Shape> heads;
    flagged_storage<T, threads> totals;
    warp_totals<total_type, threads> published;
    // `open` is the block's total of the segment that is still unfinished, before and after a tile.
    // `inherited` is its total of the segment that began in an earlier block.
    shared_prefix<total_type> open[2];
    shared_prefix<total_type> inherited;
    ticket drawn;
  };

  balancer tiles;
  Input input;
  Segments segments;
  Operator op;
  Finish finish;
  works when;

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const bool leads = platform::thread_rank() == 0;
    shared.heads.clear_mine();
    if (leads) {
      const next_launch_request request{grid};
      shared.drawn = when == works::always
                         ? draw_ticket(grid)
                         : (request.is_made() ? request.answer(grid) : ticket{idle, 0});
      shared.open[0].present = false;
    }
    platform::block_barrier();
    const ticket drawn = detail::uniform(shared.drawn);
    if (drawn.number == idle) {
      return;
    }
    const states partials{grid, grid.blocks, drawn.epoch};
    if (drawn.number == grid.blocks - 1) {
      partials.template clear_stale<threads>(grid);
    }

    unsigned done = 0;
    bool has_ended = false;
    bool inherits = false;
    tiles.for_each_tile(shared.subsegments, drawn.number, [&](const balanced_tile& tile) {
      inherits = done == 0 ? !tile.starts_segment() && drawn.number > 0 : inherits;
      if (!is_long(tile)) {
        reduce_by_threads(shared, tile);
      } else if constexpr (streams) {
        reduce_long_subsegments(shared, tile);
      }
      platform::block_barrier();
      finish_subsegments(shared, tile, done % 2, inherits && !has_ended);
      has_ended |= tile.ends > 0;
      ++done;
    });
    if (grid.blocks == 1) {
      return;
    }

    // Blocks without a tile publish too, so that every state carries this launch's epoch.
    platform::block_barrier();
    if (leads) {
      partials.publish(drawn.number, tile_status::inclusive, shared.open[done % 2].value.get(0));
    }
    if (inherits && has_ended) {
      finish_inherited(shared, partials, drawn.number);
    }
  }

 private:
  static constexpr unsigned idle = ~0U;
  using lds_type = lds_tile<T, Shape::items>;
  using warps = typename Shape::warps;

  /// A segmented scan that leaves its results in LDS. Each position gets the total of its thread's
  /// items from the last head up to it. A thread with a head also overwrites the position before
  /// its first with the prefix that earlier threads carry in.
  WAVEPRIM_DEVICE void reduce_by_threads(storage& shared, const balanced_tile& tile) {
    const lds_type lds{shared.lds.bytes};
    const unsigned first = platform::opaque(platform::thread_rank()) * Shape::items;
    dense_tile<T, Shape::items> items;
    if (platform::thread_rank() == threads - 1) {
      shared.heads.set_head(tile.count);
    }
    detail::load_subsegments<Shape, T>(
        tiles, shared, tile, input, segments, items,
        [&](unsigned, std::int64_t, unsigned position, std::int64_t) {
          if (position > 0) {
            shared.heads.set_head(position);
          }
        });
    auto heads = shared.heads.mine();
    shared.heads.clear_mine();
    const bool has_bound = heads.any();

    // The library's operators may combine the padding around the items, since heads cut it off. A
    // user's operator must not see it, so all of it becomes heads.
    if constexpr (!has_identity<Operator, T>) {
      heads.set_before(remaining(first, static_cast<int>(tile.skipped)));
      heads.set_from(remaining(first, static_cast<int>(tile.count)));
    }
    auto&& cheaper = detail::in_order(op);
    T total = detail::item_at(items, 0);
    if (has_identity<Operator, T> &&
        platform::ballot(has_bound, low_bits(platform::wave_lanes)) == 0) {
      WAVEPRIM_UNROLL
      for (int i = 1; i < Shape::items; ++i) {
        total = detail::combine<T>(cheaper, total, detail::item_at(items, i));
      }
    } else {
      WAVEPRIM_UNROLL
      for (int i = 1; i < Shape::items; ++i) {
        T item = detail::item_at(items, i);
        if (!heads.at(i)) {
          item = detail::combine(cheaper, total, item);
        }
        total = item;
        items[i] = total;
      }
      lds.set_blocked(platform::opaque(platform::thread_rank()), items);
    }

    using scan = flagged_threads<T, threads, Tree>;
    const scan scanned{shared.totals, total, heads.any(), full_tile{}, op};
    platform::block_barrier();
    if (has_bound && first > 0) {
      join_flagged<Operator> join{op};
      const auto prefixes =
          detail::reduce_warp_totals<typename scan::warps>(shared.totals.totals, full_tile{}, join);
      lds.set(first - 1, scanned.before_mine(prefixes.before_mine, op).value);
    }
  }

  WAVEPRIM_DEVICE static bool is_long(const balanced_tile& tile) {
    return streams && (tile.flags & balanced_tile::is_long) != 0;
  }

  WAVEPRIM_DEVICE static std::int64_t shift(const storage& shared, const balanced_tile& tile,
                                            unsigned subsegment) {
    return gathers ? shared.shifts.of[subsegment] : static_cast<std::int64_t>(tile.window);
  }

  /// The positions that each warp takes of a long tile.
  WAVEPRIM_DEVICE static unsigned warp_share(const balanced_tile& tile) {
    return round_up<unsigned>(divide_up<unsigned>(tile.count, warps::count), 64);
  }

  /// Each warp reduces its share of a long tile straight from memory. It leaves its total of
  /// subsegment s at position s + warp of the LDS tile, which is unique to each s and warp.
  WAVEPRIM_DEVICE void reduce_long_subsegments(storage& shared, const balanced_tile& tile) {
    using warp = typename warps::warp;
    detail::find_sources(tiles, shared, tile, input, segments,
                         [](unsigned, std::int64_t, unsigned, std::int64_t) {});
    const auto in_warp = [](auto value) { return warp::is_wave ? detail::uniform(value) : value; };
    const unsigned index = warps::index();
    const unsigned end = min_of((index + 1) * warp_share(tile), tile.count);
    unsigned position = max_of(index * warp_share(tile), tile.skipped);
    for (unsigned subsegment = 0; position < end; ++subsegment) {
      const unsigned subsegment_end =
          min_of<unsigned>(shared.subsegments.bounds[subsegment + 1], end);
      const unsigned count = in_warp(subsegment_end) - position;
      if (static_cast<int>(count) > 0) {
        const T total = detail::reduce_range_by_warp<T, warp>(
            input.begin(), in_warp(shift(shared, tile, subsegment)) + position, count, op);
        if (warp::lane() == 0) {
          lds_type{shared.lds.bytes}.set(subsegment + index, total);
        }
        position += count;
      }
    }
  }

  /// The total of the subsegment from `begin` to before `end`, from what either function above left
  /// in LDS.
  WAVEPRIM_DEVICE optional_total<T> subsegment_total(storage& shared, const balanced_tile& tile,
                                                     unsigned subsegment, unsigned begin,
                                                     unsigned end) {
    const lds_type lds{shared.lds.bytes};
    optional_total<T> total{zeroed<T>(), false};
    if (begin < end && is_long(tile)) {
      WAVEPRIM_NO_UNROLL
      for (unsigned index = 0; index * warp_share(tile) < end; ++index) {
        if ((index + 1) * warp_share(tile) > begin) {
          total.append(lds.get(subsegment + index), op);
        }
      }
    } else if (begin < end) {
      const unsigned thread_begin = end / Shape::items * Shape::items;
      total = {lds.get(end - 1), true};
      if (begin < thread_begin && thread_begin < end) {
        total.value = detail::combine(op, lds.get(thread_begin - 1), total.value);
      }
    }
    return total;
  }

  WAVEPRIM_DEVICE void finish_subsegments(storage& shared, const balanced_tile& tile,
                                          unsigned parity, bool defers_first) {
    balancer::for_each_subsegment(tile, [&](unsigned subsegment, std::int64_t segment) {
      const unsigned begin = shared.subsegments.bounds[subsegment];
      const optional_total<T> partial = subsegment_total(shared, tile, subsegment, begin,
                                                         shared.subsegments.bounds[subsegment + 1]);
      optional_total<total_type> total{
          Finish::widen(partial.value, shift(shared, tile, subsegment) + begin), partial.present};
      if (subsegment == 0 && shared.open[parity].present) {
        optional_total<total_type> earlier{shared.open[parity].value.get(0), true};
        earlier.append(total, op);
        total = earlier;
      }
      if (subsegment == tile.ends || (subsegment == 0 && defers_first)) {
        auto& kept = subsegment == tile.ends ? shared.open[parity ^ 1] : shared.inherited;
        kept.value.set(0, total.value);
        kept.present = total.present;
      } else {
        finish(segment, total, input,
               first_index(segment, subsegment == 0 ? tile.begin : tile.window + begin));
      }
    });
  }

  WAVEPRIM_DEVICE void finish_inherited(storage& shared, const states& partials, unsigned block) {
    const bool leads = platform::thread_rank() == 0;
    const unsigned count = balancer::blocks_since_begin(shared.subsegments, block);
    optional_total<total_type> total{zeroed<total_type>(), true};
    if (count > 1) {
      total = detail::reduce_partials<threads, Tree>(shared.published, partials, block - count,
                                                     block, op);
    } else if (leads) {
      total.value = partials.wait_for(block - 1);
    }
    if (leads) {
      total.append(
          optional_total<total_type>{shared.inherited.value.get(0), shared.inherited.present}, op);
      const auto segment = static_cast<std::int64_t>(shared.subsegments.first.segment);
      finish(segment, total, input, first_index(segment, shared.subsegments.first.begin));
    }
  }

  WAVEPRIM_DEVICE std::uint64_t first_index([[maybe_unused]] std::int64_t segment,
                                            [[maybe_unused]] std::uint64_t boundary) const {
    if constexpr (gathers) {
      return segments.at(segment, input.length()).begin;
    } else {
      return boundary;
    }
  }
};

/// Reduces the segments of `input`, whose items convert to `T`. They have been `laid_out`.
template <class T, class Input, class Segments, class Operator, class Finish, class... Options>
WAVEPRIM_LOCAL void run_segmented_reduction(workspace& work, const Input& input,
                                            const Segments& segments, Operator op, Finish finish,
                                            Options... /*options*/) {
  constexpr tree grouping = tree_for<T, Operator, Options...>();
  works when = works::always;
  bool is_done = false;
  bool has_planner = false;
  work.borrowing([&] {
    const auto offsets =
        detail::unfilled_offsets_of(work, segments, input, segment_overlap::allowed);
    // A caller's `tuning` is for the balanced kernel.
    if constexpr (Finish::may_repeat && grouping != tree::fixed &&
                  !has_option<tuning_kind, Options...>) {
      const std::size_t count = segments.size(input.size());
      constexpr unsigned item_bytes = max_of(array_traits<iterator_t<Input>>::loaded_bytes(), 4U);
      const auto plan = is_open_ended<Input>
                            ? whole_segments_plan::guessed(item_bytes, count)
                            : whole_segments_plan::of(input.size(), item_bytes, count);
      if (plan.is_tried && !current_limits.only_general_methods) {
        using kernel = whole_segments_kernel<T, Input, Segments, Operator, Finish>;
        when = works::on_request;
        is_done = detail::promised_longest(segments, input.size()) <= plan.longest;
        planner_task planner{};
        if constexpr (kernel::is_listed) {
          has_planner = !is_done && count <= whole_segments_plan::planned_segments;
          if (has_planner) {
            planner = {offsets.sums, work.offer_to_clear_words()};
          }
        }
        detail::launch(work, kernel{input, segments, op, finish, plan, planner},
                       plan.blocks(count) + (has_planner ? 1 : 0));
      }
    }
    work.borrowing_if(!is_done && !has_planner, [&] { detail::fill_offsets(work, offsets); });
    work.borrowing_if(!is_done, [&] {
      using kernel =
          segmented_reduction_kernel<segment_shape<T, Options...>, T, grouping, Input, Segments,
                                     plain_t<decltype(offsets)>, Operator, Finish>;
      detail::launch_balanced_if<kernel>(work, when, offsets, input, segments, op, finish, when);
    });
  });
}

/// The same for a call that has declared its arguments, with segments of any form.
template <class T, class Input, class Segments, class Operator, class Finish, class... Options>
WAVEPRIM_LOCAL status launch_segmented_reduction(call& algorithm, const Input& input,
                                                 const Segments& segments, Operator op,
                                                 Finish finish, Options... options) {
  return algorithm.run([&](workspace& work) {
    detail::run_segmented_reduction<T>(work, input, detail::laid_out(work, segments), op, finish,
                                       options...);
  });
}

}  // namespace waveprim::detail
