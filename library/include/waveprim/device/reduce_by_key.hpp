// Combines the values of each run of equal keys, in one pass.
#pragma once

#include "waveprim/core/views.hpp"
#include "waveprim/engine/compaction/run_operation.hpp"

namespace waveprim {
namespace detail {

template <class Keys, class Values, class KeysOutput, class ValuesOutput, class CountOutput>
void declare_reduce_by_key(call& algorithm, const Keys& keys, const Values& values,
                           const KeysOutput& first_keys, const ValuesOutput& totals,
                           const CountOutput& count) {
  algorithm.input("keys", keys);
  algorithm.input_beside("values", values, "keys", keys);
  algorithm.output("keys_output", first_keys);
  algorithm.output("values_output", totals);
  algorithm.integer_result("count", count, keys.size());
}

}  // namespace detail

/// Writes the first key of each run, and the combination of the run's values in their order. A run
/// goes on while `equal(key before, key)` holds. Each output may have any capacity: runs past it
/// are dropped, and `*count` is the true total. No output may overlap an input, but `count` may be
/// the word that holds a device-side length. Float results may differ from run to run, unless
/// `reproducible` is given. `op` may also be an operation, as for `segmented_reduce`. Options:
/// `accumulate_as`, `reproducible`, `tuning`.
template <class Keys, class Values, class KeysOutput, class ValuesOutput, class CountOutput,
          class Operator, class Equal, class... Options, detail::if_operand<Equal> = 0>
WAVEPRIM_LOCAL status reduce_by_key(context& ctx, Keys keys, Values values, KeysOutput keys_output,
                                    ValuesOutput values_output, CountOutput count, Operator op,
                                    Equal equal, Options... options) {
  using namespace detail;
  accepts<accumulator_kind, reproducible_option, tuning_kind>::check(options...);
  const auto first_keys = detail::output_range(keys_output);
  const auto totals = detail::output_range(values_output);
  call algorithm{ctx, "reduce_by_key"};
  detail::declare_reduce_by_key(algorithm, keys, values, first_keys, totals, count);

  using item = range_item_t<Values>;
  using results = iterator_t<output_range_t<ValuesOutput>>;
  detail::require_group_fits<Operator, item, results, Options...>(algorithm, keys.size());
  return algorithm.run([&](workspace& work) {
    if constexpr (is_operation<Operator, item>::value) {
      detail::reduce_runs_with(work, keys, values, first_keys, totals, count,
                               detail::bind_to_groups<item, results, Options...>(op), equal,
                               options...);
    } else {
      using T = accumulator_t<Operator, iterator_t<Values>, results, discard_iterator, no_initial,
                              Options...>;
      detail::reduce_runs<T>(work, keys, values, first_keys, totals, count, op, equal, options...);
    }
  });
}

template <class Keys, class Values, class KeysOutput, class ValuesOutput, class CountOutput,
          class Operator, class... Options, detail::if_options<Options...> = 0>
WAVEPRIM_LOCAL status reduce_by_key(context& ctx, Keys keys, Values values, KeysOutput keys_output,
                                    ValuesOutput values_output, CountOutput count, Operator op,
                                    Options... options) {
  return waveprim::reduce_by_key(ctx, keys, values, keys_output, values_output, count, op,
                                 equal_to{}, options...);
}

}  // namespace waveprim
