// The four iterators that CUB 3 leaves to Thrust and libcu++, for machines that have neither.
#pragma once

#include "hipcub/iterator/constant_input_iterator.hpp"
#include "hipcub/iterator/counting_input_iterator.hpp"
#include "hipcub/iterator/discard_output_iterator.hpp"
#include "hipcub/iterator/transform_input_iterator.hpp"

BEGIN_HIPCUB_NAMESPACE
namespace detail {
namespace iterator_stand_ins {

struct use_default {};

template <class T, class... Unused>
struct counting_iterator : iterator_base<counting_iterator<T, Unused...>, T, T, std::ptrdiff_t> {
  WAVEPRIM_HOST_DEVICE explicit counting_iterator(T first = {})
      : counting_iterator::iterator_base(first) {}

  WAVEPRIM_HOST_DEVICE T operator*() const { return this->position(); }
};

template <class T, class... Unused>
struct constant_iterator
    : iterator_base<constant_iterator<T, Unused...>, std::ptrdiff_t, T, std::ptrdiff_t> {
  WAVEPRIM_HOST_DEVICE constant_iterator(T value = {}, std::ptrdiff_t position = 0)
      : constant_iterator::iterator_base(position), value_(value) {}

  WAVEPRIM_HOST_DEVICE T operator*() const { return value_; }

 private:
  T value_;
};

template <class Unused = use_default>
struct discard_iterator
    : iterator_base<discard_iterator<Unused>, std::ptrdiff_t, void, std::ptrdiff_t, void> {
  WAVEPRIM_HOST_DEVICE discard_iterator(std::ptrdiff_t position = 0)
      : discard_iterator::iterator_base(position) {}

  WAVEPRIM_HOST_DEVICE any_item operator*() const { return {}; }
};

/// `Reference`, or by default what the function gives.
template <class Function, class Base, class Reference>
struct reference_of : native::type_tag<Reference> {};
template <class Function, class Base>
struct reference_of<Function, Base, use_default>
    : native::type_tag<decltype(std::declval<Function&>()(*std::declval<Base&>()))> {};

template <class Function, class Base, class Reference = use_default, class Value = use_default,
          class Result = typename reference_of<Function, Base, Reference>::type>
struct transform_iterator
    : iterator_base<
          transform_iterator<Function, Base, Reference, Value, Result>, Base,
          std::conditional_t<std::is_same_v<Value, use_default>, native::plain_t<Result>, Value>,
          std::ptrdiff_t, Result> {
  WAVEPRIM_HOST_DEVICE transform_iterator(Base base, Function function)
      : transform_iterator::iterator_base(base), function_(function) {}

  WAVEPRIM_HOST_DEVICE Result operator*() const { return functor()(*base()); }
  WAVEPRIM_HOST_DEVICE const Base& base() const { return this->position(); }
  WAVEPRIM_HOST_DEVICE Function functor() const { return function_; }

 private:
  Function function_;
};

template <class T>
WAVEPRIM_HOST_DEVICE counting_iterator<T> make_counting_iterator(T first) {
  return counting_iterator<T>{first};
}

template <class T>
WAVEPRIM_HOST_DEVICE constant_iterator<T> make_constant_iterator(T value,
                                                                 std::ptrdiff_t position = 0) {
  return {value, position};
}

WAVEPRIM_HOST_DEVICE discard_iterator<> make_discard_iterator(std::ptrdiff_t position = 0) {
  return {position};
}

template <class Base, class Function>
WAVEPRIM_HOST_DEVICE transform_iterator<Function, Base> make_transform_iterator(Base base,
                                                                                Function function) {
  return {base, function};
}

}  // namespace iterator_stand_ins

// Twins for any library's iterators of these kinds.

template <class Iterator>
struct counting_twin {
  WAVEPRIM_HOST_DEVICE static auto of(const Iterator& iterator) {
    return detail::twin_of(CountingInputIterator<typename Iterator::value_type>{*iterator});
  }
};

template <class Iterator>
struct constant_twin {
  WAVEPRIM_HOST_DEVICE static native::constant_iterator<typename Iterator::value_type> of(
      const Iterator& iterator) {
    return {*iterator};
  }
};

struct discard_twin {
  template <class Iterator>
  WAVEPRIM_HOST_DEVICE static native::discard_iterator of(const Iterator& /*iterator*/) {
    return {};
  }
};

template <class Iterator>
struct transform_twin {
  WAVEPRIM_HOST_DEVICE static auto of(const Iterator& iterator) {
    if constexpr (std::is_same_v<typename Iterator::reference, typename Iterator::value_type>) {
      using twin =
          TransformInputIterator<typename Iterator::value_type, decltype(iterator.functor()),
                                 native::plain_t<decltype(iterator.base())>>;
      return detail::twin_of(twin{iterator.base(), iterator.functor()});
    } else {
      return iterator;
    }
  }
};

template <class... Types>
struct iterator_twin<iterator_stand_ins::counting_iterator<Types...>>
    : counting_twin<iterator_stand_ins::counting_iterator<Types...>> {};
template <class... Types>
struct iterator_twin<iterator_stand_ins::constant_iterator<Types...>>
    : constant_twin<iterator_stand_ins::constant_iterator<Types...>> {};
template <class Unused>
struct iterator_twin<iterator_stand_ins::discard_iterator<Unused>> : discard_twin {};
template <class... Types>
struct iterator_twin<iterator_stand_ins::transform_iterator<Types...>>
    : transform_twin<iterator_stand_ins::transform_iterator<Types...>> {};

}  // namespace detail
END_HIPCUB_NAMESPACE
