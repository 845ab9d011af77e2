#include "hipcub/block/block_exchange.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_exchange.cuh>)
#include_next <cub/block/block_exchange.cuh>
#endif
