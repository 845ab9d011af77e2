#pragma once

#include "hipcub/detail/iterator_base.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Yields pairs of an index and the item there.
template <class Base, class Offset = std::ptrdiff_t, class Value = detail::native::item_t<Base>>
class ArgIndexInputIterator
    : public detail::iterator_base<ArgIndexInputIterator<Base, Offset, Value>, Offset,
                                   KeyValuePair<Offset, Value>, Offset> {
 public:
  WAVEPRIM_HOST_DEVICE ArgIndexInputIterator(Base base, Offset position = 0)
      : ArgIndexInputIterator::iterator_base(position), base_(base) {}

  WAVEPRIM_HOST_DEVICE KeyValuePair<Offset, Value> operator*() const {
    return {this->position(), static_cast<Value>(base_[this->position()])};
  }

  /// Makes the current item index 0.
  WAVEPRIM_HOST_DEVICE void normalize() { *this = {base_ + this->position()}; }

 private:
  Base base_;
};

END_HIPCUB_NAMESPACE
