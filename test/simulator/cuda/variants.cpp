// Entry points for memory and graphs that HIP lacks, or has in another form.
#include "runtime/memory.hpp"

using namespace wavesim;
using namespace wavesim::runtime;

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return allocate(pointer, size, memory_kind::pinned, flags);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

// Unlike HIP 5, CUDA answers for memory that it does not know.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return entry_point([&](machine& state) {
    output(attributes) = {};
    const allocation* block = state.memory.find(address_of(pointer));
    if (block == nullptr) {
      attributes->type = cudaMemoryTypeUnregistered;
      attributes->device = cudaInvalidDeviceId;
      return;
    }
    const bool on_device = memory_map::is_device_address(block->base);
    attributes->type = on_device                             ? cudaMemoryTypeDevice
                       : block->kind == memory_kind::managed ? cudaMemoryTypeManaged
                                                             : cudaMemoryTypeHost;
    attributes->device = block->device;
    attributes->devicePointer = const_cast<void*>(pointer);
    attributes->hostPointer = on_device ? nullptr : attributes->devicePointer;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* result, cudaGraph_t handle,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(result, handle, flags);
}
