#include "hipcub/thread/thread_scan.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/thread/thread_scan.cuh>)
#include_next <cub/thread/thread_scan.cuh>
#endif
