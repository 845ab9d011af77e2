#include "hipcub/block/block_load.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_load.cuh>)
#include_next <cub/block/block_load.cuh>
#endif
