#include "hipcub/block/block_reduce.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_reduce.cuh>)
#include_next <cub/block/block_reduce.cuh>
#endif
