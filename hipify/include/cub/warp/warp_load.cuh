#include "hipcub/warp/warp_load.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/warp/warp_load.cuh>)
#include_next <cub/warp/warp_load.cuh>
#endif
