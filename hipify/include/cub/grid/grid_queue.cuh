#include "hipcub/grid/grid_queue.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/grid/grid_queue.cuh>)
#include_next <cub/grid/grid_queue.cuh>
#endif
