// What all of hipCUB's iterators share, and how an iterator is handed to waveprim.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <ostream>

#if defined(THRUST_VERSION)
#include <thrust/iterator/iterator_categories.h>
#endif

#include "waveprim/platform/restore_macros.hpp"

#include "hipcub/util_type.hpp"
#include "waveprim/core/iterators.hpp"

BEGIN_HIPCUB_NAMESPACE
namespace detail {

/// Gives `Derived`, which has `*`, every other operator of a random-access iterator. All that
/// moves is a `Position`: another iterator, or a number.
template <class Derived, class Position, class Value, class Offset, class Reference = Value>
class iterator_base {
 public:
  using self_type = Derived;
  using value_type = Value;
  using difference_type = Offset;
  using reference = Reference;
  using pointer = std::add_pointer_t<Value>;
#if defined(THRUST_VERSION)
  // Thrust would take any other for an iterator over host memory.
  using iterator_category = ::thrust::random_access_device_iterator_tag;
#else
  using iterator_category = std::random_access_iterator_tag;
#endif

  WAVEPRIM_HOST_DEVICE const Position& position() const { return position_; }

  template <class Distance>
  WAVEPRIM_HOST_DEVICE Derived& operator+=(Distance distance) {
    position_ = static_cast<Position>(position_ + distance);
    return static_cast<Derived&>(*this);
  }
  template <class Distance>
  WAVEPRIM_HOST_DEVICE Derived& operator-=(Distance distance) {
    position_ = static_cast<Position>(position_ - distance);
    return static_cast<Derived&>(*this);
  }
  WAVEPRIM_HOST_DEVICE Derived& operator++() { return *this += 1; }
  WAVEPRIM_HOST_DEVICE Derived& operator--() { return *this -= 1; }
  WAVEPRIM_HOST_DEVICE Derived operator++(int) { return ++*this - 1; }
  WAVEPRIM_HOST_DEVICE Derived operator--(int) { return --*this + 1; }

  template <class Distance>
  WAVEPRIM_HOST_DEVICE Derived operator+(Distance distance) const {
    Derived moved = static_cast<const Derived&>(*this);
    return moved += distance;
  }
  WAVEPRIM_HOST_DEVICE friend Derived operator+(Offset distance, const Derived& iterator) {
    return iterator + distance;
  }

  /// One function for a distance and for an iterator, since some iterators convert from numbers.
  template <class Other>
  WAVEPRIM_HOST_DEVICE auto operator-(const Other& other) const {
    if constexpr (!std::is_same_v<Other, Derived>) {
      Derived moved = static_cast<const Derived&>(*this);
      return moved -= other;
    } else if constexpr (native::is_integer<Position>) {
      return static_cast<Offset>(static_cast<Offset>(position_) -
                                 static_cast<Offset>(other.position()));
    } else {
      return static_cast<Offset>(position_ - other.position());
    }
  }

  template <class Distance>
  WAVEPRIM_HOST_DEVICE decltype(auto) operator[](Distance distance) const {
    return *(*this + distance);
  }

  WAVEPRIM_HOST_DEVICE friend bool operator==(const Derived& a, const Derived& b) {
    return a.position() == b.position();
  }
  WAVEPRIM_HOST_DEVICE friend bool operator<(const Derived& a, const Derived& b) {
    return a.position() < b.position();
  }
  WAVEPRIM_HOST_DEVICE friend bool operator!=(const Derived& a, const Derived& b) {
    return !(a == b);
  }
  WAVEPRIM_HOST_DEVICE friend bool operator>(const Derived& a, const Derived& b) { return b < a; }
  WAVEPRIM_HOST_DEVICE friend bool operator<=(const Derived& a, const Derived& b) {
    return !(b < a);
  }
  WAVEPRIM_HOST_DEVICE friend bool operator>=(const Derived& a, const Derived& b) {
    return !(a < b);
  }

  friend std::ostream& operator<<(std::ostream& stream, const Derived& /*iterator*/) {
    return stream << "[iterator]";
  }

 protected:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  WAVEPRIM_HOST_DEVICE explicit iterator_base(Position position) : position_(position) {}

 private:
  Position position_;
};

/// Specialised for the iterators that waveprim has a twin of, which it reads 16 bytes at a time.
template <class Iterator, class = void>
struct iterator_twin {
  WAVEPRIM_HOST_DEVICE static Iterator of(const Iterator& iterator) { return iterator; }
};

template <class Iterator>
WAVEPRIM_HOST_DEVICE auto twin_of(Iterator iterator) {
  return iterator_twin<Iterator>::of(iterator);
}

/// Assigns to whatever an iterator gives, without first converting to its `value_type`.
template <class Iterator>
struct through_proxies {
  Iterator proxies;

  WAVEPRIM_DEVICE auto operator[](std::int64_t index) const { return proxies[index]; }
  WAVEPRIM_HOST_DEVICE through_proxies operator+(std::int64_t distance) const {
    return {proxies + distance};
  }
};

/// waveprim's own transform iterator would apply the function to what is written.
template <class Iterator>
WAVEPRIM_HOST_DEVICE auto output_twin_of(Iterator iterator) {
  if constexpr (native::is_instance<native::transform_iterator,
                                    decltype(detail::twin_of(iterator))> &&
                !native::is_instance<native::transform_iterator, Iterator>) {
    return through_proxies<Iterator>{iterator};
  } else {
    return detail::twin_of(iterator);
  }
}

}  // namespace detail
END_HIPCUB_NAMESPACE
