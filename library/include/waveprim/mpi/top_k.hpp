// The k best items across ranks. Each rank picks its own, a binary tree of ranks picks again from
// pairs of such lists, and rank 0 sends the last to all. No rank holds more than three lists.
#pragma once

#include "waveprim/device/top_k.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/mpi/detail/rank_call.hpp"

namespace waveprim {
namespace detail {

/// Keys, each with its index in the whole sequence.
template <class Key>
struct contenders {
  span<Key> keys;
  span<std::uint64_t> indices;

  static contenders take(rank_work& work, std::size_t count) {
    return {work.take<Key>(count), work.take<std::uint64_t>(count)};
  }

  contenders first(std::size_t count) const {
    return {{keys.data(), count}, {indices.data(), count}};
  }
};

/// Leaves the best `k` of all ranks at the front of rank 0's `list`, where each rank has its own.
/// A higher rank's list follows a lower one's, so of equal keys the lowest index still wins.
template <class Key, class... Options>
WAVEPRIM_LOCAL void pick_along_tree(rank_work& work, const contenders<Key>& list, std::size_t k,
                                    Options... options) {
  const rank_parts& parts = work.parts;
  const auto best_of = [&](std::int64_t first_rank, std::int64_t ranks) -> std::size_t {
    const std::int64_t end = min_of<std::int64_t>(first_rank + ranks, parts.ranks());
    return min_of<std::uint64_t>(k, parts.starts[end] - parts.starts[first_rank]);
  };
  const auto picked = contenders<Key>::take(work, k);
  for (std::int64_t width = 1; width < parts.ranks(); width *= 2) {
    const bool sends = parts.rank % (2 * width) == width;
    const bool receives = parts.rank % (2 * width) == 0 && parts.rank + width < parts.ranks();
    const std::size_t held = best_of(parts.rank, width);
    const std::size_t coming = receives ? best_of(parts.rank + width, width) : 0;
    if (sends) {
      const auto lower = static_cast<int>(parts.rank - width);
      work.exchange({{list.keys.data(), held * sizeof(Key), lower},
                     {list.indices.data(), held * sizeof(std::uint64_t), lower}});
    } else if (receives) {
      const auto higher = static_cast<int>(parts.rank + width);
      work.exchange(
          {{nullptr, 0, MPI_PROC_NULL, list.keys.data() + held, coming * sizeof(Key), higher},
           {nullptr, 0, MPI_PROC_NULL, list.indices.data() + held, coming * sizeof(std::uint64_t),
            higher}});
    }
    work.stop_if_any_failed();
    if (receives) {
      const auto both = list.first(held + coming);
      const std::size_t kept = best_of(parts.rank, 2 * width);
      work.run([&](context& local) {
        return waveprim::top_k_by_key(local, both.keys, both.indices, picked.keys, picked.indices,
                                      kept, options...);
      });
      work.copy(list.keys.data(), picked.keys.data(), kept * sizeof(Key));
      work.copy(list.indices.data(), picked.indices.data(), kept * sizeof(std::uint64_t));
    }
  }
}

}  // namespace detail

namespace mpi {

/// Gives every rank the best `k` keys of all ranks, or all if there are fewer, and their indices
/// counted across the ranks. The order and options are those of the local call.
template <class Input, class Best, class Indices, class Integer, class... Options>
WAVEPRIM_LOCAL status top_k(context& ctx, MPI_Comm comm, Input input, Best best,
                            Indices best_indices, Integer k, Options... options) {
  using namespace detail;
  rank_call algorithm{ctx, comm, "mpi::top_k"};
  algorithm.input("input", input);
  using key = range_item_t<Input>;
  const auto order = detail::checked_best_order<sort_key_t<Input>>(algorithm, k, options...);
  constexpr bool is_unsorted = has_option<unsorted_option, Options...>;
  algorithm.meet(input, {{"the item size", sizeof(key)},
                         {"k", static_cast<double>(detail::clamp_count(k, SIZE_MAX))},
                         {"whether the largest are best", order.is_descending ? 1.0 : 0.0},
                         {"whether the result is unsorted", is_unsorted ? 1.0 : 0.0},
                         {"the first bit", static_cast<double>(order.begin())},
                         {"the end bit", static_cast<double>(order.end())}});
  const rank_parts& parts = algorithm.parts();
  const std::size_t kept = detail::clamp_count(k, parts.total());
  const auto keys_output = detail::output_range(best);
  const auto indices_output = detail::output_range(best_indices);
  algorithm.output("best", keys_output, kept);
  algorithm.output("best_indices", indices_output, kept);
  algorithm.integers<iterator_t<decltype(indices_output)>>(
      "best_indices", max_of<std::size_t>(parts.total(), 1) - 1);

  return algorithm.run([&](rank_work& work) {
    const auto list = contenders<key>::take(work, min_of<std::uint64_t>(2 * kept, parts.total()));
    work.run([&](context& local) {
      return waveprim::top_k_by_key(local, input, waveprim::counting(parts.start(), input.size()),
                                    list.keys, list.indices, min_of(kept, parts.length()),
                                    options...);
    });
    detail::pick_along_tree(work, list, kept, options...);
    const auto winners = list.first(kept);
    work.broadcast(winners.keys);
    work.broadcast(winners.indices);
    work.stop_if_any_failed();
    work.write(winners.keys, keys_output);
    work.write(winners.indices, indices_output);
  });
}

}  // namespace mpi
}  // namespace waveprim
