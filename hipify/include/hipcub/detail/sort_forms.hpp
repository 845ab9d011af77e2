#pragma once

#include "hipcub/detail/device_call.hpp"
#include "hipcub/detail/radix_order.hpp"
#include "waveprim/runtime/double_buffer.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// When it ends, the lender's selector names the array that holds the result.
template <class T>
struct lent_buffer {
  DoubleBuffer<T>& lender;
  waveprim::double_buffer<T> buffer;

  lent_buffer(DoubleBuffer<T>& lender, std::int64_t count)
      : lender(lender), buffer(lender.Current(), lender.Alternate(), count) {}
  lent_buffer(const lent_buffer&) = delete;
  lent_buffer& operator=(const lent_buffer&) = delete;
  ~lent_buffer() { lender.selector ^= buffer.current().data() == lender.Current() ? 0 : 1; }
};

/// A stream that has passed through a parameter pack, where a literal 0 became a number.
struct any_stream {
  hipStream_t stream = nullptr;

  any_stream() = default;

  template <class Stream,
            std::enable_if_t<!std::is_same_v<native::plain_t<Stream>, any_stream>, int> = 0>
  any_stream([[maybe_unused]] Stream&& given) {
    if constexpr (!std::is_integral_v<native::plain_t<Stream>>) {
      stream = given;
    }
  }
};

/// The forms in which radix and segmented sorts come: keys or pairs, in arrays or double buffers,
/// ascending or descending. `Family::plan` takes the arguments that follow the count. `Unused`
/// takes the template arguments that a program spells out and that are deduced here.
template <class Family>
struct sort_forms {
  template <class Key, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortKeys(void* scratch, std::size_t& bytes, const Key* keys, Key* keys_out,
                                std::int64_t count, Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_keys(scratch, bytes, detail::items(keys, count),
                                                         detail::outputs(keys_out, count));
  }

  template <class Key, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortKeys(void* scratch, std::size_t& bytes, DoubleBuffer<Key>& keys,
                                std::int64_t count, Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_keys(scratch, bytes,
                                                         lent_buffer{keys, count}.buffer);
  }

  template <class Key, class Value, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortPairs(void* scratch, std::size_t& bytes, const Key* keys, Key* keys_out,
                                 const Value* values, Value* values_out, std::int64_t count,
                                 Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_pairs(
        scratch, bytes, detail::items(keys, count), detail::items(values, count),
        detail::outputs(keys_out, count), detail::outputs(values_out, count));
  }

  template <class Key, class Value, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortPairs(void* scratch, std::size_t& bytes, DoubleBuffer<Key>& keys,
                                 DoubleBuffer<Value>& values, std::int64_t count, Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_pairs(
        scratch, bytes, lent_buffer{keys, count}.buffer, lent_buffer{values, count}.buffer);
  }

  template <class Key, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortKeysDescending(void* scratch, std::size_t& bytes, const Key* keys,
                                          Key* keys_out, std::int64_t count, Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_keys(scratch, bytes, detail::items(keys, count),
                                                         detail::outputs(keys_out, count),
                                                         waveprim::descending);
  }

  template <class Key, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortKeysDescending(void* scratch, std::size_t& bytes,
                                          DoubleBuffer<Key>& keys, std::int64_t count,
                                          Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_keys(
        scratch, bytes, lent_buffer{keys, count}.buffer, waveprim::descending);
  }

  template <class Key, class Value, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortPairsDescending(void* scratch, std::size_t& bytes, const Key* keys,
                                           Key* keys_out, const Value* values, Value* values_out,
                                           std::int64_t count, Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_pairs(
        scratch, bytes, detail::items(keys, count), detail::items(values, count),
        detail::outputs(keys_out, count), detail::outputs(values_out, count), waveprim::descending);
  }

  template <class Key, class Value, class... Unused, class... Rest>
  WAVEPRIM_HIPCUB_CALL SortPairsDescending(void* scratch, std::size_t& bytes,
                                           DoubleBuffer<Key>& keys, DoubleBuffer<Value>& values,
                                           std::int64_t count, Rest&&... rest) {
    return Family::template plan<Key>(rest...).sort_pairs(
        scratch, bytes, lent_buffer{keys, count}.buffer, lent_buffer{values, count}.buffer,
        waveprim::descending);
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
