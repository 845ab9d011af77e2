#include "hipcub/warp/warp_scan.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/warp/warp_scan.cuh>)
#include_next <cub/warp/warp_scan.cuh>
#endif
