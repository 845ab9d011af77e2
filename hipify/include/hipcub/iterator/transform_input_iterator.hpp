#pragma once

#include "hipcub/detail/iterator_base.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Yields `function(item)` as a `T`. If that is a reference or a proxy, it serves as an output too.
template <class T, class Function, class Base, class Offset = std::ptrdiff_t>
class TransformInputIterator
    : public detail::iterator_base<TransformInputIterator<T, Function, Base, Offset>, Base,
                                   detail::native::plain_t<T>, Offset, T> {
 public:
  WAVEPRIM_HOST_DEVICE TransformInputIterator(Base base, Function function)
      : TransformInputIterator::iterator_base(base), function_(function) {}

  WAVEPRIM_HOST_DEVICE T operator*() const {
    Function function = function_;  // Its call operator need not be const.
    return function(*this->position());
  }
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
struct iterator_twin<TransformInputIterator<T, Function, Base, Offset>,
                     std::enable_if_t<!std::is_reference_v<T>>> {
  WAVEPRIM_HOST_DEVICE static auto of(
      const TransformInputIterator<T, Function, Base, Offset>& iterator) {
    auto base = detail::twin_of(iterator.position());
    return native::transform_iterator<decltype(base), giving<T, Function>>{
        base, giving<T, Function>{iterator.function()}};
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
