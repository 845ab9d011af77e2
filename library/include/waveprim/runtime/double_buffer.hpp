// Two arrays that a sort passes its items between, so that it needs little scratch.
#pragma once

#include "waveprim/core/ranges.hpp"

namespace waveprim {

/// Two arrays of one length, of which `current()` holds the items. A sort may overwrite both, and
/// before it returns it makes `current()` the one that will hold its result. A refused or measured
/// call changes nothing.
template <class T>
class double_buffer {
 public:
  double_buffer(span<T> current, span<T> alternate) : current_(current), alternate_(alternate) {}

  template <class Integer>
  double_buffer(T* current, T* alternate, Integer size)
      : current_(current, size), alternate_(alternate, size) {}

  span<T> current() const { return current_; }
  span<T> alternate() const { return alternate_; }
  void swap() { *this = {alternate_, current_}; }

 private:
  span<T> current_;
  span<T> alternate_;
};

namespace detail {

template <class T, class Count>
struct buffer_prefix {
  double_buffer<T>* buffer;
  Count count;
};

template <class T>
inline constexpr bool is_buffer =
    is_instance<double_buffer, plain_t<T>> || is_instance<buffer_prefix, plain_t<T>>;
template <class T>
using if_buffer = std::enable_if_t<is_buffer<T>, int>;
template <class T>
using if_no_buffer = std::enable_if_t<!is_buffer<T>, int>;

/// Takes the types that forwarding references deduce.
template <class... Arguments>
constexpr void require_buffers() {
  static_assert((is_buffer<Arguments> && ...),
                "waveprim: the keys are in a double buffer, so the values must be in one too");
  static_assert((!is_instance<double_buffer, Arguments> && ...),
                "waveprim: a temporary double_buffer cannot tell where the result is; name it");
}

/// The buffer behind an argument, which a call takes by forwarding reference.
template <class T>
double_buffer<T>& buffer_of(double_buffer<T>& buffer) {
  return buffer;
}
template <class T, class Count>
double_buffer<T>& buffer_of(const buffer_prefix<T, Count>& prefix) {
  return *prefix.buffer;
}

/// The items in it that are to be sorted.
template <class T>
span<T> buffered_items(const double_buffer<T>& buffer) {
  return buffer.current();
}
template <class T, class Count>
auto buffered_items(const buffer_prefix<T, Count>& prefix) {
  return waveprim::first(prefix.buffer->current(), prefix.count);
}

}  // namespace detail

/// The first `count` items of a double buffer, which may be counted on the device. It refers to
/// `buffer`. The items past them stay as they are in both arrays.
template <class T, class Count>
detail::buffer_prefix<T, Count> first(double_buffer<T>& buffer, Count count) {
  return {&buffer, count};
}

}  // namespace waveprim
