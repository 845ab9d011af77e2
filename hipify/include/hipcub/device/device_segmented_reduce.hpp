#pragma once

#include "hipcub/detail/arg_reduce.hpp"
#include "hipcub/detail/extremes.hpp"
#include "hipcub/iterator/arg_index_input_iterator.hpp"
#include "waveprim/device/segmented_reduce.hpp"

template <class Iterator>
inline constexpr bool waveprim::detail::is_open_ended<hipcub::detail::open_range<Iterator>> = true;

BEGIN_HIPCUB_NAMESPACE

namespace detail {

template <class Initial, class Output>
using wider_start = typename native::default_accumulator<
    waveprim::plus, std::conditional_t<native::is_short_float<Initial>, NullType, Initial>, Initial,
    Output, Output>::type;

}  // namespace detail

/// `count` is that of the segments. How many items there are, the host never learns.
struct DeviceSegmentedReduce {
  template <class Input, class Output, class Begins, class Ends, class Operator, class T>
  WAVEPRIM_HIPCUB_CALL Reduce(void* scratch, std::size_t& bytes, Input in, Output out,
                              std::int64_t count, Begins begins, Ends ends, Operator op, T initial,
                              hipStream_t stream = nullptr, bool /*debug*/ = false) {
    // A wider output widens the accumulator, as in hipCUB. A narrower one cuts only the result.
    using fold =
        detail::fold<Operator, detail::wider_start<T, detail::output_twin_t<Output>>, Input>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::segmented_reduce(
          ctx, detail::endless(in), detail::segments(begins, ends, count),
          detail::outputs(out, count), initial, fold::op(op), fold::accumulation);
    });
  }

  template <class Input, class Output, class Begins, class Ends = Begins>
  WAVEPRIM_HIPCUB_CALL Sum(void* scratch, std::size_t& bytes, Input in, Output out,
                           std::int64_t count, Begins begins, Ends ends,
                           hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return Reduce(scratch, bytes, in, out, count, begins, ends, hipcub::Sum{},
                  detail::zero<detail::stored_or<Output, detail::item_t<Input>>>(), stream);
  }

  template <class Input, class Output, class Begins, class Ends = Begins>
  WAVEPRIM_HIPCUB_CALL Min(void* scratch, std::size_t& bytes, Input in, Output out,
                           std::int64_t count, Begins begins, Ends ends,
                           hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return detail::find_extremes</*Greatest=*/false>(ctx, detail::endless(in),
                                                       detail::segments(begins, ends, count),
                                                       detail::outputs(out, count));
    });
  }

  template <class Input, class Output, class Begins, class Ends = Begins>
  WAVEPRIM_HIPCUB_CALL Max(void* scratch, std::size_t& bytes, Input in, Output out,
                           std::int64_t count, Begins begins, Ends ends,
                           hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return detail::find_extremes</*Greatest=*/true>(ctx, detail::endless(in),
                                                      detail::segments(begins, ends, count),
                                                      detail::outputs(out, count));
    });
  }

  /// Indices count from the segment's start.
  template <class Input, class Output, class Begins, class Ends = Begins>
  WAVEPRIM_HIPCUB_CALL ArgMin(void* scratch, std::size_t& bytes, Input in, Output out,
                              std::int64_t count, Begins begins, Ends ends,
                              hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return find</*Greatest=*/false>(scratch, bytes, in, out, count, begins, ends, stream);
  }

  template <class Input, class Output, class Begins, class Ends = Begins>
  WAVEPRIM_HIPCUB_CALL ArgMax(void* scratch, std::size_t& bytes, Input in, Output out,
                              std::int64_t count, Begins begins, Ends ends,
                              hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return find</*Greatest=*/true>(scratch, bytes, in, out, count, begins, ends, stream);
  }

 private:
  template <bool Greatest, class Input, class Output, class Begins, class Ends>
  WAVEPRIM_HIPCUB_CALL find(void* scratch, std::size_t& bytes, Input in, Output out,
                            std::int64_t count, Begins begins, Ends ends, hipStream_t stream) {
    const auto input = detail::contenders<Greatest>(detail::endless(in));
    const auto indices = detail::winners<Greatest>(detail::twin_of(in), detail::twin_of(begins),
                                                   detail::pairs_to(out));
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return detail::native::segmented_arg_reduce<detail::extreme_kind_of<Greatest>>(
          ctx, input, detail::segments(begins, ends, count),
          detail::native::as_range(waveprim::discard), detail::items(indices, count));
    });
  }
};

END_HIPCUB_NAMESPACE
