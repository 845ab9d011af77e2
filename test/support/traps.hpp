// Checks that a kernel stops itself, where going on would give a wrong result.
#pragma once

#include "support/checks.hpp"

namespace support {

/// Runs `work` in a process of its own, since a GPU that has trapped serves that process no longer.
inline void expect_trap(const std::function<void()>& work) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run_to_the_end = [&] {
    try {
      work();
      check_hip(hipDeviceSynchronize());
    } catch (const std::runtime_error&) {
      std::abort();  // CUDA reports a trap as an error, where HIP and the simulator end the
                     // process.
    }
  };
  EXPECT_DEATH(run_to_the_end(), wavesim::active() ? "wavesim: .*trap" : "");
}

}  // namespace support
