#include "hipcub/block/block_raking_layout.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_raking_layout.cuh>)
#include_next <cub/block/block_raking_layout.cuh>
#endif
