#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/block/exchange.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Every scatter drops the items whose rank is outside the tile.
template <class T, int Width, int Items, bool TimeSlicing = false, int Height = 1, int Depth = 1,
          int Arch = HIPCUB_ARCH>
class BlockExchange
    : public detail::collective<
          typename waveprim::block_exchange<T, Width * Height * Depth, Items>::storage> {
  using native = waveprim::block_exchange<T, Width * Height * Depth, Items>;
  using layout = detail::layout;

 public:
  using BlockExchange::collective::collective;

  template <class Output>
  WAVEPRIM_DEVICE void StripedToBlocked(const T (&input)[Items], Output (&output)[Items]) const {
    detail::rearrange<layout::striped, layout::blocked>(native{this->shared()}, input, output);
  }

  template <class Output>
  WAVEPRIM_DEVICE void BlockedToStriped(const T (&input)[Items], Output (&output)[Items]) const {
    detail::rearrange<layout::blocked, layout::striped>(native{this->shared()}, input, output);
  }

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
  WAVEPRIM_DEVICE void ScatterToStriped(const T (&input)[Items], Output (&output)[Items],
                                        const Rank (&ranks)[Items]) const {
    detail::scatter<layout::striped>(native{this->shared()}, input, output, ranks);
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
  WAVEPRIM_DEVICE void ScatterToStriped(T (&items)[Items], const Rank (&ranks)[Items]) const {
    ScatterToStriped(items, items, ranks);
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
