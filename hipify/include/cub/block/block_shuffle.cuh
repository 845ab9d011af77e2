#include "hipcub/block/block_shuffle.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_shuffle.cuh>)
#include_next <cub/block/block_shuffle.cuh>
#endif
