#include "hipcub/grid/grid_even_share.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/grid/grid_even_share.cuh>)
#include_next <cub/grid/grid_even_share.cuh>
#endif
