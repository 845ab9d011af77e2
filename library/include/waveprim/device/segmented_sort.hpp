// Sorts each segment of a sequence by itself, stably, whatever the segments' lengths.
//
// Segments are those of core/segments.hpp, and must not overlap. The trailing arguments are
// `[compare,] options...`: those of core/ordering.hpp, and `tuning`. Each output may be exactly its
// input, and must be at least as long. Its items outside the segments stay untouched.
#pragma once

#include "waveprim/engine/segmented_sort.hpp"

namespace waveprim {
namespace detail {

/// Ends a call whose sequences have been declared.
template <class Spare, class Keys, class Values, class Segments, class KeysOutput,
          class ValuesOutput, class... Arguments>
WAVEPRIM_LOCAL status sort_segments(call& algorithm, Spare spare, const Keys& keys,
                                    const Values& values, const Segments& segments,
                                    const KeysOutput& keys_output,
                                    const ValuesOutput& values_output, Arguments... arguments) {
  static_assert(is_segments<Segments>,
                "waveprim: segments are offsets(r), segments(begins, ends) or fixed_segments(n)");
  algorithm.segments(segments);
  const auto order = detail::checked_order<Keys>(algorithm, arguments...);
  return algorithm.run([&](workspace& work) {
    detail::run_segmented_sort_with(work, spare, detail::as_keys(keys), values, segments,
                                    detail::as_keys(keys_output), values_output, order,
                                    arguments...);
  });
}

template <class Keys, class Values, class Segments, class KeysOutput, class ValuesOutput,
          class... Arguments>
WAVEPRIM_LOCAL status sort_segments_into(call algorithm, const Keys& keys, const Values& values,
                                         const Segments& segments, const KeysOutput& keys_output,
                                         const ValuesOutput& values_output,
                                         Arguments... arguments) {
  detail::declare_sort(algorithm, keys, values, keys_output, values_output);
  return detail::sort_segments(algorithm, spare_arrays<>{}, keys, values, segments, keys_output,
                               values_output, arguments...);
}

}  // namespace detail

template <class Input, class Segments, class Output, class... Arguments,
          detail::if_no_buffer<Input> = 0>
WAVEPRIM_LOCAL status segmented_sort(context& ctx, Input input, Segments segments, Output output,
                                     Arguments... arguments) {
  return detail::sort_segments_into({ctx, "segmented_sort"}, input, detail::no_values{}, segments,
                                    detail::output_range(output), detail::no_values{},
                                    arguments...);
}

/// Each value follows its key. There must be as many values as keys.
template <class Keys, class Values, class Segments, class KeysOutput, class ValuesOutput,
          class... Arguments, detail::if_no_buffer<Keys> = 0>
WAVEPRIM_LOCAL status segmented_sort_by_key(context& ctx, Keys keys, Values values,
                                            Segments segments, KeysOutput keys_output,
                                            ValuesOutput values_output, Arguments... arguments) {
  return detail::sort_segments_into({ctx, "segmented_sort_by_key"}, keys, values, segments,
                                    detail::output_range(keys_output),
                                    detail::output_range(values_output), arguments...);
}

/// Sorts a `double_buffer`, or its `first` items, with scratch only for lists of tiles. Items
/// outside the segments are not carried over to the array that becomes `current()`.
template <class Buffer, class Segments, class... Arguments, detail::if_buffer<Buffer> = 0>
WAVEPRIM_LOCAL status segmented_sort(context& ctx, Buffer&& keys, Segments segments,
                                     Arguments... arguments) {
  detail::require_buffers<Buffer>();
  detail::call algorithm{ctx, "segmented_sort"};
  const detail::no_values none;
  detail::declare_buffers(algorithm, keys, none);
  auto& buffer = detail::buffer_of(keys);
  status outcome = detail::sort_segments(
      algorithm, detail::spare_arrays{buffer.current().data(), none}, detail::buffered_items(keys),
      none, segments, buffer.alternate(), none, arguments...);
  return detail::swapping(algorithm, std::move(outcome), buffer);
}

template <class Keys, class Values, class Segments, class... Arguments, detail::if_buffer<Keys> = 0>
WAVEPRIM_LOCAL status segmented_sort_by_key(context& ctx, Keys&& keys, Values&& values,
                                            Segments segments, Arguments... arguments) {
  detail::require_buffers<Keys, Values>();
  detail::call algorithm{ctx, "segmented_sort_by_key"};
  detail::declare_buffers(algorithm, keys, values);
  auto& key_buffer = detail::buffer_of(keys);
  auto& value_buffer = detail::buffer_of(values);
  status outcome = detail::sort_segments(
      algorithm, detail::spare_arrays{key_buffer.current().data(), value_buffer.current().data()},
      detail::buffered_items(keys), detail::buffered_items(values), segments,
      key_buffer.alternate(), value_buffer.alternate(), arguments...);
  return detail::swapping(algorithm, std::move(outcome), key_buffer, value_buffer);
}

}  // namespace waveprim
