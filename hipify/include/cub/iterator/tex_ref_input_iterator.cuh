// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/iterator/tex_ref_input_iterator.cuh>)
#include_next <cub/iterator/tex_ref_input_iterator.cuh>
#else
#include "hipcub/iterator/tex_ref_input_iterator.hpp"
#endif
