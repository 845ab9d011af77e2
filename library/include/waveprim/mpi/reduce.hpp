// Reductions across ranks. Each rank reduces its part, and then combines all ranks' totals in rank
// order, so every rank gets the same result. Operands and options are those of the local calls.
#pragma once

#include "waveprim/device/arg_reduce.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/mpi/detail/rank_call.hpp"

namespace waveprim {
namespace detail {

/// One thread combines the totals from left to right, which rounds alike on every kind of GPU.
template <class T, class Output, class Initial, class Operator>
struct fold_totals {
  span<T> totals;
  write_reduced<T, Output, Initial, Operator> finish;

  WAVEPRIM_DEVICE void operator()(std::size_t /*only*/) {
    optional_total<T> all{zeroed<T>(), false};
    WAVEPRIM_NO_UNROLL
    for (std::size_t i = 0; i < totals.size(); ++i) {
      all.append(totals[i], finish.op);
    }
    finish(all, totals.data());
  }
};

/// Writes the combination of `initial` and `totals`.
template <class T, class Output, class Initial, class Operator>
WAVEPRIM_LOCAL void write_folded(rank_work& work, span<T> totals, Output output, Initial initial,
                                 Operator op) {
  work.for_few(1, fold_totals<T, Output, Initial, Operator>{totals, {output, initial, op}});
}

/// The total of each part that has items, on every rank.
template <class T, class Input, class Operator, class... Options>
WAVEPRIM_LOCAL span<T> share_totals(rank_work& work, const Input& input, Operator op,
                                    Options... options) {
  const span<T> totals = work.take_summaries<T>();
  if (work.parts.length() > 0 || work.is_measuring()) {
    work.run([&](context& local) {
      return detail::reduce_as<T>(local, "reduce", input, totals.data() + work.own_slot(),
                                  no_initial{}, op, options...);
    });
  }
  work.share(totals);
  return totals;
}

template <class T, class Input, class Output, class Initial, class Operator, class... Options>
WAVEPRIM_LOCAL status reduce_across(context& ctx, MPI_Comm comm, const char* name,
                                    const Input& input, Output result, Initial initial, Operator op,
                                    Options... options) {
  rank_call algorithm{ctx, comm, name};
  algorithm.input("input", input);
  algorithm.initial(initial);
  algorithm.result("result", result);
  algorithm.meet(input, {{"the item size", sizeof(range_item_t<Input>)},
                         {"the accumulator's size", sizeof(T)},
                         detail::initial_term(initial)});
  return algorithm.run([&](rank_work& work) {
    detail::write_folded(work, detail::share_totals<T>(work, input, op, options...), result,
                         initial, op);
  });
}

/// A part's best item, and its index in the whole sequence.
template <class T>
struct rank_winner {
  std::uint64_t index;
  T item;
};

template <class T>
struct keep_item {
  WAVEPRIM_DEVICE T operator()(const rank_winner<T>& winner) const { return winner.item; }
};

struct add_start {
  std::uint64_t start;

  WAVEPRIM_DEVICE std::uint64_t operator()(std::uint64_t index) const { return start + index; }
};

/// From a place among the winners to that winner's index. No winner gives all bits set.
template <class T>
struct to_winners_index {
  span<rank_winner<T>> winners;

