#pragma once

#include "hipcub/detail/exchange.hpp"
#include "waveprim/block/exchange.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Every scatter drops the items whose rank is outside the tile.
template <class T, int Width, int Items, bool TimeSlicing = false, int Height = 1, int Depth = 1,
          int Arch = HIPCUB_ARCH>
class BlockExchange
    : public detail::exchange<waveprim::block_exchange<T, Width * Height * Depth, Items>, T,
                              Items> {
  using native = waveprim::block_exchange<T, Width * Height * Depth, Items>;
  using base = detail::exchange<native, T, Items>;
  using layout = detail::layout;

 public:
  using base::base;
  using base::BlockedToStriped;
  using base::ScatterToStriped;
  using base::StripedToBlocked;

  template <class Output>
  WAVEPRIM_DEVICE void WarpStripedToBlocked(const T (&input)[Items],
                                            Output (&output)[Items]) const {
    detail::rearrange<layout::warp_striped, layout::blocked>(native{this->shared()}, input, output);
  }

  template <class Output>
  WAVEPRIM_DEVICE void BlockedToWarpStriped(const T (&input)[Items],
                                            Output (&output)[Items]) const {
    detail::rearrange<layout::blocked, layout::warp_striped>(native{this->shared()}, input, output);
  }

  template <class Output, class Rank>
  WAVEPRIM_DEVICE void ScatterToBlocked(const T (&input)[Items], Output (&output)[Items],
                                        const Rank (&ranks)[Items]) const {
    detail::scatter<layout::blocked>(native{this->shared()}, input, output, ranks);
  }

  template <class Output, class Rank>
  WAVEPRIM_DEVICE void ScatterToStripedGuarded(const T (&input)[Items], Output (&output)[Items],
                                               const Rank (&ranks)[Items]) const {
    detail::scatter<layout::striped>(native{this->shared()}, input, output, ranks);
  }

  template <class Output, class Rank, class Flag>
  WAVEPRIM_DEVICE void ScatterToStripedFlagged(const T (&input)[Items], Output (&output)[Items],
                                               const Rank (&ranks)[Items],
                                               const Flag (&flags)[Items]) const {
    detail::scatter<layout::striped>(native{this->shared()}, input, output, ranks,
                                     waveprim::only_if(flags));
  }

  // The same in place.

  WAVEPRIM_DEVICE void StripedToBlocked(T (&items)[Items]) const { StripedToBlocked(items, items); }
  WAVEPRIM_DEVICE void BlockedToStriped(T (&items)[Items]) const { BlockedToStriped(items, items); }
  WAVEPRIM_DEVICE void WarpStripedToBlocked(T (&items)[Items]) const {
    WarpStripedToBlocked(items, items);
  }
  WAVEPRIM_DEVICE void BlockedToWarpStriped(T (&items)[Items]) const {
    BlockedToWarpStriped(items, items);
  }

  template <class Rank>
  WAVEPRIM_DEVICE void ScatterToBlocked(T (&items)[Items], const Rank (&ranks)[Items]) const {
    ScatterToBlocked(items, items, ranks);
  }

  template <class Rank>
  WAVEPRIM_DEVICE void ScatterToStripedGuarded(T (&items)[Items],
                                               const Rank (&ranks)[Items]) const {
    ScatterToStripedGuarded(items, items, ranks);
  }

  template <class Rank, class Flag>
  WAVEPRIM_DEVICE void ScatterToStripedFlagged(T (&items)[Items], const Rank (&ranks)[Items],
                                               const Flag (&flags)[Items]) const {
    ScatterToStripedFlagged(items, items, ranks, flags);
  }
};

END_HIPCUB_NAMESPACE
