#pragma once

#include "hipcub/detail/iterator_base.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Yields the same value everywhere.
template <class T, class Offset = std::ptrdiff_t>
class ConstantInputIterator
    : public detail::iterator_base<ConstantInputIterator<T, Offset>, Offset, T, Offset> {
 public:
  WAVEPRIM_HOST_DEVICE ConstantInputIterator(const T& value, Offset position = 0)
      : ConstantInputIterator::iterator_base(position), value_(value) {}

  WAVEPRIM_HOST_DEVICE T operator*() const { return value_; }
  WAVEPRIM_HOST_DEVICE const T* operator->() const { return &value_; }

 private:
  T value_;
};

template <class T, class Offset>
struct detail::iterator_twin<ConstantInputIterator<T, Offset>> {
  WAVEPRIM_HOST_DEVICE static native::constant_iterator<T> of(
      const ConstantInputIterator<T, Offset>& iterator) {
    return {*iterator};
  }
};

END_HIPCUB_NAMESPACE
