// Plans a top-k: which method serves which segments, and how the winners reach the outputs.
//
// Short segments are ranked whole. From the others, a tournament selects few items and a digit
// search many, both in input order. Up to `most_counted` winners are ranked by the block that has
// them. More are set aside, sorted, and written by a last kernel.
#pragma once

#include "waveprim/core/selection.hpp"
#include "waveprim/engine/placing.hpp"
#include "waveprim/engine/radix_sort.hpp"
#include "waveprim/engine/segmented_sort.hpp"
#include "waveprim/engine/short_selection.hpp"
#include "waveprim/engine/sort_arguments.hpp"
#include "waveprim/engine/tournament.hpp"

namespace waveprim::detail {

struct no_limits {};

/// Winners that wait to be sorted: each segment's lie from its begin to its end.
template <class Code>
struct waiting_winners {
  coded_items<Code> items;
  std::uint64_t* begins;
  std::uint64_t* ends;
  std::uint64_t stride;  // 0 puts a segment's winners where its items are, which is less room.

  WAVEPRIM_DEVICE std::uint64_t begin_of(std::uint64_t segment, const selection& part) const {
    return stride == 0 ? part.begin : segment * stride;
  }
};

/// With `no_values`, `values_output` gets indices. Segments that `AreRows` all have the same
/// length of at least `k`, and their slots lie `pitch` apart instead of `k`.
template <class Keys, class Values, class Segments, class Limits, class KeysOutput,
          class ValuesOutput, class Order, bool Sorted, bool AreRows = false>
struct top_k_problem {
  using order_type = Order;
  using code_type = typename Order::code_type;
  static constexpr bool is_sorted = Sorted;
  static constexpr bool are_rows = AreRows;
  static constexpr bool is_segmented = !std::is_same_v<Segments, one_segment>;
  static constexpr bool has_empty_slots =
      is_segmented && !has_values<Values> && !is_discard<iterator_t<ValuesOutput>>;
  static constexpr bool places_all = false;

  Keys keys;
  Values values;
  Segments segments;
  Limits limits;
  KeysOutput keys_output;
  ValuesOutput values_output;
  Order order;
  std::uint64_t k;
  bool has_last_kernel = false;
  waiting_winners<code_type> waiting{};
  std::uint64_t pitch = 0;

  WAVEPRIM_DEVICE std::uint64_t slot_of(std::uint64_t segment, std::uint64_t place) const {
    return segment * (AreRows ? pitch : k) + place;
  }

  WAVEPRIM_DEVICE std::uint64_t segment_count() const { return segments.count(keys.size()); }

  WAVEPRIM_DEVICE selection at(std::uint64_t index) const {
    const segment items = segments.at(index, detail::common_length(keys, values));
    std::uint64_t wanted = lesser(k, items.length);
    if constexpr (!std::is_same_v<Limits, no_limits>) {
      wanted = index < limits.length()
                   ? detail::clamp_count(detail::read(limits.begin(), index), wanted)
                   : 0;
    }
    return {items.begin, items.length, wanted};
  }

  /// Writes item `index` of the segment that starts at `begin`. Its key is read unless it is given.
  template <class... Key>
  WAVEPRIM_DEVICE void write(std::uint64_t segment, std::uint64_t place,
                             [[maybe_unused]] std::uint64_t begin, std::uint64_t index,
                             const Key&... key) const {
    const std::uint64_t slot = slot_of(segment, place);
    if constexpr (sizeof...(Key) > 0) {
      detail::write(keys_output.begin(), slot, key...);
    } else if constexpr (!is_discard<iterator_t<KeysOutput>>) {
      detail::write(keys_output.begin(), slot, detail::read(keys.begin(), begin + index));
    }
    if constexpr (has_values<Values>) {
      detail::write(values_output.begin(), slot, detail::read(values.begin(), begin + index));
    } else {
      detail::write(values_output.begin(), slot, std::size_t{index});
    }
  }

  WAVEPRIM_DEVICE void write_no_item([[maybe_unused]] std::uint64_t segment,
                                     [[maybe_unused]] std::uint64_t place) const {
    if constexpr (has_empty_slots) {
      detail::write(values_output.begin(), slot_of(segment, place), index_or_none(false, 0));
    }
  }

  /// Either of those two, with one store for the index.
  template <class Key>
  WAVEPRIM_DEVICE void write_slot(bool is_used, std::uint64_t segment, std::uint64_t place,
                                  [[maybe_unused]] std::uint64_t begin, std::uint64_t index,
                                  const Key& key) const {
    if constexpr (has_empty_slots) {
      if (is_used) {
        detail::write(keys_output.begin(), slot_of(segment, place), key);
      }
      detail::write(values_output.begin(), slot_of(segment, place), index_or_none(is_used, index));
    } else if (is_used) {
      write(segment, place, begin, index, key);
    }
  }

