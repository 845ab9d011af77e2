#include "hipcub/warp/warp_exchange.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/warp/warp_exchange.cuh>)
#include_next <cub/warp/warp_exchange.cuh>
#endif
