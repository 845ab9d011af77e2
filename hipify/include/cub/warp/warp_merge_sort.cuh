#include "hipcub/warp/warp_merge_sort.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/warp/warp_merge_sort.cuh>)
#include_next <cub/warp/warp_merge_sort.cuh>
#endif
