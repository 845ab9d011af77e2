#include "hipcub/grid/grid_mapping.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/grid/grid_mapping.cuh>)
#include_next <cub/grid/grid_mapping.cuh>
#endif
