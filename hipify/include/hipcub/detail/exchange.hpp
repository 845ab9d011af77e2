// What the exchanges of a warp and of a block share.
#pragma once

#include "hipcub/detail/collective.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// Moves an array that is arranged like `From` into one that is arranged like `To`.
template <layout From, layout To, class Exchange, class T, class Output, int Items>
WAVEPRIM_DEVICE void rearrange(const Exchange& exchange, const T (&input)[Items],
                               Output (&output)[Items]) {
  native::tile<From, T, Items> before;
  native::tile<To, T, Items> after;
  detail::copy_items<Items>(input, before);
  exchange.rearrange(before, after);
  detail::copy_items<Items>(after, output);
}

template <layout To, class Exchange, class T, class Output, class Rank, int Items, class... Options>
WAVEPRIM_DEVICE void scatter(const Exchange& exchange, const T (&input)[Items],
                             Output (&output)[Items], const Rank (&ranks)[Items],
                             Options... options) {
  native::tile<To, T, Items> after;
  exchange.scatter(input, after, ranks, options...);
  detail::copy_items<Items>(after, output);
}

template <class Native, class T, int Items>
class exchange : public collective<typename Native::storage> {
 public:
  using exchange::collective::collective;

  template <class Output>
  WAVEPRIM_DEVICE void StripedToBlocked(const T (&input)[Items], Output (&output)[Items]) const {
    detail::rearrange<layout::striped, layout::blocked>(Native{this->shared()}, input, output);
  }

  template <class Output>
  WAVEPRIM_DEVICE void BlockedToStriped(const T (&input)[Items], Output (&output)[Items]) const {
    detail::rearrange<layout::blocked, layout::striped>(Native{this->shared()}, input, output);
  }

  template <class Output, class Rank>
  WAVEPRIM_DEVICE void ScatterToStriped(const T (&input)[Items], Output (&output)[Items],
                                        const Rank (&ranks)[Items]) const {
    detail::scatter<layout::striped>(Native{this->shared()}, input, output, ranks);
  }

  template <class Rank>
  WAVEPRIM_DEVICE void ScatterToStriped(T (&items)[Items], const Rank (&ranks)[Items]) const {
    ScatterToStriped(items, items, ranks);
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
