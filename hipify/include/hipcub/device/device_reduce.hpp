#pragma once

#include "hipcub/detail/arg_reduce.hpp"
#include "hipcub/detail/extremes.hpp"
#include "hipcub/iterator/arg_index_input_iterator.hpp"
#include "hipcub/iterator/transform_input_iterator.hpp"
#include "waveprim/device/arg_reduce.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/reduce_by_key.hpp"

BEGIN_HIPCUB_NAMESPACE

struct DeviceReduce {
  template <class Input, class Output, class Operator, class T, class Count>
  WAVEPRIM_HIPCUB_CALL Reduce(void* scratch, std::size_t& bytes, Input in, Output out, Count count,
                              Operator op, T initial, hipStream_t stream = nullptr,
                              bool /*debug*/ = false) {
    using fold = detail::fold<Operator, T, Input>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::reduce(ctx, detail::items(in, count), detail::output_twin_of(out), initial,
                              fold::op(op), fold::accumulation);
    });
  }

  template <class Input, class Output, class Operator, class Function, class T, class Count>
  WAVEPRIM_HIPCUB_CALL TransformReduce(void* scratch, std::size_t& bytes, Input in, Output out,
                                       Count count, Operator op, Function function, T initial,
                                       hipStream_t stream = nullptr) {
    using result = typename detail::native::result_of<Function, detail::item_t<Input>&>::type;
    const TransformInputIterator<result, Function, Input> transformed{in, function};
    return Reduce(scratch, bytes, transformed, out, count, op, initial, stream);
  }

  template <class Input, class Output, class Count>
  WAVEPRIM_HIPCUB_CALL Sum(void* scratch, std::size_t& bytes, Input in, Output out, Count count,
                           hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return Reduce(scratch, bytes, in, out, count, hipcub::Sum{},
                  detail::zero<detail::stored_or<Output, detail::item_t<Input>>>(), stream);
  }

  template <class Input, class Output, class Count>
  WAVEPRIM_HIPCUB_CALL Min(void* scratch, std::size_t& bytes, Input in, Output out, Count count,
                           hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return detail::find_extreme</*Greatest=*/false>(ctx, detail::items(in, count),
                                                      detail::output_twin_of(out));
    });
  }

  template <class Input, class Output, class Count>
  WAVEPRIM_HIPCUB_CALL Max(void* scratch, std::size_t& bytes, Input in, Output out, Count count,
                           hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return detail::find_extreme</*Greatest=*/true>(ctx, detail::items(in, count),
                                                     detail::output_twin_of(out));
    });
  }

  /// Writes a `KeyValuePair` of the index and the item.
  template <class Input, class Output>
  WAVEPRIM_HIPCUB_CALL ArgMin(void* scratch, std::size_t& bytes, Input in, Output out,
                              std::int64_t count, hipStream_t stream = nullptr,
                              bool /*debug*/ = false) {
    return find</*Greatest=*/false>(scratch, bytes, in, count, detail::pairs_to(out), stream);
  }

  template <class Input, class Output>
  WAVEPRIM_HIPCUB_CALL ArgMax(void* scratch, std::size_t& bytes, Input in, Output out,
                              std::int64_t count, hipStream_t stream = nullptr,
                              bool /*debug*/ = false) {
    return find</*Greatest=*/true>(scratch, bytes, in, count, detail::pairs_to(out), stream);
  }

  template <class Input, class Value, class Index, class... Unused, detail::if_iterator<Index> = 0>
  WAVEPRIM_HIPCUB_CALL ArgMin(void* scratch, std::size_t& bytes, Input in, Value value, Index index,
                              std::int64_t count, hipStream_t stream = nullptr) {
    return find</*Greatest=*/false>(scratch, bytes, in, count, detail::separately_to(value, index),
                                    stream);
  }

  template <class Input, class Value, class Index, class... Unused, detail::if_iterator<Index> = 0>
  WAVEPRIM_HIPCUB_CALL ArgMax(void* scratch, std::size_t& bytes, Input in, Value value, Index index,
                              std::int64_t count, hipStream_t stream = nullptr) {
    return find</*Greatest=*/true>(scratch, bytes, in, count, detail::separately_to(value, index),
                                   stream);
  }

  template <class Keys, class KeysOutput, class Values, class ValuesOutput, class Runs,
            class Operator, class Count>
  WAVEPRIM_HIPCUB_CALL ReduceByKey(void* scratch, std::size_t& bytes, Keys keys,
                                   KeysOutput keys_out, Values values, ValuesOutput values_out,
                                   Runs runs, Operator op, Count count,
                                   hipStream_t stream = nullptr, bool /*debug*/ = false) {
    using fold = detail::fold<Operator, detail::item_t<Values>, Values>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::reduce_by_key(
          ctx, detail::items(keys, count), detail::items(values, count),
          detail::at_most(keys_out, count), detail::at_most(values_out, count),
          detail::checked_on_device(runs), fold::op(op), fold::accumulation);
    });
  }

 private:
  template <bool Greatest, class Input, class Writer>
  WAVEPRIM_HIPCUB_CALL find(void* scratch, std::size_t& bytes, Input in, std::int64_t count,
                            Writer writer, hipStream_t stream) {
    const auto input = detail::contenders<Greatest>(detail::items(in, count));
    const auto index =
        detail::winners<Greatest>(detail::twin_of(in), waveprim::constant(0, 1).begin(), writer);
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return detail::native::arg_reduce<detail::extreme_kind_of<Greatest>>(
          ctx, input, waveprim::discard, index);
    });
  }
};

END_HIPCUB_NAMESPACE
