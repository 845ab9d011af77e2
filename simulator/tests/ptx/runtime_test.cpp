// Memory, faults and counters on the PTX engine, and where CUDA's runtime differs from HIP's.
#include <cuda_bf16.h>

#include <algorithm>
#include <numeric>

#include "support.hpp"

static __global__ void namesake(int* result) { *result = 1; }

void launch_other_namesake(int* result);

namespace wavesim::testing {

__device__ int table[4] = {1, 2, 3, 4};
__device__ int* table_entry = &table[2];
__constant__ float factor = 0.5f;

struct __attribute__((packed)) tagged_pointer {
  char tag;
  int* pointer;
};
__device__ tagged_pointer tagged = {7, &table[1]};

namespace {

constexpr unsigned threads = 96;

TEST(modules, each_file_runs_its_own_kernels) {
  const device_array<int> results(2);
  namesake<<<1, 1>>>(results.data());
  launch_other_namesake(results.data() + 1);
  EXPECT_EQ(results.read(), (std::vector<int>{1, 2}));
}

__global__ void scale_entry() { *table_entry *= 10 * factor; }

TEST(modules, device_variables) {
  scale_entry<<<1, 1>>>();
  const float three = 3;
  check(cudaMemcpyToSymbol(factor, &three, sizeof three));
  scale_entry<<<1, 1>>>();
  std::vector<int> values(4);
  check(cudaMemcpyFromSymbol(values.data(), table, sizeof table));
  EXPECT_EQ(values, (std::vector<int>{1, 2, 450, 4}));
}

__global__ void follow_tagged(int* result) { *result = tagged.tag + *tagged.pointer; }

TEST(modules, an_address_in_a_packed_variable) {
  const device_array<int> result(1);
  follow_tagged<<<1, 1>>>(result.data());
  EXPECT_EQ(result.read()[0], 9);
}

__global__ void use_rare_forms(double* results, float one) {
  asm("mov.f64 %0, 1e3;" : "=d"(results[0]));
  asm("mov.f64 %0, -2.5e-1;" : "=d"(results[1]));

  u16 pattern = 0;
  float wide = 0;
  asm("cvt.rn.ftz.f16.f32 %0, %1;" : "=h"(pattern) : "f"(one * 0x1p-20f));
  asm("cvt.ftz.f32.f16 %0, %1;" : "=f"(wide) : "h"(pattern));
  results[2] = wide;

  // 17 * 17 lies halfway between two bfloats.
  const __nv_bfloat16 root = one * 17;
  results[3] = __bfloat162float(__hfma(root, root, __nv_bfloat16(one * 1e-30f)));

  __shared__ float total;
  extern __shared__ __align__(128) char aligned_rest[];
  void* generic[] = {&total, aligned_rest};
  total = 0;
  asm volatile("" : "+l"(generic[0]), "+l"(generic[1]) : : "memory");
  atomicAdd(static_cast<float*>(generic[0]), 0x1p-140f);
  results[4] = total;
  results[5] = reinterpret_cast<std::uintptr_t>(generic[1]) % 128;
}

TEST(modules, rare_forms_of_literals_rounding_and_shared_memory) {
  const device_array<double> results(6);
  use_rare_forms<<<1, 1, 16>>>(results.data(), 1);
  EXPECT_EQ(results.read(), (std::vector<double>{1000, -0.25, 0x1p-20, 290, 0x1p-140, 0}));
}

template <class T>
struct three {
  T at[3];
};

// One pointer leads to shared, local, global or parameter memory, depending on the lane.
template <class T>
__global__ void through_every_space(const __grid_constant__ three<T> given, T* spare, T* output) {
  __shared__ T shared[threads];
  T own[3];
  const unsigned i = threadIdx.x;
  T* places[] = {&shared[i], &own[i % 3], &spare[i]};
  const T* place = &given.at[i % 3];
  if (i % 4 != 3) {
    *places[i % 4] = *place;
    place = places[i % 4];
  }
  asm volatile("" : "+l"(place) : : "memory");
  output[i] = *place;
}

template <class T>
void check_width() {
  const auto bytes = random_integers<u8>(sizeof(three<T>));
  three<T> given;
  std::memcpy(&given, bytes.data(), sizeof given);
  const device_array<u8> spare(threads * sizeof(T)), output(threads * sizeof(T));
  through_every_space<<<1, threads>>>(given, reinterpret_cast<T*>(spare.data()),
                                      reinterpret_cast<T*>(output.data()));
  std::vector<u8> expected;
  for (unsigned i = 0; i < threads / 3; ++i) {
    expected.insert(expected.end(), bytes.begin(), bytes.end());
  }
  EXPECT_EQ(output.read(), expected) << sizeof(T) << " bytes";
}

TEST(memory, every_width_in_every_space) {
  check_width<i8>();
  check_width<short>();
  check_width<char4>();
  check_width<short4>();
  check_width<double>();
  check_width<float4>();
  check_width<longlong2>();
}

__global__ void update(int* cells, unsigned long long* wide, float* sums) {
  const int value = static_cast<int>(threadIdx.x) - 40;
  atomicAdd(&cells[0], value);
  atomicMin(&cells[1], value);
  atomicMax(reinterpret_cast<unsigned*>(&cells[2]), value);
  atomicOr(&cells[3], 1 << threadIdx.x % 5);
  atomicAnd(&cells[4], ~(1 << threadIdx.x % 5));
  atomicXor(&cells[5], atomicExch(&cells[6], 1) + 4);
  atomicInc(reinterpret_cast<unsigned*>(&cells[7]), 9);
  atomicDec(reinterpret_cast<unsigned*>(&cells[8]), 9);
  for (unsigned long long seen = 0, held = 1; seen != held;) {
    seen = held;
    held = atomicCAS(wide, seen, seen + (1ULL << 31));
  }
  atomicAdd(&sums[0], 0.25f);
  atomicAdd(&sums[1], 1e-40f);
}

TEST(memory, atomics) {
  const device_array<int> cells({0, 0, 0, 0, 255, 0, 0, 0, 0});
  const device_array<unsigned long long> wide{std::vector<unsigned long long>(1)};
  const device_array<float> sums{std::vector<float>(2)};
  update<<<1, threads>>>(cells.data(), wide.data(), sums.data());
  EXPECT_EQ(cells.read(), (std::vector<int>{720, -40, -1, 31, 224, 1, 1, 6, 4}));
  EXPECT_EQ(wide.read()[0], u64{threads} << 31);
  EXPECT_EQ(sums.read(), (std::vector<float>{24, 0}));
}

template <class T>
__global__ void gather(const T* input, T* output, unsigned stride) {
  output[threadIdx.x] = input[threadIdx.x * stride];
}

__global__ void read_shared(int* output, unsigned stride) {
  extern __shared__ int dynamic[];
  __syncthreads();
  output[threadIdx.x] = dynamic[threadIdx.x * stride];
}

TEST(counters, traffic_conflicts_and_resources) {
  const device_array<int4> input(2 * threads), output(threads);
  reset_counters();
  gather<<<1, threads>>>(input.data(), output.data(), 2);
  const counters wide = read_counters();
  EXPECT_EQ(wide.bytes_read, 16 * threads);
  EXPECT_EQ(wide.wide_bytes, 32 * threads);
  EXPECT_EQ(wide.line_bytes, 48 * threads);
  EXPECT_EQ(wide.memory_instructions, 6u);
  EXPECT_EQ(wide.instructions, wide.vector_instructions + wide.scalar_instructions +
                                   wide.memory_instructions + wide.control_instructions);
  EXPECT_GE(wide.vector_registers, 6u);
  EXPECT_LE(wide.vector_registers, 24u);

  const device_array<int> words(32);
  reset_counters();
  read_shared<<<1, 32, 4096>>>(words.data(), 8);
  EXPECT_EQ(read_counters().lds_bank_conflicts, 7u);
  EXPECT_EQ(words.read(), std::vector<int>(32, 0xcbcbcbcb));
}

__global__ void use_unknown_opcode(int* result) {
  asm("dp4a.s32.s32 %0, %0, %0, %0;" : "+r"(*result));
}
__global__ void use_unknown_modifier(int* result) {
  asm("prmt.b32.f4e %0, %0, %0, %0;" : "+r"(*result));
}
__global__ void read_events(int* result) { asm volatile("mov.u32 %0, %%pm0;" : "=r"(*result)); }
__global__ void allocate(int* result) { *result = malloc(4) != nullptr; }

__global__ void wait_for_ever(int* flag) {
  while (atomicAdd(flag, 0) != 1) {
  }
}

TEST(faults, bad_accesses) {
  const device_array<int> words(threads);
  int* const data = words.data();
  expect_fault("out of bounds: 4 bytes.* offset 384 .*gather.*lane 16 \\(thread 48\\).*ld.global",
               [&] { gather<<<1, 49>>>(data, data, 2); });
  expect_fault("misaligned access: 16 bytes", [&] {
    gather<<<1, 1>>>(reinterpret_cast<int4*>(data + 2), reinterpret_cast<int4*>(data), 1);
  });
  expect_fault("LDS out of bounds.*thread 31", [&] { read_shared<<<1, 32, 124>>>(data, 1); });
  expect_fault("hang", [&] {
    set_hang_budget(1'000'000);
    wait_for_ever<<<1, 1>>>(data);
  });
}

TEST(faults, whatever_is_not_simulated_is_named) {
  const device_array<int> word(1);
  expect_fault("unknown opcode dp4a", [&] { use_unknown_opcode<<<1, 1>>>(word.data()); });
  expect_fault("unknown modifier .f4e", [&] { use_unknown_modifier<<<1, 1>>>(word.data()); });
  expect_fault("unknown operand %pm0", [&] { read_events<<<1, 1>>>(word.data()); });
  expect_fault("malloc", [&] { allocate<<<1, 1>>>(word.data()); });
  expect_fault("unknown entry point cudaFreeArray", [] { check(cudaFreeArray(nullptr)); });
}

__global__ __launch_bounds__(128) void bounded() {}

__global__ void read_clocks(long long* result) { *result = clock() | clock64(); }

TEST(runtime, the_clock_stands_still) {
  const device_array<long long> ticks(std::vector<long long>{-1});
  read_clocks<<<1, 1>>>(ticks.data());
  EXPECT_EQ(ticks.read()[0], 0);
}

TEST(runtime, launch_limits) {
  const auto launch = [](dim3 grid, dim3 block, std::size_t shared_bytes) {
    bounded<<<grid, block, shared_bytes>>>();
    return cudaGetLastError();
  };
  EXPECT_EQ(launch(1, 128, 48 << 10), cudaSuccess);
  EXPECT_EQ(launch(1, 129, 0), cudaErrorInvalidValue);
  EXPECT_EQ(launch(1, dim3(1, 1, 65), 0), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(dim3(1, 65536), 1, 0), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(0, 1, 0), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(1, 128, 100 << 10), cudaErrorInvalidValue);
  check(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
  EXPECT_EQ(launch(1, 128, 100 << 10), cudaSuccess);
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 128, 100 << 10));
  EXPECT_EQ(blocks, 2);
}

TEST(runtime, an_error_stays_until_it_is_read) {
  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  check(cudaSetDevice(0));
  EXPECT_STREQ(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidDevice");
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(runtime, pointers_know_their_kind) {
  const device_array<char> bytes(100);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, bytes.data() + 99));
  EXPECT_EQ(attributes.type, cudaMemoryTypeDevice);
  check(cudaPointerGetAttributes(&attributes, &attributes));
  EXPECT_EQ(attributes.type, cudaMemoryTypeUnregistered);
}

}  // namespace
}  // namespace wavesim::testing
