// Prefix scans of a whole sequence, in one pass.
//
// The operator need only be associative: the earlier item is always its left operand, and an
// initial value, which may be `on_device`, is leftmost. The output may be exactly the input, and
// must be at least as long. Float results may differ from run to run, unless `reproducible` is
// given. Options: `total_to`, `reproducible`, `accumulate_as`, `tuning`.
#pragma once

#include "waveprim/engine/scan/scan.hpp"

namespace waveprim {
namespace detail {

template <class Input, class Output, class Initial, class Total>
void declare_scan(call& algorithm, const Input& input, const Output& output, const Initial& initial,
                  const Total& total) {
  const argument read = algorithm.input("input", input);
  algorithm.allow_in_place(algorithm.output("output", output, input.size()), read);
  algorithm.initial(initial);
  algorithm.result("total", total);
}

template <scan_kind Kind, class Input, class Output, class Initial, class Operator,
          class... Options>
WAVEPRIM_LOCAL status scan(context& ctx, const Input& input, const Output& output, Initial initial,
                           Operator op, Options... options) {
  accepts<total_kind, reproducible_option, accumulator_kind, tuning_kind>::check(options...);
  auto total = detail::find_option<total_kind>(total_option<discard_iterator>{}, options...).output;
  call algorithm{ctx, Kind == scan_kind::inclusive ? "inclusive_scan" : "exclusive_scan"};
  detail::declare_scan(algorithm, input, output, initial, total);

  using T = accumulator_t<Operator, iterator_t<Input>, iterator_t<Output>, decltype(total), Initial,
                          Options...>;
  require_items<T>();
  using job = scan_job<T, Kind, tree_for<T, Operator, Options...>(), Output, Initial, Operator,
                       decltype(total)>;
  return detail::launch_single_pass<scan_shape<T, Options...>>(algorithm, input,
                                                               job{output, initial, op, total});
}

}  // namespace detail

/// Output i combines items 0 to i. With no items, `total_to` gets a library operator's identity, or
/// else stays untouched.
template <class Input, class Output, class Operator, class... Options,
          detail::if_options<Options...> = 0>
WAVEPRIM_LOCAL status inclusive_scan(context& ctx, Input input, Output output, Operator op,
                                     Options... options) {
  return detail::scan<detail::scan_kind::inclusive>(ctx, input, detail::output_range(output),
                                                    detail::no_initial{}, op, options...);
}

/// Output i combines `initial` and items 0 to i.
template <class Input, class Output, class Initial, class Operator, class... Options,
          detail::if_operand<Operator> = 0>
WAVEPRIM_LOCAL status inclusive_scan(context& ctx, Input input, Output output, Initial initial,
                                     Operator op, Options... options) {
  return detail::scan<detail::scan_kind::inclusive>(ctx, input, detail::output_range(output),
                                                    initial, op, options...);
}

/// Output i combines `initial` and the items before i.
template <class Input, class Output, class Initial, class Operator, class... Options>
WAVEPRIM_LOCAL status exclusive_scan(context& ctx, Input input, Output output, Initial initial,
                                     Operator op, Options... options) {
  return detail::scan<detail::scan_kind::exclusive>(ctx, input, detail::output_range(output),
                                                    initial, op, options...);
}

}  // namespace waveprim
