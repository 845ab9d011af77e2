// Gives waveprim's arg-reductions hipCUB's rules: a NaN never beats a number, the zeros are equal,
// and no items give index 1 with the type's finite extreme.
#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/core/radix_key.hpp"

BEGIN_HIPCUB_NAMESPACE
namespace detail {

template <bool Greatest>
struct to_contender {
  template <class Float>
  WAVEPRIM_DEVICE native::bits_t<Float> operator()(const Float& item) const {
    const auto code = native::float_radix_key<true>(item);
    return Greatest && code == static_cast<native::bits_t<Float>>(-1) ? 0 : code;
  }
};

template <bool Greatest, class Range>
auto contenders(const Range& input) {
  if constexpr (native::is_float<native::range_item_t<Range>>) {
    return waveprim::transformed(input, to_contender<Greatest>{});
  } else {
    return input;
  }
}

template <class Output>
struct pair_writer {
  Output output;

  template <class T>
  WAVEPRIM_DEVICE void operator()(std::int64_t slot, std::int64_t index, const T& item) const {
    using pair = stored_or<Output, KeyValuePair<int, T>>;
    native::write(output, slot,
                  pair{narrow_count<decltype(pair::key)>{}(index),
                       native::convert<decltype(pair::value)>(item)});
  }
};

template <class Values, class Indices>
struct separate_writer {
  Values values;
  Indices indices;

  template <class T>
  WAVEPRIM_DEVICE void operator()(std::int64_t slot, std::int64_t index, const T& item) const {
    native::write(values, slot, item);
    native::write(indices, slot, narrow_count<stored_or<Indices, std::int64_t>>{}(index));
  }
};

template <class Output>
pair_writer<output_twin_t<Output>> pairs_to(Output output) {
  return {detail::output_twin_of(output)};
}

template <class Values, class Indices>
separate_writer<output_twin_t<Values>, output_twin_t<Indices>> separately_to(Values values,
                                                                             Indices indices) {
  return {detail::output_twin_of(values), detail::output_twin_of(indices)};
}

/// An output for winners' indices, which fetches each winner and hands both to `writer`.
template <class Input, class Begins, class Writer>
struct winner_output {
  using value_type = std::int64_t;
  Input input;
  Begins begins;
  Writer writer;
  item_t<Input> of_none;
  std::int64_t slot;

  WAVEPRIM_HOST_DEVICE winner_output operator+(std::int64_t distance) const {
    return {input, begins, writer, of_none, slot + distance};
  }
  WAVEPRIM_DEVICE winner_output operator[](std::int64_t index) const { return *this + index; }

  WAVEPRIM_DEVICE void operator=(std::int64_t index) const {
    if (index < 0) {
      writer(slot, 1, of_none);
    } else {
      const auto begin = native::clamp_count(native::read(begins, slot), waveprim::max_length);
      writer(slot, index, native::read(input, static_cast<std::int64_t>(begin) + index));
    }
  }
};

template <bool Greatest, class Input, class Begins, class Writer>
winner_output<Input, Begins, Writer> winners(Input input, Begins begins, Writer writer) {
  return {input, begins, writer, extreme_of_none<Greatest, item_t<Input>>(), 0};
}

}  // namespace detail
END_HIPCUB_NAMESPACE
