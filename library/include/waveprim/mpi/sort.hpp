// A stable sort across ranks, which leaves each with as many items as it gave.
//
//   1. Each rank sorts its part.
//   2. The ranks find where to cut the sorted parts (detail/splitters.hpp).
//   3. Each piece goes straight to its rank, so no item travels twice.
//   4. Each rank merges the pieces that it got, of which the lower rank's wins a tie.
//
// The order and options are those of the local sort, and an output may be exactly its input.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <algorithm>
#include <numeric>

#include "waveprim/platform/restore_macros.hpp"

#include "waveprim/device/merge.hpp"
#include "waveprim/device/sort.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/mpi/detail/rank_call.hpp"
#include "waveprim/mpi/detail/splitters.hpp"

namespace waveprim {
namespace detail {

/// Calls `function` with the arguments other than `tuning`.
template <class Function>
WAVEPRIM_LOCAL void without_tuning(Function function) {
  function();
}
template <class Function, class First, class... Rest>
WAVEPRIM_LOCAL void without_tuning(Function function, [[maybe_unused]] First first, Rest... rest) {
  if constexpr (has_option<tuning_kind, First>) {
    function(rest...);
  } else {
    detail::without_tuning([&](auto... kept) { function(first, kept...); }, rest...);
  }
}

/// An array of keys, and unless `Value` is `no_values` one of values.
template <class Key, class Value>
struct sort_columns {
  static constexpr bool by_key = has_values<Value>;
  span<Key> keys;
  span<Value> values;

  sort_columns part(std::size_t begin, std::size_t end) const {
    return {{keys.data() + begin, end - begin},
            {values.data() + (by_key ? begin : 0), by_key ? end - begin : 0}};
  }

  /// Calls `visit(mine, theirs)` for each array.
  template <class Visit>
  void beside(const sort_columns& other, Visit visit) const {
    visit(keys, other.keys);
    if constexpr (by_key) {
      visit(values, other.values);
    }
  }

  void copy_to(rank_work& work, const sort_columns& target) const {
    beside(target, [&](auto from, auto to) {
      work.copy(to.data(), from.data(), from.size() * sizeof(*from.data()));
    });
  }

  template <class Keys, class Values, class... Arguments>
  WAVEPRIM_LOCAL void sort_from(rank_work& work, const Keys& given_keys,
                                [[maybe_unused]] const Values& given_values,
                                Arguments... arguments) const {
    work.run([&](context& local) {
      if constexpr (by_key) {
        return waveprim::sort_by_key(local, given_keys, given_values, keys, values, arguments...);
      } else {
        return waveprim::sort(local, given_keys, keys, arguments...);
      }
    });
  }

  template <class... Arguments>
  WAVEPRIM_LOCAL void merge_from(rank_work& work, const sort_columns& left,
                                 const sort_columns& right, Arguments... arguments) const {
    work.run([&](context& local) {
      if constexpr (by_key) {
        return waveprim::merge_by_key(local, left.keys, left.values, right.keys, right.values, keys,
                                      values, arguments...);
      } else {
        return waveprim::merge(local, left.keys, right.keys, keys, arguments...);
      }
    });
  }
};

/// Sends each piece of `sorted` to its rank. Returns the bounds of the pieces that came, without
/// the empty ones.
template <class Columns>
std::vector<std::uint64_t> exchange_pieces(rank_work& work, const Columns& sorted,
                                           const std::vector<std::uint64_t>& cuts,
                                           const Columns& received) {
  const int ranks = work.parts.ranks();
  const int rank = work.parts.rank;
  if (work.is_measuring()) {
    sorted.beside(received, [&](auto items, auto) {
      work.expect_message(items.size() * sizeof(*items.data()));
    });
    return {0, sorted.keys.size() / 2, sorted.keys.size()};
  }
  std::vector<std::uint64_t> sizes(ranks);
  std::adjacent_difference(cuts.begin() + 1, cuts.end(), sizes.begin());
  std::vector<std::uint64_t> bounds(ranks + 1);
  work.note_mpi(
      MPI_Alltoall(sizes.data(), 1, MPI_UINT64_T, &bounds[1], 1, MPI_UINT64_T, work.comm()));
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());

