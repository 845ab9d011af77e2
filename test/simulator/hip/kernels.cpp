// Entry points that launch and describe kernels.
#include <algorithm>

#include "hip/modules.hpp"

using namespace wavesim;
using namespace wavesim::hip;

namespace {

struct call_configuration {
  dim3 grid;
  dim3 block;
  size_t lds_bytes;
  hipStream_t queue;
};

// A stack, because evaluating the arguments of one launch may launch another.
thread_local std::vector<call_configuration> configurations;

int blocks_per_unit(const amdgpu::target& chip, const kernel& code, unsigned threads,
                    size_t dynamic_lds_bytes) {
  if (threads > code.max_threads || dynamic_lds_bytes > max_lds_bytes) {
    return 0;
  }
  const unsigned registers = round_up(std::max(code.vector_registers, 1u), chip.register_granule);
  const unsigned waves =
      chip.simds * std::min<unsigned>(chip.waves_per_simd, chip.registers_per_simd / registers);
  const unsigned by_waves = waves / ((threads + chip.wave_size - 1) / chip.wave_size);
  const unsigned lds_bytes = code.lds_bytes + dynamic_lds_bytes;
  return lds_bytes == 0 ? by_waves : std::min(by_waves, max_lds_bytes / lds_bytes);
}

}  // namespace

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds_bytes, hipStream_t queue) {
  configurations.push_back({grid, block, lds_bytes, queue});
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* lds_bytes,
                                     hipStream_t* queue) {
  if (configurations.empty()) {
    fault("a kernel was called without a launch configuration");
  }
  const call_configuration& last = configurations.back();
  *grid = last.grid;
  *block = last.block;
  *lds_bytes = last.lds_bytes;
  *queue = last.queue;
  configurations.pop_back();
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                           size_t lds_bytes, hipStream_t queue) {
  return entry_point([&](machine& state) {
    state.launch_kernel(find_stream(state, queue),
                        {find_kernel(state, function),
                         {grid.x, grid.y, grid.z},
                         {block.x, block.y, block.z},
                         lds_bytes,
                         {}},
                        arguments);
  });
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* function) {
  return entry_point([&](machine& state) {
    const auto code = find_kernel(state, function);
    output(attributes) = {};
    attributes->maxThreadsPerBlock = code->max_threads;
    attributes->numRegs = code->vector_registers;
    attributes->sharedSizeBytes = code->lds_bytes;
    attributes->localSizeBytes = code->private_bytes;
    attributes->maxDynamicSharedSizeBytes = max_lds_bytes - code->lds_bytes;
  });
}

// The attributes exist for CUDA's sake; AMD's runtime ignores them too.
hipError_t hipFuncSetAttribute(const void* function, hipFuncAttribute /*attribute*/,
                               int /*value*/) {
  return entry_point([&](machine& state) { find_kernel(state, function); });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                        int threads, size_t lds_bytes) {
  return entry_point([&](machine& state) {
    require(threads > 0);
    output(blocks) = blocks_per_unit(amdgpu::find_target(state.arch), *find_kernel(state, function),
                                     threads, lds_bytes);
  });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                 int threads, size_t lds_bytes,
                                                                 unsigned /*flags*/) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, lds_bytes);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function,
                                             size_t lds_bytes, int block_limit) {
  return entry_point([&](machine& state) {
    const amdgpu::target& chip = amdgpu::find_target(state.arch);
    const auto code = find_kernel(state, function);
    const int largest = block_limit > 0 ? std::min<int>(block_limit, code->max_threads)
                                        : static_cast<int>(code->max_threads);
    int most_threads = output(grid) = output(block) = 0;
    for (int threads = largest; threads > 0; threads -= chip.wave_size) {
      const int blocks = blocks_per_unit(chip, *code, threads, lds_bytes);
      if (blocks * threads > most_threads) {
        most_threads = blocks * threads;
        *grid = blocks * chip.compute_units;
        *block = threads;
      }
    }
  });
}
