#include "hipcub/block/block_run_length_decode.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/block/block_run_length_decode.cuh>)
#include_next <cub/block/block_run_length_decode.cuh>
#endif
