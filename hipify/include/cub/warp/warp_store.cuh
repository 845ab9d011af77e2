#include "hipcub/warp/warp_store.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/warp/warp_store.cuh>)
#include_next <cub/warp/warp_store.cuh>
#endif
