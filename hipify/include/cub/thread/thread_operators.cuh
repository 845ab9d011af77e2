#include "hipcub/thread/thread_operators.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/thread/thread_operators.cuh>)
#include_next <cub/thread/thread_operators.cuh>
#endif
