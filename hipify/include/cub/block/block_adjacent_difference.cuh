#include "hipcub/block/block_adjacent_difference.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_adjacent_difference.cuh>)
#include_next <cub/block/block_adjacent_difference.cuh>
#endif
