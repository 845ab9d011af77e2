#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/warp/exchange.hpp"

BEGIN_HIPCUB_NAMESPACE

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

template <class T, int Items, int Width = HIPCUB_WARP_THREADS, int Arch = HIPCUB_ARCH,
          WarpExchangeAlgorithm Algorithm = WARP_EXCHANGE_SMEM>
class WarpExchange
    : public detail::collective<typename waveprim::warp_exchange<T, Items, Width>::storage> {
  using native = waveprim::warp_exchange<T, Items, Width>;
  using layout = detail::layout;

 public:
  using WarpExchange::collective::collective;

  template <class Output>
  WAVEPRIM_DEVICE void StripedToBlocked(const T (&input)[Items], Output (&output)[Items]) const {
    detail::rearrange<layout::striped, layout::blocked>(native{this->shared()}, input, output);
  }

  template <class Output>
  WAVEPRIM_DEVICE void BlockedToStriped(const T (&input)[Items], Output (&output)[Items]) const {
    detail::rearrange<layout::blocked, layout::striped>(native{this->shared()}, input, output);
  }

  template <class Output, class Rank>
  WAVEPRIM_DEVICE void ScatterToStriped(const T (&input)[Items], Output (&output)[Items],
                                        const Rank (&ranks)[Items]) const {
    detail::scatter<layout::striped>(native{this->shared()}, input, output, ranks);
  }

  template <class Rank>
  WAVEPRIM_DEVICE void ScatterToStriped(T (&items)[Items], const Rank (&ranks)[Items]) const {
    ScatterToStriped(items, items, ranks);
  }
};

END_HIPCUB_NAMESPACE
