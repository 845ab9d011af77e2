#pragma once

#include "hipcub/detail/iterator_base.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Yields `first`, `first + 1` and so on.
template <class T, class Offset = std::ptrdiff_t>
class CountingInputIterator
    : public detail::iterator_base<CountingInputIterator<T, Offset>, T, T, Offset> {
 public:
  WAVEPRIM_HOST_DEVICE CountingInputIterator(const T& first)
      : CountingInputIterator::iterator_base(first) {}

  WAVEPRIM_HOST_DEVICE T operator*() const { return this->position(); }
  WAVEPRIM_HOST_DEVICE const T* operator->() const { return &this->position(); }
};

template <class T, class Offset>
struct detail::iterator_twin<CountingInputIterator<T, Offset>,
                             std::enable_if_t<detail::native::is_integer<T>>> {
  WAVEPRIM_HOST_DEVICE static native::counting_iterator<T> of(
      const CountingInputIterator<T, Offset>& iterator) {
    return {*iterator};
  }
};

END_HIPCUB_NAMESPACE
