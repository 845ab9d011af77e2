// The runtime: streams, events, graphs, devices, limits and errors.
#include <thread>

#include "support.hpp"

namespace wavesim::testing {

// Clang 15 folds away device variables in an unnamed namespace.
__device__ int table[4] = {1, 2, 3, 4};
__device__ int* table_entry = &table[2];
__constant__ int factor;

namespace {

// The order of the calls shows in the digits.
__global__ void append_digit(int* number, int digit) { *number = *number * 10 + digit; }

__global__ __launch_bounds__(128) void bounded() {}

__global__ void scale_entry() { *table_entry *= factor; }

// The number is in pinned memory, so that a test can look without making anything run.
class runtime : public ::testing::Test {
 protected:
  runtime() {
    check(hipHostMalloc(&number, sizeof(int)));
    *number = 0;
    check(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
    check(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
    check(hipEventCreate(&event));
  }

  ~runtime() override {
    EXPECT_EQ(hipEventDestroy(event), hipSuccess);
    EXPECT_EQ(hipStreamDestroy(first), hipSuccess);
    EXPECT_EQ(hipStreamDestroy(second), hipSuccess);
    EXPECT_EQ(hipHostFree(number), hipSuccess);
  }

  hipError_t append(int digit, hipStream_t stream) {
    static_cast<void>(hipGetLastError());  // HIP 7 keeps an earlier call's.
    append_digit<<<1, 1, 0, stream>>>(number, digit);
    return hipGetLastError();
  }

  int* number = nullptr;
  hipStream_t first = nullptr;
  hipStream_t second = nullptr;
  hipEvent_t event = nullptr;
};

TEST_F(runtime, work_runs_only_when_waited_for) {
  check(append(1, first));
  check(append(2, second));
  EXPECT_EQ(*number, 0);
  check(hipStreamSynchronize(second));
  EXPECT_EQ(*number, 2);
  check(hipDeviceSynchronize());
  EXPECT_EQ(*number, 21);
}

TEST_F(runtime, events_order_streams) {
  check(append(1, first));
  check(hipEventRecord(event, first));
  check(append(3, first));
  check(hipStreamWaitEvent(second, event, 0));
  check(append(2, second));
  check(hipStreamSynchronize(second));
  EXPECT_EQ(*number, 12);
  EXPECT_EQ(hipEventQuery(event), hipSuccess);
  EXPECT_EQ(hipStreamQuery(first), hipErrorNotReady);
  EXPECT_EQ(hipStreamQuery(first), hipSuccess);
  EXPECT_EQ(*number, 123);
  float milliseconds = 0;
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, event, event), hipErrorNotSupported);
}

TEST_F(runtime, the_default_stream_takes_turns_with_blocking_streams) {
  hipStream_t blocking = nullptr;
  check(hipStreamCreate(&blocking));
  check(append(9, first));
  check(append(1, blocking));
  check(append(2, nullptr));
  check(append(3, blocking));
  check(hipStreamDestroy(blocking));
  check(hipStreamSynchronize(nullptr));
  EXPECT_EQ(*number, 123);
  EXPECT_EQ(append(4, blocking), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipStreamSynchronize(blocking), hipErrorContextIsDestroyed);
}

TEST_F(runtime, pageable_copies_do_not_outlive_their_call) {
  int* cell = nullptr;
  check(hipMallocAsync(reinterpret_cast<void**>(&cell), sizeof(int), first));
  reset_counters();
  int value = 4;
  check(hipMemcpyAsync(cell, &value, sizeof value, hipMemcpyHostToDevice, first));
  value = 0;
  append_digit<<<1, 1, 0, first>>>(cell, 2);
  check(hipMemcpyAsync(&value, cell, sizeof value, hipMemcpyDeviceToHost, first));
  EXPECT_EQ(value, 42);
  EXPECT_EQ(hipMemsetAsync(cell, 0, sizeof value + 1, first), hipErrorInvalidValue);
  check(hipFreeAsync(cell, first));
  const counters cost = read_counters();
  EXPECT_EQ(cost.copies, 2u);
  EXPECT_EQ(cost.host_waits, 1u);
  EXPECT_EQ(cost.frees, 1u);
  EXPECT_EQ(hipFree(cell), hipErrorInvalidValue);
}

TEST_F(runtime, graphs_record_and_replay) {
  const device_array<int> cell(1);
  const device_array<int> seven(std::vector<int>{7});
  check(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  check(hipMemcpyAsync(cell.data(), seven.data(), sizeof(int), hipMemcpyDeviceToDevice, first));
  check(hipEventRecord(event, first));
  check(hipStreamWaitEvent(second, event, 0));
  append_digit<<<1, 1, 0, second>>>(cell.data(), 5);
  hipStreamCaptureStatus status{};
  check(hipStreamIsCapturing(second, &status));
  EXPECT_EQ(status, hipStreamCaptureStatusActive);
  check(hipEventRecord(event, second));
  check(hipStreamWaitEvent(first, event, 0));
  check(hipMemcpyAsync(number, cell.data(), sizeof(int), hipMemcpyDeviceToHost, first));
  hipGraph_t graph = nullptr;
  std::size_t nodes = 1;
  check(hipGraphCreate(&graph, 0));
  check(hipGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 0u);
  check(hipGraphDestroy(graph));
  check(hipStreamEndCapture(first, &graph));
  check(hipDeviceSynchronize());
  EXPECT_EQ(*number, 0);

  check(hipGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 3u);
  hipGraphExec_t replay = nullptr;
  check(hipGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
  check(hipGraphDestroy(graph));
  for (int round = 0; round < 8; ++round) {
    *number = 0;
    check(hipGraphLaunch(replay, second));
    check(hipStreamSynchronize(second));
    EXPECT_EQ(*number, 75);
  }
  check(hipGraphExecDestroy(replay));
  EXPECT_EQ(hipGraphLaunch(replay, second), hipErrorInvalidValue);
}

TEST_F(runtime, only_hip_6_loses_the_pattern_of_a_captured_memset) {
  check(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  check(hipMemsetD32Async(number, 7, 1, first));
  hipGraph_t graph = nullptr;
  check(hipStreamEndCapture(first, &graph));
  hipGraphExec_t replay = nullptr;
  check(hipGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
  check(hipGraphLaunch(replay, first));
  check(hipStreamSynchronize(first));
  EXPECT_NE(*number, 0);
  EXPECT_EQ(*number == 7, HIP_VERSION_MAJOR != 6);
  check(hipGraphExecDestroy(replay));
  check(hipGraphDestroy(graph));
}

#if HIP_VERSION_MAJOR >= 6
TEST_F(runtime, a_user_object_lives_until_the_last_launch_of_its_graph_ends) {
  check(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  check(append(1, first));
  hipStreamCaptureStatus status{};
  hipGraph_t graph = nullptr;
  check(hipStreamGetCaptureInfo_v2(first, &status, nullptr, &graph, nullptr, nullptr));
  hipUserObject_t object = nullptr;
  const auto negate = [](void* data) { *static_cast<int*>(data) *= -1; };
  check(hipUserObjectCreate(&object, number, negate, 1, hipUserObjectNoDestructorSync));
  check(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
  check(hipStreamEndCapture(first, &graph));
  hipGraphExec_t replay = nullptr;
  check(hipGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
  *number = 2;
  check(hipGraphDestroy(graph));
  check(hipGraphLaunch(replay, first));
  check(hipGraphExecDestroy(replay));
  EXPECT_EQ(*number, 2);
  check(hipStreamSynchronize(first));
  EXPECT_EQ(*number, -21);
}
#endif

__global__ void add_and_or(int* sum, int* bits) {
  atomicAdd(sum, 1);
  __hip_atomic_fetch_or(bits, 6, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

TEST_F(runtime, only_some_atomics_reach_fine_grained_memory) {
  const bool all_arrive =
      arch_name() == "gfx942" || arch_name() == "gfx950" || arch_name() == "gfx1201";
  for (const unsigned flags :
       {unsigned{hipHostMallocDefault}, unsigned{hipHostMallocNonCoherent}}) {
    int* cells = nullptr;
    check(hipHostMalloc(&cells, 2 * sizeof(int), flags));
    cells[0] = cells[1] = 1;
    add_and_or<<<1, 1>>>(cells, cells + 1);
    check(hipDeviceSynchronize());
    EXPECT_EQ(cells[0], 2);
    EXPECT_EQ(cells[1], all_arrive || flags == hipHostMallocNonCoherent ? 7 : 1);
    check(hipHostFree(cells));
  }
}

TEST_F(runtime, allocating_or_waiting_invalidates_a_capture) {
  const device_array<int> cell(1);
  const auto expect_invalidates = [&](auto call) {
    check(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
    EXPECT_EQ(call(), hipErrorStreamCaptureUnsupported);
    EXPECT_EQ(append(1, first), hipErrorStreamCaptureInvalidated);
    hipGraph_t graph = nullptr;
    EXPECT_EQ(hipStreamEndCapture(first, &graph), hipErrorStreamCaptureInvalidated);
    EXPECT_EQ(graph, nullptr);
  };
  void* pointer = nullptr;
  expect_invalidates([&] { return hipMalloc(&pointer, 4); });
  expect_invalidates([&] { return hipFree(cell.data()); });
  expect_invalidates([&] { return hipStreamSynchronize(first); });
  expect_invalidates([&] { return hipDeviceSynchronize(); });
  expect_invalidates([&] { return hipMemcpy(number, cell.data(), 4, hipMemcpyDeviceToHost); });
  EXPECT_EQ(append(1, first), hipSuccess);
}

TEST_F(runtime, a_fork_must_be_joined) {
  check(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  check(hipEventRecord(event, first));
  check(hipStreamWaitEvent(second, event, 0));
  check(append(1, second));
  hipGraph_t graph = nullptr;
  EXPECT_EQ(hipStreamEndCapture(first, &graph), hipErrorStreamCaptureUnjoined);
}

TEST_F(runtime, launch_limits) {
  const auto launch = [](dim3 grid, dim3 block, std::size_t lds_bytes) {
    return hipLaunchKernel(reinterpret_cast<const void*>(bounded), grid, block, nullptr, lds_bytes,
                           nullptr);
  };
  const std::size_t lds_bytes = (arch_name() == "gfx950" ? 160 : 64) * 1024UL;
  EXPECT_EQ(launch(1, 128, lds_bytes), hipSuccess);
  EXPECT_EQ(launch(1, 128, lds_bytes + 1), hipErrorInvalidValue);
  EXPECT_EQ(launch(1, 129, 0), hipErrorLaunchFailure);
  EXPECT_EQ(launch(1, dim3(64, 17), 0), hipErrorInvalidConfiguration);
  EXPECT_EQ(launch(0, 64, 0), hipErrorInvalidConfiguration);
  EXPECT_EQ(launch(1 << 25, 128, 0), hipErrorInvalidConfiguration);
  EXPECT_EQ(hipLaunchKernel(number, 1, 1, nullptr, 0, nullptr), hipErrorInvalidDeviceFunction);

  hipFuncAttributes attributes{};
  check(hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(bounded)));
  EXPECT_EQ(attributes.maxThreadsPerBlock, 128);
  int blocks = 0;
  check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 128, lds_bytes * 3 / 10));
  EXPECT_EQ(blocks, 3);
}

TEST_F(runtime, the_last_error_outlives_a_success_from_hip_7_on) {
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  EXPECT_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  EXPECT_STREQ(hipGetErrorName(hipGetLastError()), "hipErrorInvalidDevice");
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  check(hipSetDevice(0));
  EXPECT_EQ(hipGetLastError(), HIP_VERSION_MAJOR < 7 ? hipSuccess : hipErrorInvalidDevice);
  check(append(1, first));
  EXPECT_EQ(hipStreamQuery(first), hipErrorNotReady);
  EXPECT_EQ(hipGetLastError(), HIP_VERSION_MAJOR < 7 ? hipErrorNotReady : hipSuccess);
}

TEST_F(runtime, planted_failures_happen_once) {
  fail_launch_after(1);
  EXPECT_EQ(append(1, first), hipSuccess);
  EXPECT_EQ(append(2, first), hipErrorLaunchFailure);
  EXPECT_EQ(append(3, first), hipSuccess);
  check(hipStreamSynchronize(first));
  EXPECT_EQ(*number, 13);

  void* pointer = number;
  fail_allocation_after(0);
  EXPECT_EQ(hipMalloc(&pointer, 4), hipErrorOutOfMemory);
  EXPECT_EQ(pointer, nullptr);
  EXPECT_EQ(hipMalloc(&pointer, std::size_t{1} << 50), hipErrorOutOfMemory);
  check(hipMalloc(&pointer, 4));
  check(hipFree(pointer));
}

TEST_F(runtime, pointers_know_their_device) {
  check(hipSetDevice(1));
  const device_array<char> bytes(100);
  check(hipSetDevice(0));
  hipPointerAttribute_t attributes{};
  check(hipPointerGetAttributes(&attributes, bytes.data() + 99));
  EXPECT_EQ(attributes.device, 1);
  EXPECT_EQ(attributes.hostPointer, nullptr);
  check(hipPointerGetAttributes(&attributes, number));
  EXPECT_EQ(attributes.hostPointer, number);
#if HIP_VERSION_MAJOR < 6
  EXPECT_EQ(hipPointerGetAttributes(&attributes, &attributes), hipErrorInvalidValue);
#else
  check(hipPointerGetAttributes(&attributes, &attributes));
  EXPECT_EQ(attributes.type, hipMemoryTypeUnregistered);
#endif
}

TEST_F(runtime, device_variables) {
  const int five = 5;
  check(hipMemcpyToSymbol(HIP_SYMBOL(factor), &five, sizeof five));
  scale_entry<<<1, 1>>>();
  std::vector<int> values(3);
  check(hipMemcpyFromSymbol(values.data(), HIP_SYMBOL(table), 12, 4));
  EXPECT_EQ(values, (std::vector<int>{2, 15, 4}));
  EXPECT_EQ(hipMemcpyFromSymbol(values.data(), HIP_SYMBOL(table), 12, 8), hipErrorInvalidValue);
}

TEST_F(runtime, host_threads_share_the_machine) {
  const device_array<int> cells(std::vector<int>(4));
  std::vector<std::thread> workers(4);
  for (int i = 0; i < 4; ++i) {
    workers[i] = std::thread([&, i] {
      for (int digit = 1; digit <= 5; ++digit) {
        append_digit<<<1, 1, 0, hipStreamPerThread>>>(cells.data() + i, digit);
        check(hipStreamSynchronize(hipStreamPerThread));
      }
    });
  }
  for (std::thread& worker : workers) {
    worker.join();
  }
  EXPECT_EQ(cells.read(), std::vector<int>(4, 12345));
}

__global__ void read_clocks(long long* result) { *result = clock() | clock64(); }

TEST_F(runtime, the_clock_stands_still) {
  const device_array<long long> ticks(std::vector<long long>{-1});
  read_clocks<<<1, 1>>>(ticks.data());
  EXPECT_EQ(ticks.read()[0], 0);
}

}  // namespace
}  // namespace wavesim::testing
