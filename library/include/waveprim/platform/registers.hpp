// Helps a compiler to see when registers are free.
#pragma once

#include "waveprim/platform/target.hpp"

namespace waveprim::detail::platform {

/// Follows the declaration of variables that only some threads will set. Unless they are set here,
/// ptxas keeps their registers for the whole of any loop around them.
template <class... Types>
WAVEPRIM_DEVICE void start_unset([[maybe_unused]] Types&... variables) {
#if WAVEPRIM_NVIDIA
  (__builtin_memset(static_cast<void*>(&variables), 0, sizeof variables), ...);
#endif
}

}  // namespace waveprim::detail::platform
