// Built twice, as two shared libraries, with ENTRY naming the one function that each exports.
#include "waveprim/device/reduce.hpp"

extern "C" int ENTRY() {
  int* memory = nullptr;
  if (hipMallocManaged(&memory, 4 * sizeof(int)) != hipSuccess) {
    return -1;
  }
  for (int i = 0; i < 3; ++i) {
    memory[i] = i + 1;
  }
  waveprim::context ctx;
  waveprim::sum(ctx, waveprim::span{memory, 3}, memory + 3).check();
  return hipDeviceSynchronize() == hipSuccess ? memory[3] : -1;
}
