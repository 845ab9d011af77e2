// What the statements in mistakes.txt are made of.
#pragma once

#include <vector>

#include "waveprim/waveprim.hpp"

namespace wp = waveprim;

struct huge {
  char bytes[wp::max_item_bytes + 1];
};

/// Has no order.
struct point {
  int x;
  int y;
};

struct ordered_on_device {
  int value;

  __device__ bool operator<(const ordered_on_device& other) const { return value < other.value; }
};

/// Would serve as an item, if only it had no destructor.
struct owner {
  int value = 0;

  owner() = default;
  __host__ __device__ owner(const owner& other) : value(other.value) {}
  __host__ __device__ ~owner() {}
  owner& operator=(const owner&) = default;
  __host__ __device__ owner operator+(const owner& /*other*/) const { return *this; }
  __host__ __device__ owner operator-(const owner& /*other*/) const { return *this; }
  __host__ __device__ bool operator<(const owner& other) const { return value < other.value; }
  __host__ __device__ bool operator==(const owner& other) const { return value == other.value; }
};

struct always {
  template <class... Items>
  __device__ bool operator()(const Items&... /*items*/) const {
    return true;
  }
};

struct first_of {
  template <class T, class... Others>
  __device__ T operator()(const T& item, const Others&... /*others*/) const {
    return item;
  }
};

struct takes_two_ints {
  __device__ int operator()(int a, int b) const { return a + b; }
};

struct finishes_without_length {
  __device__ float start(float item) const { return item; }
  __device__ float combine(float a, float b) const { return a + b; }
  __device__ float finish(float sum) const { return -sum; }
};

/// Makes a collective with storage of its own.
template <class Collective>
__device__ Collective make() {
  __shared__ typename Collective::storage storage;
  return Collective{storage};
}

extern wp::context ctx;
extern wp::span<int> ints;
extern wp::span<float> floats;
extern wp::span<float2> complexes;
extern wp::span<point> points;
extern wp::span<owner> owners;
extern wp::double_buffer<int> int_buffer;
extern wp::double_buffer<point> point_buffer;
extern wp::double_buffer<owner> owner_buffer;
extern wp::tensor_view<int> int_tensor;
extern wp::tensor_view<float> float_tensor;
extern wp::tensor_view<point> point_tensor;
extern wp::tensor_view<owner> owner_tensor;
extern std::vector<int> host_ints;
extern int* count;
extern float* total;
