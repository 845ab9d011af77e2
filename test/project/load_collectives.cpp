// Runs the kernel of loaded_collectives.cpp from a file of machine code, and checks its results.
// It needs only a host compiler: load_collectives FILE
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

constexpr int threads = 128;
constexpr int size = 3 * threads;

void check(hipError_t error) {
  if (error != hipSuccess) {
    std::fprintf(stderr, "%s\n", hipGetErrorName(error));
    std::exit(1);
  }
}

std::vector<int> expected_rows(const std::vector<int>& input) {
  std::vector<int> rows(size);
  std::partial_sum(input.begin(), input.end(), rows.begin());
  for (const int sorted_together : {size, size, 3 * 16}) {
    const auto row = rows.insert(rows.end(), input.begin(), input.end());
    for (auto first = row; first != rows.end(); first += sorted_together) {
      std::sort(first, first + sorted_together);
    }
  }
  for (int i = 0; i < threads; ++i) {
    rows.push_back(input[i] + (i % 32 == 0 ? 0 : rows.back()));
  }
  rows.push_back(*std::max_element(input.begin(), input.end()));
  return rows;
}

}  // namespace

int main(int count, const char** arguments) {
  if (count != 2) {
    return 2;
  }
  std::vector<int> input(size);
  for (int i = 0; i < size; ++i) {
    input[i] = i * 7919 % 1009 - 500;
  }
  const std::vector<int> expected = expected_rows(input);
  std::vector<int> rows(expected.size());

  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  check(hipModuleLoad(&module, arguments[1]));
  check(hipModuleGetFunction(&kernel, module, "collectives"));
  void* arrays[2] = {};
  check(hipMalloc(&arrays[0], input.size() * sizeof(int)));
  check(hipMalloc(&arrays[1], rows.size() * sizeof(int)));
  check(hipMemcpy(arrays[0], input.data(), input.size() * sizeof(int), hipMemcpyHostToDevice));

  // Both ways to pass arguments.
  std::size_t bytes = sizeof arrays;
  void* one_by_one[] = {&arrays[0], &arrays[1]};
  void* packed[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, arrays, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                    HIP_LAUNCH_PARAM_END};
  for (const bool is_packed : {false, true}) {
    check(hipMemset(arrays[1], 0, rows.size() * sizeof(int)));
    check(hipModuleLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr,
                                is_packed ? nullptr : one_by_one, is_packed ? packed : nullptr));
    check(hipMemcpy(rows.data(), arrays[1], rows.size() * sizeof(int), hipMemcpyDeviceToHost));
    if (rows != expected) {
      std::fprintf(stderr, "result %td is wrong\n",
                   std::mismatch(rows.begin(), rows.end(), expected.begin()).first - rows.begin());
      return 1;
    }
  }
  check(hipModuleUnload(module));
  std::printf("%zu results are right\n", rows.size());
}
