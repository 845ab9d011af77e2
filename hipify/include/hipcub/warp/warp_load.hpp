#pragma once

#include "hipcub/detail/transfer.hpp"

BEGIN_HIPCUB_NAMESPACE

enum WarpLoadAlgorithm {
  WARP_LOAD_DIRECT,
  WARP_LOAD_STRIPED,
  WARP_LOAD_VECTORIZE,
  WARP_LOAD_TRANSPOSE
};

template <class T, int Items, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT,
          int Width = HIPCUB_WARP_THREADS, int Arch = HIPCUB_ARCH>
struct WarpLoad : detail::loader<detail::native::warp_team<Width>, T, Items, Algorithm> {
  using WarpLoad::loader::loader;
};

END_HIPCUB_NAMESPACE
