#include "hipcub/block/block_histogram.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_histogram.cuh>)
#include_next <cub/block/block_histogram.cuh>
#endif
