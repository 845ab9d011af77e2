#include "hipcub/block/block_discontinuity.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_discontinuity.cuh>)
#include_next <cub/block/block_discontinuity.cuh>
#endif
