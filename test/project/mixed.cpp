// A CUDA program that shares one stream among its own kernel, CUB and waveprim.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cub/device/device_scan.cuh>
#include <waveprim/waveprim.hpp>

namespace wp = waveprim;

namespace {

constexpr int size = 20000;

struct results {
  int count;
  int total;
  float halves;
  float bfloats;
};

void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
    std::exit(1);
  }
}

template <class T>
T* allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

__global__ void fill(int* ones, __half* halves, __nv_bfloat16* bfloats) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) {
    ones[i] = 1;
    halves[i] = __float2half(static_cast<float>(i % 4));
    bfloats[i] = __float2bfloat16(static_cast<float>(i % 8));
  }
}

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const wp::span ones{allocate<int>(size), size};
  const wp::span numbers{allocate<int>(size), size};
  const wp::span thirds{allocate<int>(size), size};
  const wp::span halves{allocate<__half>(size), size};
  const wp::span bfloats{allocate<__nv_bfloat16>(size), size};
  auto* on_gpu = allocate<results>(1);

  fill<<<(size + 255) / 256, 256, 0, stream>>>(ones.data(), halves.data(), bfloats.data());
  check(cudaGetLastError());

  std::size_t bytes = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, bytes, ones.data(), numbers.data(), size, stream));
  check(cub::DeviceScan::InclusiveSum(allocate<char>(bytes), bytes, ones.data(), numbers.data(),
                                      size, stream));

  wp::context ctx{stream};
  const auto is_third = [] __device__(int x) -> bool { return x % 3 == 0; };
  wp::select_if(ctx, numbers, thirds, &on_gpu->count, is_third).check();
  wp::sum(ctx, wp::first(thirds, &on_gpu->count), &on_gpu->total).check();
  wp::sum(ctx, halves, &on_gpu->halves).check();
  wp::sum(ctx, bfloats, &on_gpu->bfloats).check();

  results got{};
  check(cudaMemcpyAsync(&got, on_gpu, sizeof got, cudaMemcpyDeviceToHost, ctx.stream()));
  check(cudaStreamSynchronize(stream));

  constexpr int count = size / 3;
  std::printf("%d multiples of 3 add up to %d, the halves to %g and the bfloats to %g\n", got.count,
              got.total, got.halves, got.bfloats);
  const bool right = got.count == count && got.total == 3 * count * (count + 1) / 2 &&
                     got.halves == 1.5F * size && got.bfloats == 3.5F * size;
  return right ? 0 : 1;
}
