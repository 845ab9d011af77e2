#pragma once

#include "hipcub/detail/iterator_base.hpp"
#include "hipcub/thread/thread_store.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

template <CacheStoreModifier Modifier, class T>
struct modified_store {
  T* target;

  WAVEPRIM_DEVICE void operator=(const T& item) const {
    hipcub::ThreadStore<Modifier>(target, item);
  }
};

}  // namespace detail

/// Writes an array with `ThreadStore`.
template <CacheStoreModifier Modifier, class T, class Offset = std::ptrdiff_t>
class CacheModifiedOutputIterator
    : public detail::iterator_base<CacheModifiedOutputIterator<Modifier, T, Offset>, T*, void,
                                   Offset, detail::modified_store<Modifier, T>> {
 public:
  WAVEPRIM_HOST_DEVICE CacheModifiedOutputIterator(T* items)
      : CacheModifiedOutputIterator::iterator_base(items) {}

  WAVEPRIM_HOST_DEVICE detail::modified_store<Modifier, T> operator*() const {
    return {this->position()};
  }
};

END_HIPCUB_NAMESPACE
