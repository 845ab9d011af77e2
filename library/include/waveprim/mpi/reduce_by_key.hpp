// Combines runs of equal keys across ranks. Each rank reduces its own runs, and all share what lies
// at the ends of their parts. A run that crosses ranks then goes to the rank where it starts.
#pragma once

#include "waveprim/device/reduce_by_key.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/mpi/detail/rank_call.hpp"

namespace waveprim {
namespace detail {

/// The ends of one part.
template <class Key, class State>
struct part_ends {
  std::uint64_t runs;
  Key first_key;
  Key last_key;
  State first_total;
};

/// A rank's own runs, and the ends of every part that has items.
template <class Key, class State>
struct part_runs {
  span<Key> keys;
  span<State> totals;
  span<part_ends<Key, State>> ends;
  std::size_t slot;  // This rank's among the ends.
};

template <class Keys, class State>
struct describe_ends {
  Keys keys;
  std::size_t length;
  part_runs<range_item_t<Keys>, State> runs;

  WAVEPRIM_DEVICE void operator()(std::size_t /*only*/) const {
    auto& mine = runs.ends[runs.slot];
    mine.first_key = runs.keys[0];
    mine.last_key = detail::read(keys.begin(), static_cast<std::int64_t>(length) - 1);
    mine.first_total = runs.totals[0];
  }
};

/// Adds to a rank's last run what goes on in higher ranks, and finds the runs that start in its
/// part.
template <class Key, class State, class Operator, class Equal>
struct join_runs {
  part_runs<Key, State> runs;
  Operator op;
  Equal equal;
  std::uint64_t* own;  // Gets the first of them, and their number.

  WAVEPRIM_DEVICE bool continues(std::size_t slot) {
    return slot > 0 &&
           static_cast<bool>(equal(runs.ends[slot - 1].last_key, runs.ends[slot].first_key));
  }

  WAVEPRIM_DEVICE void operator()(std::size_t /*only*/) {
    const std::uint64_t count = runs.ends[runs.slot].runs;
    own[0] = continues(runs.slot) ? 1 : 0;
    own[1] = count - own[0];
    State& last = runs.totals[count - 1];
    WAVEPRIM_NO_UNROLL
    for (std::size_t next = runs.slot + 1; next < runs.ends.size() && continues(next); ++next) {
      last = detail::combine(op, last, runs.ends[next].first_total);
      if (runs.ends[next].runs > 1) {
        break;
      }
    }
  }
};

/// `values` convert to `State`, and `totals_output` takes that.
template <class State, class Keys, class Values, class KeysOutput, class TotalsOutput,
          class CountOutput, class Operator, class Equal, class... Options>
WAVEPRIM_LOCAL void reduce_runs_across(rank_work& work, const Keys& keys, const Values& values,
                                       const KeysOutput& keys_output,
                                       const TotalsOutput& totals_output, CountOutput count,
                                       Operator op, Equal equal, Options... options) {
  using key = range_item_t<Keys>;
  const std::size_t length = work.parts.length();
  const part_runs<key, State> runs{work.take<key>(length), work.take<State>(length),
                                   work.take_summaries<part_ends<key, State>>(),
                                   static_cast<std::size_t>(work.own_slot())};
  const span<std::uint64_t> own = work.take<std::uint64_t>(2);
  const bool has_runs = length > 0 || work.is_measuring();
  if (has_runs) {
    work.run([&](context& local) {
      const auto reduce = [&](auto... chosen) {
        return waveprim::reduce_by_key(local, keys, values, runs.keys, runs.totals,
                                       &runs.ends.data()[runs.slot].runs, op, equal,
                                       accumulate_as<State>, chosen...);
      };
      return detail::repeatably(reduce, options...);
    });
    work.for_few(1, describe_ends<Keys, State>{keys, length, runs});
  }
  work.share(runs.ends);

  std::vector<std::uint64_t> first_and_count{0, work.is_measuring() ? length : 0};
  if (has_runs) {
    work.for_few(1, join_runs<key, State, Operator, Equal>{runs, op, equal, own.data()});
    work.download(first_and_count, own);
  }
  const auto write = [&](const auto& all, const auto& output) {
    const span kept{all.data() + first_and_count[0],
                    min_of<std::uint64_t>(first_and_count[1], output.size())};
    work.write(kept, output);
  };
  write(runs.keys, keys_output);
  write(runs.totals, totals_output);
  work.run([&](context& local) {
    return waveprim::fill(local, range{count, 1}, first_and_count[1], tuning<64, 1>);
  });
}

}  // namespace detail

namespace mpi {

/// Writes the runs that start in this rank's part, each with the values of all ranks that it
/// reaches, and their number. Operators, operations, capacities and options are those of the local
/// call, but an operation of your own cannot take an index.
template <class Keys, class Values, class KeysOutput, class ValuesOutput, class CountOutput,
          class Operator, class Equal, class... Options, detail::if_operand<Equal> = 0>
WAVEPRIM_LOCAL status reduce_by_key(context& ctx, MPI_Comm comm, Keys keys, Values values,
                                    KeysOutput keys_output, ValuesOutput values_output,
                                    CountOutput count, Operator op, Equal equal,
                                    Options... options) {
  using namespace detail;
  accepts<accumulator_kind, reproducible_option, tuning_kind>::check(options...);
  const auto first_keys = detail::output_range(keys_output);
  const auto totals = detail::output_range(values_output);
  rank_call algorithm{ctx, comm, "mpi::reduce_by_key"};
  detail::declare_reduce_by_key(algorithm, keys, values, first_keys, totals, count);
  using item = range_item_t<Values>;
  using results = iterator_t<output_range_t<ValuesOutput>>;

  const auto run_with = [&](auto state_tag, const auto& states, const auto& states_output,
                            auto combine) {
    using state = typename decltype(state_tag)::type;
    algorithm.meet(waveprim::zip(keys, values), {{"the key size", sizeof(range_item_t<Keys>)},
                                                 {"the value size", sizeof(item)},
                                                 {"the accumulator's size", sizeof(state)}});
    detail::require_group_fits<Operator, item, results, Options...>(algorithm,
                                                                    algorithm.parts().total());
    return algorithm.run([&](rank_work& work) {
      detail::reduce_runs_across<state>(work, keys, states, first_keys, states_output, count,
                                        combine, equal, options...);
    });
  };
  if constexpr (is_operation<Operator, item>::value) {
    auto bound = detail::bind_to_groups<item, results, Options...>(op);
    using group = decltype(bound);
    static_assert(group::can_shift,
                  "waveprim: across ranks, an operation of your own cannot take an index; zip the "
                  "values with indices instead");
    return run_with(type_tag<counted_state<group>>{},
                    waveprim::transformed(values, start_counted<group>{{bound}}),
                    waveprim::transformed(totals, finish_counted<group>{bound}),
                    combine_counted<group>{bound});
  } else {
    using T = accumulator_t<Operator, iterator_t<Values>, results, discard_iterator, no_initial,
                            Options...>;
    return run_with(type_tag<T>{}, values, totals, op);
  }
}

template <class Keys, class Values, class KeysOutput, class ValuesOutput, class CountOutput,
          class Operator, class... Options, detail::if_options<Options...> = 0>
WAVEPRIM_LOCAL status reduce_by_key(context& ctx, MPI_Comm comm, Keys keys, Values values,
                                    KeysOutput keys_output, ValuesOutput values_output,
                                    CountOutput count, Operator op, Options... options) {
  return mpi::reduce_by_key(ctx, comm, keys, values, keys_output, values_output, count, op,
                            equal_to{}, options...);
}

}  // namespace mpi
}  // namespace waveprim
