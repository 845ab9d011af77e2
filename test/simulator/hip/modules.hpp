// The kernels and variables that a program's fat binaries registered.
#pragma once

#include "amdgpu/code_object.hpp"
#include "hip/api.hpp"

namespace wavesim::hip {

// Each takes the address of the host's stand-in, and loads its code object on first use.
std::shared_ptr<const kernel> find_kernel(machine& state, const void* host_function);
amdgpu::symbol find_variable(machine& state, const void* host_variable);

}  // namespace wavesim::hip
