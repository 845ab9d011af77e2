#pragma once

#include "hipcub/detail/neighbours.hpp"

BEGIN_HIPCUB_NAMESPACE

template <class T, int Width, int Height = 1, int Depth = 1, int Arch = HIPCUB_ARCH>
struct BlockDiscontinuity : detail::flagger<T, Width * Height * Depth, false> {
  using BlockDiscontinuity::flagger::flagger;
};

END_HIPCUB_NAMESPACE
