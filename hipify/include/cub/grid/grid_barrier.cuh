#include "hipcub/grid/grid_barrier.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/grid/grid_barrier.cuh>)
#include_next <cub/grid/grid_barrier.cuh>
#endif