  /// Signed for an integer output, so that a wider one gets all its bits set too.
  WAVEPRIM_DEVICE static auto index_or_none(bool exists, std::uint64_t index) {
    using type = std::conditional_t<is_integer<stored_t<iterator_t<ValuesOutput>>>, std::int64_t,
                                    std::size_t>;
    return exists ? static_cast<type>(index) : ~type{0};
  }

  /// Whether winners are to be ranked and written, and not delivered in input order.
  WAVEPRIM_DEVICE bool needs_ranks() const { return Sorted && !has_last_kernel; }

  WAVEPRIM_DEVICE void deliver(std::uint64_t segment, const selection& part, std::uint64_t place,
                               const code_type& code, std::uint64_t index) const {
    if (Sorted && has_last_kernel) {
      waiting.items.set(waiting.begin_of(segment, part) + place, code, index);
    } else {
      write(segment, place, part.begin, index);
    }
  }

  /// One block calls for each segment whose winners are delivered.
  template <int Threads>
  WAVEPRIM_DEVICE void close(std::uint64_t segment, const selection& part) const {
    const unsigned rank = platform::thread_rank();
    if (has_empty_slots && !has_last_kernel) {
      WAVEPRIM_NO_UNROLL
      for (auto place = static_cast<unsigned>(part.wanted) + rank; place < k; place += Threads) {
        write_no_item(segment, place);
      }
    } else if (Sorted && has_last_kernel && rank == 0) {
      waiting.begins[segment] = waiting.begin_of(segment, part);
      waiting.ends[segment] = waiting.begin_of(segment, part) + part.wanted;
    }
  }
};

/// Writes the winners that were sorted, and marks the slots that have none.
template <class Problem>
struct last_top_k_kernel {
  using shape = tile_shape<256, 4>;
  struct storage {};

  Problem problem;
  unsigned tiles_each;
  unsigned longest_done;  // Segments up to this length have their winners already.

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& /*shared*/) const {
    const unsigned segment = platform::block_rank() / tiles_each;
    if (segment >= problem.segment_count()) {
      return;
    }
    const selection part = detail::uniform(problem.at(segment));
    const std::uint64_t first =
        std::uint64_t{platform::block_rank() % tiles_each} * shape::size + platform::thread_rank();
    const std::uint64_t* sorted =
        problem.waiting.items.indices + problem.waiting.begin_of(segment, part);
    WAVEPRIM_UNROLL
    for (int i = 0; i < shape::items; ++i) {
      const std::uint64_t place = first + i * shape::threads;
      if (place >= part.wanted && place < problem.k) {
        problem.write_no_item(segment, place);
      } else if (Problem::is_sorted && place < part.wanted && part.length > longest_done) {
        // Offsets that decrease could have put another segment's winner here.
        problem.write(segment, place, part.begin, lesser(sorted[place], part.length - 1));
      }
    }
  }
};

template <class Code>
struct code_as_key {
  using code_type = Code;
  static constexpr int key_bits = 8 * sizeof(Code);

  WAVEPRIM_DEVICE Code operator()(const Code& code) const { return code; }
};

/// Depends on nothing but the width of the codes, so that calls share its kernels.
template <bool Segmented, class Code>
WAVEPRIM_LOCAL void sort_winners(workspace& work, const waiting_winners<Code>& waiting,
                                 std::size_t room, [[maybe_unused]] std::size_t segment_count,
                                 [[maybe_unused]] bit_span range) {
  using encoder = code_as_key<Code>;
  const span codes{waiting.items.codes, room};
  const span indices{waiting.items.indices, room};
  if constexpr (!Segmented && encoder::key_bits <= most_radix_passes * radix_bits) {
    const radix_order<Code, encoder, false, true> order{
        {}, static_cast<std::int16_t>(range.begin), static_cast<std::int16_t>(range.end)};
    detail::run_radix_sort(work, waveprim::first(codes, waiting.ends), indices, codes, indices,
                           order);
  } else {
    const auto runs =
        waveprim::segments(span{waiting.begins, segment_count}, span{waiting.ends, segment_count});
    detail::run_segmented_sort(work, codes, indices, runs, codes, indices,
                               radix_order<Code, encoder, false, false>{});
  }
}

/// The same for `k` winners each. Knowing that spares the launches and room for longer runs.
template <class Code>
WAVEPRIM_LOCAL void sort_rows_of_winners(workspace& work, const waiting_winners<Code>& waiting,
                                         std::size_t room, std::size_t k) {
  const span codes{waiting.items.codes, room};
  const span indices{waiting.items.indices, room};
  detail::run_segmented_sort(work, codes, indices, waveprim::fixed_segments(k), codes, indices,
                             radix_order<Code, code_as_key<Code>, false, false>{});
}

