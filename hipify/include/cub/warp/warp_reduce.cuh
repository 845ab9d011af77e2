#include "hipcub/warp/warp_reduce.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/warp/warp_reduce.cuh>)
#include_next <cub/warp/warp_reduce.cuh>
#endif
