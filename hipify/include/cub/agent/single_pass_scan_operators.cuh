#include "hipcub/agent/single_pass_scan_operators.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/agent/single_pass_scan_operators.cuh>)
#include_next <cub/agent/single_pass_scan_operators.cuh>
#endif