/// Selects from the plan's segments, of which none has more than `longest` items.
template <class Shape, class Problem>
WAVEPRIM_LOCAL void select_by_blocks(workspace& work, Problem& problem, const piece_plan& plan,
                                     std::size_t longest) {
  using code = typename Problem::code_type;
  constexpr bool may_overlap = is_instance<listed_segments, decltype(problem.segments)>;
  constexpr unsigned few = best_list<Shape, code>::most_wanted;
  const std::size_t capacity = problem.keys.size();
  const std::size_t count = problem.segments.size(capacity);
  const std::size_t most = lesser<std::size_t>(problem.k, longest);
  // Only overlapping segments could make a piece too long for a tournament.
  const bool is_few =
      most <= few && !(may_overlap && capacity > narrow_limit(std::uint64_t{1} << 31));
  problem.has_last_kernel = problem.has_last_kernel || !is_few;

  const bool sorts = Problem::is_sorted && problem.has_last_kernel;
  const std::size_t room = may_overlap ? count * most : lesser(count * most, capacity);
  if (sorts) {
    problem.waiting = {coded_items<code>::take(work, room), work.take<std::uint64_t>(count),
                       work.take<std::uint64_t>(count), room < count * most ? 0 : most};
    if (!plan.is_even) {
      work.clear(problem.waiting.begins, count);
      work.clear(problem.waiting.ends, count);
    }
  }
  work.borrowing([&] {
    // Taken either way, so that the scratch never shrinks as k grows.
    const auto survivors = survivor_lists<code>::take(work, plan, lesser<std::size_t>(most, few));
    if (is_few) {
      detail::run_tournament<Shape>(work, problem, plan, survivors);
    }
  });
  if (!is_few) {
    work.borrowing(
        [&] { detail::place_items(work, detail::search_digits<Shape>(work, problem, plan)); });
  }
  if constexpr (Problem::is_sorted && Problem::are_rows) {
    if (sorts) {
      detail::sort_rows_of_winners(work, problem.waiting, room, most);
    }
  } else if constexpr (Problem::is_sorted) {
    if (sorts) {
      detail::sort_winners<Problem::is_segmented>(work, problem.waiting, room, count,
                                                  {problem.order.begin(), problem.order.end()});
    }
  }
}

template <class Shape, class Problem>
WAVEPRIM_LOCAL void run_top_k(workspace& work, Problem problem) {
  using segments = decltype(problem.segments);
  const std::size_t capacity = problem.keys.size();
  const std::size_t count = problem.segments.size(capacity);
  const std::size_t longest = detail::longest_segment(problem.segments, capacity);
  if (count == 0 || problem.k == 0) {
    return;
  }
  problem.has_last_kernel = problem.k > most_counted;
  piece_plan plan =
      even_pieces(capacity, sizeof(range_item_t<decltype(problem.keys)>), count, longest);
  bool has_long = true;
  unsigned longest_done = 0;

  if constexpr (Problem::is_segmented) {
    using kernel = short_selection_kernel<Problem>;
    constexpr bool is_even = std::is_same_v<segments, equal_segments>;
    has_long = longest > kernel::longest(problem.k);
    if (!is_even && has_long) {
      prepare_list(work, plan,
                   is_instance<listed_segments, segments>
                       ? count
                       : lesser(count, capacity / kernel::longest(problem.k)));
    }
    if (!is_even || !has_long) {
      const unsigned batch = kernel::batch_for(capacity / count);
      detail::launch(work, kernel{problem, plan, batch}, divide_up<std::size_t>(count, batch));
      longest_done = kernel::longest(problem.k);
    }
    if constexpr (!is_even) {
      if (has_long && plan.may_split()) {
        using splitter = split_kernel<Problem>;
        detail::launch(work, splitter{problem, plan},
                       divide_up<std::size_t>(plan.segments, splitter::shape::threads));
      }
    }
  }
  if (has_long) {
    detail::select_by_blocks<Shape>(work, problem, plan, longest);
  }
  if constexpr (Problem::is_sorted || Problem::has_empty_slots) {
    if (problem.has_last_kernel) {
      using kernel = last_top_k_kernel<Problem>;
      const auto tiles = divide_up<std::size_t>(problem.k, kernel::shape::size);
      detail::launch(work, kernel{problem, static_cast<unsigned>(tiles), longest_done},
                     count * tiles);
    }
  }
}

}  // namespace waveprim::detail
