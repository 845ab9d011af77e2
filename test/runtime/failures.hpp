// Makes each allocation, launch and memset of a call fail in turn. Only the simulator can.
#pragma once

#include "support/checks.hpp"

namespace support {

/// Hands out dirty, misaligned memory, and counts its calls.
struct counting_allocator {
  device_array<unsigned char> memory{1 << 21, 3};
  bool refuses = false;
  int allocations = 0;
  std::size_t outstanding = 0;

  void* allocate(std::size_t bytes, hipStream_t /*stream*/) {
    ++allocations;
    outstanding += refuses ? 0 : bytes;
    return refuses ? nullptr : memory.data() + memory.size() - bytes;
  }
  void deallocate(void* /*pointer*/, std::size_t bytes, hipStream_t /*stream*/) {
    outstanding -= bytes;
  }
};

/// A call, and how to judge it. Only `call` may allocate device memory.
struct fallible_call {
  const char* name;
  std::function<void()> reset;
  std::function<wp::status(wp::context&)> call;
  std::function<void()> expect_right;
  std::function<void()> expect_nothing_written;
};

/// At each of the `points` that `fail_after` counts, a call on a new context must be `judge`d, leak
/// nothing, and leave the context fit for the next.
inline void fail_in_turn(const fallible_call& subject, const std::function<wp::context()>& make,
                         std::uint64_t points, void (*fail_after)(unsigned),
                         const std::function<void(const wp::status&, unsigned)>& judge) {
  for (unsigned point = 0; point < points && !testing::Test::HasFailure(); ++point) {
    SCOPED_TRACE("point " + std::to_string(point) + " of " + std::to_string(points));
    wavesim::reset_counters();
    {
      wp::context ctx = make();
      subject.reset();
      fail_after(point);
      const wp::status failed = subject.call(ctx);
      wavesim::cancel_failures();
      judge(failed, point);
      subject.reset();
      ASSERT_TRUE(succeeds(subject.call(ctx)));
      subject.expect_right();
    }
    const wavesim::counters counted = wavesim::read_counters();
    EXPECT_EQ(counted.frees, counted.allocations);
  }
}

inline void fail_at_every_point(const fallible_call& subject, hipStream_t queue) {
  wp::context{}.release().check();  // Frees what the graphs of other tests have left.
  const auto judge_allocation = [&](const wp::status& failed, unsigned /*point*/) {
    EXPECT_TRUE(fails_with(failed, wp::errc::scratch, {subject.name, "allocate"}));
    EXPECT_EQ(failed.hip_error(), hipErrorOutOfMemory);
    subject.expect_nothing_written();
  };
  const auto judge_launch = [&](const wp::status& failed, unsigned point) {
    EXPECT_TRUE(fails_with(failed, wp::errc::runtime, {subject.name, "cannot"}));
    EXPECT_EQ(failed.hip_error(), hipErrorLaunchFailure);
    if (point == 0) {
      subject.expect_nothing_written();
    }
  };
  const auto with_contexts_from = [&](const std::function<wp::context()>& make) {
    subject.reset();
    wavesim::reset_counters();
    {
      wp::context ctx = make();
      ASSERT_TRUE(succeeds(subject.call(ctx)));
    }
    const wavesim::counters clean = wavesim::read_counters();
    ASSERT_GT(clean.launches + clean.memsets, 0U);
    fail_in_turn(subject, make, clean.allocations, wavesim::fail_allocation_after,
                 judge_allocation);
    fail_in_turn(subject, make, clean.launches + clean.memsets, wavesim::fail_launch_after,
                 judge_launch);
  };

  with_contexts_from([&] { return wp::context{queue}; });
  counting_allocator allocator;
  with_contexts_from([&] { return wp::context{queue, allocator}; });
  EXPECT_EQ(allocator.outstanding, 0U);
}

}  // namespace support
