#include "hipcub/block/block_scan.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_scan.cuh>)
#include_next <cub/block/block_scan.cuh>
#endif