  sorted.part(cuts[rank], cuts[rank + 1])
      .copy_to(work, received.part(bounds[rank], bounds[rank + 1]));
  // At each turn every rank sends equally far ahead, so none gets two pieces at once.
  std::vector<message> messages;
  for (int distance = 1; distance < ranks; ++distance) {
    const int to = (rank + distance) % ranks;
    const int from = (rank + ranks - distance) % ranks;
    sorted.part(cuts[to], cuts[to + 1])
        .beside(received.part(bounds[from], bounds[from + 1]), [&](auto out, auto in) {
          constexpr std::size_t item_bytes = sizeof(*out.data());
          messages.push_back(
              {out.data(), out.size() * item_bytes, to, in.data(), in.size() * item_bytes, from});
        });
  }
  work.exchange(messages);
  work.stop_if_any_failed();
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
  return bounds;
}

/// Merges neighbouring pieces of `pieces` until one is left, which ends up in `result`.
template <class Columns, class... Arguments>
WAVEPRIM_LOCAL void merge_pieces(rank_work& work, Columns pieces, std::vector<std::uint64_t> bounds,
                                 const Columns& result, Arguments... arguments) {
  Columns spare = result;
  for (; bounds.size() > 2; std::swap(pieces, spare)) {
    std::vector<std::uint64_t> merged{0};
    for (std::size_t i = 0; i + 1 < bounds.size(); i += 2) {
      const std::uint64_t end = bounds[min_of(i + 2, bounds.size() - 1)];
      spare.part(bounds[i], end)
          .merge_from(work, pieces.part(bounds[i], bounds[i + 1]), pieces.part(bounds[i + 1], end),
                      arguments...);
      merged.push_back(end);
    }
    bounds = std::move(merged);
  }
  if (pieces.keys.data() != result.keys.data()) {
    pieces.copy_to(work, result);
  }
}

/// Whether a sort may work in an output itself, which saves scratch for a copy of the items.
template <class Item, class Output>
inline constexpr bool is_plain_array =
    std::is_same_v<Output, span<Item>> || std::is_same_v<Output, range<Item*>>;

template <class Item, class Output>
span<Item> working_array(rank_work& work, [[maybe_unused]] const Output& output,
                         std::size_t capacity) {
  if constexpr (is_plain_array<Item, Output>) {
    return {output.begin(), capacity};
  } else {
    return work.take<Item>(has_values<Output> ? capacity : 0);
  }
}

template <class Item, class Output>
WAVEPRIM_LOCAL void deliver([[maybe_unused]] rank_work& work, [[maybe_unused]] span<Item> items,
                            [[maybe_unused]] const Output& output) {
  if constexpr (has_values<Output> && !is_plain_array<Item, Output>) {
    work.write(items, output);
  }
}

template <class Value, class Keys, class Values, class KeysOutput, class ValuesOutput,
          class... Arguments>
WAVEPRIM_LOCAL status sort_across(rank_call& algorithm, const Keys& keys, const Values& values,
                                  const KeysOutput& keys_output, const ValuesOutput& values_output,
                                  Arguments... arguments) {
  using key = range_item_t<Keys>;
  using columns = sort_columns<key, Value>;
  using ordered_key = sort_key_t<span<key>>;
  detail::declare_sort(algorithm, keys, values, keys_output, values_output);
  auto order = detail::checked_order<span<key>>(algorithm, arguments...);
  bool descends = has_option<descending_option, Arguments...>;
  waveprim::bits counted{0, 0};
  if constexpr (is_radix_order<decltype(order)>) {
    descends = order.is_descending;
    counted = {order.begin(), order.end()};
  }
  const std::initializer_list<shared_term> terms{
      {"the key size", sizeof(key)},
      {"the value size", columns::by_key ? sizeof(Value) : 0},
      {"whether the order descends", static_cast<double>(descends)},
      {"the first bit", static_cast<double>(counted.begin)},
      {"the end bit", static_cast<double>(counted.end)}};
  if constexpr (has_device_length<Values>) {
    algorithm.meet(waveprim::zip(keys, values), terms);
  } else {
    algorithm.meet(keys, terms);
  }

  return algorithm.run([&](rank_work& work) {
    const columns room{detail::working_array<key>(work, keys_output, keys.size()),
                       detail::working_array<Value>(work, values_output, keys.size())};
    room.sort_from(work, keys, values, arguments...);
    const std::size_t length = work.parts.length();
    const columns mine = room.part(0, length);

    // Past this many pieces a sort moves the items less often than merges do, in fewer launches.
    const std::size_t most_merged = current_limits.only_general_methods ? 1 : 32;
    bool sorts_again = static_cast<std::size_t>(work.parts.holders()) > most_merged;
    if (work.parts.holders() > 1) {
      work.borrowing([&] {
        const auto* sorted = reinterpret_cast<const ordered_key*>(mine.keys.data());
        const auto cuts =
            splitter_search<ordered_key, decltype(order)>{work, sorted, order}.find_cuts();
        const columns received{work.take<key>(length),
                               work.take<Value>(columns::by_key ? length : 0)};
        const auto bounds = detail::exchange_pieces(work, mine, cuts, received);
        if (!work.is_measuring() && bounds.size() > most_merged + 1) {
          received.copy_to(work, mine);
        } else {
          sorts_again = sorts_again && work.is_measuring();
          // The sort's tile may not fit a merge, which holds keys and values at once.
          detail::without_tuning(
              [&](auto... kept) { detail::merge_pieces(work, received, bounds, mine, kept...); },
              arguments...);
        }
      });
    }
    if (sorts_again) {
      mine.sort_from(work, mine.keys, mine.values, arguments...);
    }
    detail::deliver(work, mine.keys, keys_output);
    detail::deliver(work, mine.values, values_output);
  });
}

}  // namespace detail

namespace mpi {

/// Writes this rank's part of the stable sort of all ranks' items: as many as it gave.
template <class Input, class Output, class... Arguments>
WAVEPRIM_LOCAL status sort(context& ctx, MPI_Comm comm, Input input, Output output,
                           Arguments... arguments) {
  const detail::no_values none;
  detail::rank_call algorithm{ctx, comm, "mpi::sort"};
  return detail::sort_across<detail::no_values>(algorithm, input, none,
                                                detail::output_range(output), none, arguments...);
}

/// Each value goes with its key. There must be one value per key.
template <class Keys, class Values, class KeysOutput, class ValuesOutput, class... Arguments>
WAVEPRIM_LOCAL status sort_by_key(context& ctx, MPI_Comm comm, Keys keys, Values values,
                                  KeysOutput keys_output, ValuesOutput values_output,
                                  Arguments... arguments) {
  detail::rank_call algorithm{ctx, comm, "mpi::sort_by_key"};
  return detail::sort_across<detail::range_item_t<Values>>(
      algorithm, keys, values, detail::output_range(keys_output),
      detail::output_range(values_output), arguments...);
}

}  // namespace mpi
}  // namespace waveprim
