#pragma once

#include "hipcub/detail/exchange.hpp"
#include "waveprim/warp/exchange.hpp"

BEGIN_HIPCUB_NAMESPACE

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

template <class T, int Items, int Width = HIPCUB_WARP_THREADS, int Arch = HIPCUB_ARCH,
          WarpExchangeAlgorithm Algorithm = WARP_EXCHANGE_SMEM>
class WarpExchange : public detail::exchange<waveprim::warp_exchange<T, Items, Width>, T, Items> {
 public:
  using WarpExchange::exchange::exchange;
};

END_HIPCUB_NAMESPACE
