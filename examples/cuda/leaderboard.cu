// An ordinary CUDA program on CUB: it ranks players by their total over 16 rounds. CMakeLists.txt
// builds it as it is, and ported to waveprim.
#define CUB_STDERR
#include <cuda_runtime.h>

#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cub/util_allocator.cuh>
#include <vector>

#include "ranking.cuh"

namespace {

constexpr int players = 20'000;
constexpr int shown = 8;

cub::CachingDeviceAllocator allocator;

template <class T>
class device_array {
 public:
  explicit device_array(std::size_t size) {
    CubDebugExit(allocator.DeviceAllocate(reinterpret_cast<void**>(&data_), size * sizeof(T)));
  }
  device_array(const device_array&) = delete;
  ~device_array() { CubDebugExit(allocator.DeviceFree(data_)); }

  T* data() const { return data_; }

  T at(int index) const {
    T item;
    CubDebugExit(cudaMemcpy(&item, data_ + index, sizeof(T), cudaMemcpyDeviceToHost));
    return item;
  }

 private:
  T* data_ = nullptr;
};

template <class Call>
void with_scratch(Call call) {
  std::size_t bytes = 0;
  CubDebugExit(call(nullptr, bytes));
  const device_array<char> scratch(bytes);
  CubDebugExit(call(scratch.data(), bytes));
}

struct at_least {
  int total;
  __device__ bool operator()(int candidate) const { return candidate >= total; }
};

void print_leaderboard() {
  std::vector<int> host_scores(players * rounds);
  unsigned state = 1;
  for (int& score : host_scores) {
    state = state * 1664525 + 1013904223;
    score = static_cast<int>((state >> 16) % 11);
  }
  const device_array<int> scores(host_scores.size());
  CubDebugExit(cudaMemcpy(scores.data(), host_scores.data(), host_scores.size() * sizeof(int),
                          cudaMemcpyHostToDevice));

  const device_array<int> totals(players), other_totals(players);
  const device_array<int> names(players), other_names(players);
  add_rounds<<<players * rounds / threads, threads>>>(scores.data(), totals.data(), names.data());

  cub::DoubleBuffer<int> sorted(totals.data(), other_totals.data());
  cub::DoubleBuffer<int> order(names.data(), other_names.data());
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairsDescending(scratch, bytes, sorted, order, players, 0, 8);
  });
  const device_array<int> places(players);
  assign_places<<<1, threads>>>(sorted.Current(), players, places.data());

  const device_array<long long> points(1);
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, sorted.Current(), points.data(), players);
  });
  const device_array<int> finalists(1);
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, sorted.Current(), sorted.Alternate(),
                                 finalists.data(), players, at_least{110});
  });
  CubDebugExit(cudaGetLastError());

  std::printf("%d players, %lld points, %d finalists\n", players, points.at(0), finalists.at(0));
  for (int i = 0; i <= shown; ++i) {
    const int row = i < shown ? i : players - 1;
    std::printf("%5d. player %5d with %3d\n", places.at(row),
                (order.selector == 0 ? names : other_names).at(row),
                (sorted.selector == 0 ? totals : other_totals).at(row));
  }
}

}  // namespace

int main() {
  print_leaderboard();
  CubDebugExit(allocator.FreeAllCached());
}
