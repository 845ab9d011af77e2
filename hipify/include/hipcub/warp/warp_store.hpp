#pragma once

#include "hipcub/detail/transfer.hpp"

BEGIN_HIPCUB_NAMESPACE

enum WarpStoreAlgorithm {
  WARP_STORE_DIRECT,
  WARP_STORE_STRIPED,
  WARP_STORE_VECTORIZE,
  WARP_STORE_TRANSPOSE
};

template <class T, int Items, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT,
          int Width = HIPCUB_WARP_THREADS, int Arch = HIPCUB_ARCH>
struct WarpStore : detail::storer<detail::native::warp_team<Width>, T, Items, Algorithm> {
  using WarpStore::storer::storer;
};

END_HIPCUB_NAMESPACE
