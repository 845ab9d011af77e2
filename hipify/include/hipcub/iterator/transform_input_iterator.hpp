#pragma once

#include "hipcub/detail/iterator_base.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Yields `function(item)` as a `T`.
template <class T, class Function, class Base, class Offset = std::ptrdiff_t>
class TransformInputIterator
    : public detail::iterator_base<TransformInputIterator<T, Function, Base, Offset>, Base, T,
                                   Offset> {
 public:
  WAVEPRIM_HOST_DEVICE TransformInputIterator(Base base, Function function)
      : TransformInputIterator::iterator_base(base), function_(function) {}

  WAVEPRIM_HOST_DEVICE T operator*() const { return function_(*this->position()); }
  WAVEPRIM_HOST_DEVICE const Function& function() const { return function_; }

 private:
  Function function_;
};

namespace detail {

template <class T, class Function>
struct giving {
  Function function;

  template <class Item>
  WAVEPRIM_DEVICE T operator()(Item item) {
    return function(item);
  }
};

template <class T, class Function, class Base, class Offset>
struct iterator_twin<TransformInputIterator<T, Function, Base, Offset>> {
  WAVEPRIM_HOST_DEVICE static auto of(
      const TransformInputIterator<T, Function, Base, Offset>& iterator) {
    auto base = detail::twin_of(iterator.position());
    return native::transform_iterator<decltype(base), giving<T, Function>>{
        base, giving<T, Function>{iterator.function()}};
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
