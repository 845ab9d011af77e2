#include "hipcub/block/block_radix_rank.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_radix_rank.cuh>)
#include_next <cub/block/block_radix_rank.cuh>
#endif
