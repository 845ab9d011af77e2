// Reductions of each segment of a sequence, at the same cost per item whatever their lengths.
//
// Result i belongs to segment i. Segments may overlap. Operators and accumulators are as for
// `reduce`, and float results repeat their bits for the same build, GPU and arguments. No output
// may overlap an input.
#pragma once

#include "waveprim/engine/candidates.hpp"
#include "waveprim/engine/segmented_reduction.hpp"

namespace waveprim {
namespace detail {

template <class T, class Output, class Initial, class Operator>
struct write_segment_total {
  Output output;
  Initial initial;
  Operator op;

  template <class Iterator>
  WAVEPRIM_DEVICE void operator()(std::int64_t segment, const running<T>& total, Iterator /*items*/, std::uint64_t /*begin*/) {
    running<T> result = detail::load_initial<T>(initial, op);
    result.append(total, op);
    detail::write(output.begin(), segment, result.value);
  }
};

template <bool Greatest, class Values, class Indices>
struct write_segment_best {
  Values values;
  Indices indices;

  template <class Key, class Candidates>
  WAVEPRIM_DEVICE void operator()(std::int64_t segment, const running<candidate<Key>>& best, Candidates items, std::uint64_t begin) const {
    detail::write_best<Greatest>(best, items, begin, values.begin(), indices.begin(), segment);
  }
};

template <bool Greatest, class Input, class Segments, class Values, class Indices, class... Options>
WAVEPRIM_LOCAL status segmented_arg_reduce(context& ctx, const Input& input, const Segments& given, const Values& values, const Indices& indices, Options... options) {
  accepts<tuning_kind>::check(options...);
  call algorithm{ctx, Greatest ? "segmented_arg_max" : "segmented_arg_min"};
  algorithm.input("input", input);
  require_items<range_item_t<Input>>();
  const auto segments = detail::fitted_to(given, input.size());
  algorithm.segments(segments);
  algorithm.output("values", values, segments.size(input.size()));
  algorithm.output("indices", indices, segments.size(input.size()));
  algorithm.integers<iterator_t<Indices>>("an index", greater_of<std::size_t>(detail::longest_segment(segments, input.size()), 1) - 1, 1);
  const auto candidates = detail::candidates_of<Greatest>(input);
  return detail::launch_segmented_reduction<range_item_t<plain_t<decltype(candidates)>>>(
      algorithm, candidates, segments, best_candidate<Greatest>{}, write_segment_best<Greatest, Values, Indices>{values, indices}, options...);
}

}  // namespace detail

/// Writes the combination of `initial`, leftmost, and each segment's items, so an empty segment
/// gives `initial`. Options: `reproducible`, `accumulate_as`, `tuning`.
template <class Input, class Segments, class Output, class Initial, class Operator, class... Options>
WAVEPRIM_LOCAL status segmented_reduce(context& ctx, Input input, Segments segments, Output output, Initial initial, Operator op, Options... options) {
  using namespace detail;
  accepts<reproducible_option, accumulator_kind, tuning_kind>::check(options...);
  using results = output_range_t<Output>;
  const results totals = detail::output_range(output);
  call algorithm{ctx, "segmented_reduce"};
  algorithm.input("input", input);
  const auto fitted = detail::fitted_to(segments, input.size());
  algorithm.segments(fitted);
  algorithm.output("output", totals, fitted.size(input.size()));
  algorithm.initial(initial);
  using T = accumulator_t<iterator_t<Input>, iterator_t<results>, iterator_t<results>, Initial, Options...>;
  require_items<T>();
  return detail::launch_segmented_reduction<T>(algorithm, input, fitted, op, write_segment_total<T, results, Initial, Operator>{totals, initial, op}, options...);
}

/// `arg_min` of each segment, with indices counted from the segment's start. Either output may be
/// `discard`. Option: `tuning`.
template <class Input, class Segments, class Values, class Indices, class... Options>
WAVEPRIM_LOCAL status segmented_arg_min(context& ctx, Input input, Segments segments, Values values, Indices indices, Options... options) {
  return detail::segmented_arg_reduce<false>(ctx, input, segments, detail::output_range(values), detail::output_range(indices), options...);
}

/// The same for `arg_max`.
template <class Input, class Segments, class Values, class Indices, class... Options>
WAVEPRIM_LOCAL status segmented_arg_max(context& ctx, Input input, Segments segments, Values values, Indices indices, Options... options) {
  return detail::segmented_arg_reduce<true>(ctx, input, segments, detail::output_range(values), detail::output_range(indices), options...);
}

}  // namespace waveprim
