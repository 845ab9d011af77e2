// Scans across ranks. Each rank reduces its part, and then scans it from the total of the parts
// before it. Operands and options are those of the local calls, and `total_to` gets the whole
// total.
#pragma once

#include "waveprim/device/scan.hpp"
#include "waveprim/mpi/reduce.hpp"

namespace waveprim {
namespace detail {

template <scan_kind Kind, class Input, class Output, class Initial, class Operator,
          class... Options>
WAVEPRIM_LOCAL status scan_across(context& ctx, MPI_Comm comm, const Input& input,
                                  const Output& output, Initial initial, Operator op,
                                  Options... options) {
  accepts<total_kind, reproducible_option, accumulator_kind, tuning_kind>::check(options...);
  auto total = detail::find_option<total_kind>(total_option<discard_iterator>{}, options...).output;
  rank_call algorithm{ctx, comm,
                      Kind == scan_kind::inclusive ? "mpi::inclusive_scan" : "mpi::exclusive_scan"};
  detail::declare_scan(algorithm, input, output, initial, total);
  using T = accumulator_t<Operator, iterator_t<Input>, iterator_t<Output>, decltype(total), Initial,
                          Options...>;
  algorithm.meet(input, {{"the item size", sizeof(range_item_t<Input>)},
                         {"the accumulator's size", sizeof(T)},
                         detail::initial_term(initial)});

  return algorithm.run([&](rank_work& work) {
    const auto scan_from = [&](auto start) {
      work.run([&](context& local) {
        const auto scan = [&](auto... chosen) {
          return detail::scan<Kind>(local, input, output, start, op, accumulate_as<T>, chosen...);
        };
        return detail::repeatably(scan, options...);
      });
    };
    const span<T> prefix = work.take<T>(1);
    const span<T> totals = detail::repeatably(
        [&](auto... chosen) { return detail::share_totals<T>(work, input, op, chosen...); },
        options...);
    const span<T> earlier{totals.data(), work.own_slot()};
    constexpr bool has_initial = !std::is_same_v<Initial, no_initial>;
    if (has_initial || earlier.size() > 0) {
      detail::write_folded(work, earlier, prefix.data(), initial, op);
      scan_from(waveprim::on_device(prefix.data()));
    } else if constexpr (!has_initial) {
      scan_from(initial);
    }
    // It comes last, since its word may be the one that holds the length.
    if constexpr (has_option<total_kind, Options...>) {
      detail::write_folded(work, totals, total, initial, op);
    }
  });
}

}  // namespace detail

namespace mpi {

/// Output i combines all items of the lower ranks, and this rank's items 0 to i.
template <class Input, class Output, class Operator, class... Options,
          detail::if_options<Options...> = 0>
WAVEPRIM_LOCAL status inclusive_scan(context& ctx, MPI_Comm comm, Input input, Output output,
                                     Operator op, Options... options) {
  return detail::scan_across<detail::scan_kind::inclusive>(
      ctx, comm, input, detail::output_range(output), detail::no_initial{}, op, options...);
}

/// The same with `initial` leftmost, once.
template <class Input, class Output, class Initial, class Operator, class... Options,
          detail::if_operand<Operator> = 0>
WAVEPRIM_LOCAL status inclusive_scan(context& ctx, MPI_Comm comm, Input input, Output output,
                                     Initial initial, Operator op, Options... options) {
  return detail::scan_across<detail::scan_kind::inclusive>(
      ctx, comm, input, detail::output_range(output), initial, op, options...);
}

/// Output i combines `initial`, all items of the lower ranks, and this rank's items before i.
template <class Input, class Output, class Initial, class Operator, class... Options>
WAVEPRIM_LOCAL status exclusive_scan(context& ctx, MPI_Comm comm, Input input, Output output,
                                     Initial initial, Operator op, Options... options) {
  return detail::scan_across<detail::scan_kind::exclusive>(
      ctx, comm, input, detail::output_range(output), initial, op, options...);
}

}  // namespace mpi
}  // namespace waveprim
