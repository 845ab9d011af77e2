#pragma once

#include "hipcub/detail/iterator_base.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Reads the array that it is bound to with plain loads, since CDNA 3 has no textures.
template <class T, class Offset = std::ptrdiff_t>
class TexObjInputIterator
    : public detail::iterator_base<TexObjInputIterator<T, Offset>, const T*, T, Offset> {
 public:
  WAVEPRIM_HOST_DEVICE TexObjInputIterator(const T* items = nullptr)
      : TexObjInputIterator::iterator_base(items) {}

  hipError_t BindTexture(const T* items, std::size_t /*bytes*/ = SIZE_MAX, std::size_t first = 0) {
    *this = {items + first};
    return hipSuccess;
  }

  hipError_t UnbindTexture() { return BindTexture(nullptr); }

  WAVEPRIM_HOST_DEVICE T operator*() const { return *this->position(); }
  WAVEPRIM_HOST_DEVICE const T* operator->() const { return this->position(); }
};

template <class T, class Offset>
struct detail::iterator_twin<TexObjInputIterator<T, Offset>> {
  WAVEPRIM_HOST_DEVICE static const T* of(const TexObjInputIterator<T, Offset>& iterator) {
    return iterator.position();
  }
};

END_HIPCUB_NAMESPACE
