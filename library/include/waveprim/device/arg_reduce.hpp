// The least or greatest item of a sequence, and where it is.
//
// The lowest index wins a tie. Floats follow `minimum` and `maximum`: the first NaN wins, and -0 is
// below +0. Other types are ordered by `<`. No items give an index with all bits set, and the value
// that `min` or `max` gives. Either output may be `discard`. An index type that is too small for
// the input gives `errc::length`. Option: `tuning`.
#pragma once

#include "waveprim/engine/candidates.hpp"
#include "waveprim/engine/reduction.hpp"

namespace waveprim {
namespace detail {

template <bool Greatest, class ValueOutput, class IndexOutput>
struct write_only_best {
  ValueOutput value;
  IndexOutput index;

  template <class Key, class Candidates>
  WAVEPRIM_DEVICE void operator()(const running<candidate<Key>>& best, Candidates items) const {
    detail::write_best<Greatest>(best, items, 0, value, index, 0);
  }
};

template <bool Greatest, class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_reduce(context& ctx, const Input& input, ValueOutput value,
                                 IndexOutput index, Options... options) {
  accepts<tuning_kind>::check(options...);
  call algorithm{ctx, Greatest ? "arg_max" : "arg_min"};
  algorithm.input("input", input);
  require_items<range_item_t<Input>>();
  algorithm.result("value", value);
  algorithm.integer_result("index", index, greater_of<std::size_t>(input.size(), 1) - 1, 1);
  const auto candidates = detail::candidates_of<Greatest>(input);
  return detail::launch_reduction<range_item_t<plain_t<decltype(candidates)>>>(
      algorithm, candidates, best_candidate<Greatest>{},
      write_only_best<Greatest, ValueOutput, IndexOutput>{value, index}, options...);
}

}  // namespace detail

/// Writes the least item and its index.
template <class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_min(context& ctx, Input input, ValueOutput value, IndexOutput index,
                              Options... options) {
  return detail::arg_reduce<false>(ctx, input, value, index, options...);
}

/// Writes the greatest item and its index.
template <class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_max(context& ctx, Input input, ValueOutput value, IndexOutput index,
                              Options... options) {
  return detail::arg_reduce<true>(ctx, input, value, index, options...);
}

}  // namespace waveprim
