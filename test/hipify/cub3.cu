// A CUB 3 program with the habits of real ones. The test `ported` runs it through waveprim-hipify.
#include <cuda_fp16.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/cub.cuh>

#include "cuda_runtime.h"
#include "device_launch_parameters.h"

#if CUB_VERSION >= 200800
#include <cuda/std/functional>
using add = cuda::std::plus<>;
#endif

struct square {
  __host__ __device__ int operator()(int x) const { return x * x; }
};

struct point {
  int x;
  float y;
};

struct by_y {
  __host__ __device__ ::cuda::std::tuple<float&, int&> operator()(point& p) const {
    return {p.y, p.x};
  }
};

__global__ void summarise(float* out) {
  using reduce = CUB_NS_QUALIFIER::BlockReduce<float, 96>;
  __shared__ typename reduce::TempStorage storage[2];
  const float1 mine = {threadIdx.x < 90 ? -1.0F * threadIdx.x
                                        : cuda::std::numeric_limits<float>::lowest()};
  const float greatest = reduce(storage[0]).Reduce(mine.x - 1, cuda::maximum<>{});
  const float count = reduce(storage[1]).Reduce(1.0F, add{});
  if (threadIdx.x == 0) {
    out[0] = greatest;
    out[1] = count;
    out[2] = __half2float(cuda::std::numeric_limits<__half>::max());
    NV_IF_TARGET(NV_IS_DEVICE, (out[3] = cuda::ceil_div(7, 2);), (out[3] = 0;))
  }
}

template <class T>
T* allocate(int count) {
  void* memory = nullptr;
  CubDebugExit(cudaMallocManaged(&memory, count * sizeof(T)));
  return static_cast<T*>(memory);
}

int main() {
  auto* numbers = allocate<int>(4);
  auto* floats = allocate<float>(4);
  auto* points = allocate<point>(6);
  std::size_t bytes = 1 << 20;
  void* scratch = allocate<char>(bytes);

  // clang-format off
  summarise << <1, 96 >> > (floats);
  // clang-format on
  const auto squares = thrust::make_transform_iterator(thrust::make_counting_iterator(1), square{});
  CubDebugExit(cub::DeviceReduce::Reduce(scratch, bytes, squares, numbers, 1000, add{}, 0));
  CubDebugExit(cub::DeviceReduce::Reduce(scratch, bytes, squares + 4, numbers + 1, 1000,
                                         cuda::minimum<int>{},
                                         cuda::std::numeric_limits<int>::max()));
  CubDebugExit(cub::DeviceReduce::ReduceByKey(
      scratch, bytes, thrust::constant_iterator<int>(7), thrust::make_discard_iterator(),
      thrust::counting_iterator<int>(0), numbers + 2, numbers + 3, add{}, 100));
  CubDebugExit(cudaDeviceSynchronize());
  points[0] = {1, 2.5F};
  points[1] = {2, -1.0F};
  points[2] = {0, 2.5F};
  CubDebugExit(cub::DeviceRadixSort::SortKeys(scratch, bytes, points, points + 3, 3, by_y{}));
  CubDebugExit(cudaDeviceSynchronize());
  std::printf("%g %g %g %g, %d %d %d %d, %d %d %d\n", floats[0], floats[1], floats[2], floats[3],
              numbers[0], numbers[1], numbers[2], numbers[3], points[3].x, points[4].x,
              points[5].x);
}
