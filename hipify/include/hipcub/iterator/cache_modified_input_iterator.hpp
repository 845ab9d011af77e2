#pragma once

#include "hipcub/detail/iterator_base.hpp"
#include "hipcub/thread/thread_load.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Reads an array with `ThreadLoad`.
template <CacheLoadModifier Modifier, class T, class Offset = std::ptrdiff_t>
class CacheModifiedInputIterator
    : public detail::iterator_base<CacheModifiedInputIterator<Modifier, T, Offset>, const T*,
                                   std::remove_cv_t<T>, Offset> {
 public:
  WAVEPRIM_HOST_DEVICE CacheModifiedInputIterator(const T* items)
      : CacheModifiedInputIterator::iterator_base(items) {}

  WAVEPRIM_DEVICE std::remove_cv_t<T> operator*() const {
    return hipcub::ThreadLoad<Modifier>(this->position());
  }
  WAVEPRIM_HOST_DEVICE const T* operator->() const { return this->position(); }
};

template <CacheLoadModifier Modifier, class T, class Offset>
struct detail::iterator_twin<CacheModifiedInputIterator<Modifier, T, Offset>,
                             std::enable_if_t<!detail::loads_past_caches<Modifier>>> {
  WAVEPRIM_HOST_DEVICE static const T* of(
      const CacheModifiedInputIterator<Modifier, T, Offset>& iterator) {
    return iterator.position();
  }
};

END_HIPCUB_NAMESPACE