  WAVEPRIM_DEVICE std::int64_t operator()(std::uint64_t place) const {
    return place < winners.size() ? static_cast<std::int64_t>(winners[place].index) : -1;
  }
};

template <extreme_kind Kind, class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_reduce_across(context& ctx, MPI_Comm comm, const Input& input,
                                        ValueOutput value, IndexOutput index, Options... options) {
  rank_call algorithm{ctx, comm, Kind == extreme_kind::greatest ? "mpi::arg_max" : "mpi::arg_min"};
  algorithm.input("input", input);
  using T = range_item_t<Input>;
  algorithm.result("value", value);
  algorithm.meet(input, {{"the item size", sizeof(T)}});
  algorithm.integer_result("index", index, max_of<std::size_t>(algorithm.parts().total(), 1) - 1,
                           1);
  return algorithm.run([&](rank_work& work) {
    const auto winners = work.take_summaries<rank_winner<T>>();
    if (work.parts.length() > 0 || work.is_measuring()) {
      rank_winner<T>* mine = winners.data() + work.own_slot();
      const transform_iterator<std::uint64_t*, add_start> own_index{&mine->index,
                                                                    add_start{work.parts.start()}};
      work.run([&](context& local) {
        return detail::arg_reduce<Kind>(local, input, &mine->item, own_index, options...);
      });
    }
    work.share(winners);
    const transform_iterator<IndexOutput, to_winners_index<T>> best_index{
        index, to_winners_index<T>{winners}};
    work.run([&](context& local) {
      return detail::arg_reduce<Kind>(local, waveprim::transformed(winners, keep_item<T>{}), value,
                                      best_index, tuning<64, 1>);
    });
  });
}

}  // namespace detail

namespace mpi {

/// Gives every rank the combination of `initial`, once and leftmost, and all ranks' items.
template <class Input, class Output, class Initial, class Operator, class... Options>
WAVEPRIM_LOCAL status reduce(context& ctx, MPI_Comm comm, Input input, Output result,
                             Initial initial, Operator op, Options... options) {
  using T = typename detail::reduced<Input, Output, Initial, Operator, Options...>::type;
  return detail::reduce_across<T>(ctx, comm, "mpi::reduce", input, result, initial, op, options...);
}

/// Gives every rank the sum of all ranks' items.
template <class Input, class Output, class... Options>
WAVEPRIM_LOCAL status sum(context& ctx, MPI_Comm comm, Input input, Output result,
                          Options... options) {
  using T = typename detail::reduced<Input, Output, detail::no_initial, plus, Options...>::type;
  using start = std::conditional_t<std::is_default_constructible_v<T>, T, detail::no_initial>;
  return detail::reduce_across<T>(ctx, comm, "mpi::sum", input, result, start{}, plus{},
                                  options...);
}

#include "waveprim/platform/hide_macros.hpp"

/// Gives every rank the least of all ranks' items.
template <class Input, class Output, class... Options>
WAVEPRIM_LOCAL status min(context& ctx, MPI_Comm comm, Input input, Output result,
                          Options... options) {
  using T = typename detail::reduced<Input, Output, detail::no_initial, minimum, Options...>::type;
  return detail::reduce_across<T>(ctx, comm, "mpi::min", input, result, detail::no_initial{},
                                  minimum{}, options...);
}

/// Gives every rank the greatest of all ranks' items.
template <class Input, class Output, class... Options>
WAVEPRIM_LOCAL status max(context& ctx, MPI_Comm comm, Input input, Output result,
                          Options... options) {
  using T = typename detail::reduced<Input, Output, detail::no_initial, maximum, Options...>::type;
  return detail::reduce_across<T>(ctx, comm, "mpi::max", input, result, detail::no_initial{},
                                  maximum{}, options...);
}

#include "waveprim/platform/restore_macros.hpp"

/// Gives every rank the least item, and its index counted across the ranks.
template <class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_min(context& ctx, MPI_Comm comm, Input input, ValueOutput value,
                              IndexOutput index, Options... options) {
  return detail::arg_reduce_across<detail::extreme_kind::least>(ctx, comm, input, value, index,
                                                                options...);
}

/// Gives every rank the greatest item, and its index counted across the ranks.
template <class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_max(context& ctx, MPI_Comm comm, Input input, ValueOutput value,
                              IndexOutput index, Options... options) {
  return detail::arg_reduce_across<detail::extreme_kind::greatest>(ctx, comm, input, value, index,
                                                                   options...);
}

}  // namespace mpi
}  // namespace waveprim
