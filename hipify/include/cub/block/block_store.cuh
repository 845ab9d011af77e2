#include "hipcub/block/block_store.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_store.cuh>)
#include_next <cub/block/block_store.cuh>
#endif
