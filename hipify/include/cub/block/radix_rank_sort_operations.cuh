#include "hipcub/block/radix_rank_sort_operations.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/radix_rank_sort_operations.cuh>)
#include_next <cub/block/radix_rank_sort_operations.cuh>
#endif
