#pragma once

#include "hipcub/detail/iterator_base.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

struct any_item {
  template <class T>
  WAVEPRIM_HOST_DEVICE void operator=(const T& /*item*/) const {}
};

}  // namespace detail

/// Drops what is written to it.
template <class Offset = std::ptrdiff_t>
class DiscardOutputIterator
    : public detail::iterator_base<DiscardOutputIterator<Offset>, Offset, void, Offset, void> {
 public:
  WAVEPRIM_HOST_DEVICE DiscardOutputIterator(Offset position = 0)
      : DiscardOutputIterator::iterator_base(position) {}

  WAVEPRIM_HOST_DEVICE detail::any_item operator*() const { return {}; }
};

template <class Offset>
struct detail::iterator_twin<DiscardOutputIterator<Offset>> {
  WAVEPRIM_HOST_DEVICE static native::discard_iterator of(
      const DiscardOutputIterator<Offset>& /*iterator*/) {
    return {};
  }
};

END_HIPCUB_NAMESPACE
