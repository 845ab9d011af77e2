// What scripts/lib/precompile and the linter parse only once. No header of the project is here, so
// that editing one rebuilds only the files that use it.
#pragma once

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <iostream>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <vector>

#if defined(GTEST_HAS_PTHREAD)
#include <gtest/gtest.h>
#endif
