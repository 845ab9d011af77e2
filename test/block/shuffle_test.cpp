#include "waveprim/block/shuffle.hpp"

#include "support/checks.hpp"

namespace {

using namespace support;

template <class T, int Threads>
__global__ __launch_bounds__(Threads) void move(const T* values, const std::int64_t* distances,
                                                T* results) {
  using shuffle = wp::block_shuffle<T, Threads>;
  __shared__ typename shuffle::storage storage;
  const unsigned rank = threadIdx.x + blockDim.x * threadIdx.y;
  T moved = values[2 * Threads + rank];
  shuffle{storage}.offset(values[rank], moved, distances[rank]);
  const T rotated = shuffle{storage}.rotate(values[Threads + rank], distances[rank]);
  const T next = shuffle{storage}.rotate(values[rank], std::uint8_t{1}, wp::no_barrier);
  results[rank] = moved;
  results[Threads + rank] = rotated;
  results[2 * Threads + rank] = next;
}

template <class T, int Threads>
void check_moves(dim3 shape) {
  const auto values = random_items<T>(3 * Threads);
  const device_array<T> input{values};
  const std::int64_t choices[] = {0,           1,        -1,           5,         Threads - 1,
                                  1 - Threads, Threads,  -3 * Threads, 1LL << 32, (1LL << 32) + 1,
                                  INT64_MAX,   INT64_MIN};
  random_bits random{Threads};
  for_each_schedule(12, [&] {
    std::vector<std::int64_t> distances;
    std::vector<T> expected = values;
    for (int rank = 0; rank < Threads; ++rank) {
      const std::int64_t distance = choices[random.below(std::size(choices))];
      distances.push_back(distance);
      const bool inside = distance >= -rank && distance < Threads - rank;
      expected[rank] = values[inside ? rank + distance : 2 * Threads + rank];
      expected[Threads + rank] = values[Threads + (rank + distance % Threads + Threads) % Threads];
      expected[2 * Threads + rank] = values[(rank + 1) % Threads];
    }
    const device_array<std::int64_t> device_distances{distances};
    const device_array<T> output{3 * Threads};
    run(move<T, Threads>, 1, shape, input.data(), device_distances.data(), output.data());
    EXPECT_TRUE(holds(output, expected)) << Threads << " threads";
  });
}

TEST(BlockShuffle, OffsetAndRotateByAnyDistance) {
  check_moves<int, 256>(dim3(16, 16));
  check_moves<record<5>, 150>(150);
  check_moves<std::uint8_t, 1024>(1024);
  check_moves<double, 1>(1);
}

template <class T, int Threads, int Items>
__global__ void shift(const T* values, T* up, T* down, T* pushed_out) {
  using shuffle = wp::block_shuffle<T, Threads>;
  __shared__ typename shuffle::storage storage;
  const unsigned first = threadIdx.x * Items;
  wp::blocked<T, Items> items;
  wp::blocked<T, Items> other;
  for (int i = 0; i < Items; ++i) {
    items[i] = values[first + i];
    other[i] = values[Threads * Items + first + i];
  }
  pushed_out[threadIdx.x] = shuffle{storage}.shift_up(items, other);
  pushed_out[Threads + threadIdx.x] = shuffle{storage}.shift_down(items, items);
  for (int i = 0; i < Items; ++i) {
    down[first + i] = items[i];
  }
  shuffle{storage}.shift_up(other, other);
  for (int i = 0; i < Items; ++i) {
    up[first + i] = other[i];
  }
}

template <class T, int Threads, int Items>
void check_shifts() {
  constexpr int size = Threads * Items;
  const auto values = random_items<T>(2 * size);
  std::vector<T> up_twice(2, values[size]);
  up_twice.insert(up_twice.end(), values.begin(), values.begin() + size - 2);
  std::vector<T> down_once(values.begin() + 1, values.begin() + size);
  down_once.push_back(values[size - 1]);
  std::vector<T> ends(Threads, values[size - 1]);
  ends.resize(2 * Threads, values[0]);

  const device_array<T> input{values};
  for_each_schedule(12, [&] {
    const device_array<T> up{size};
    const device_array<T> down{size};
    const device_array<T> pushed_out{2 * Threads};
    run(shift<T, Threads, Items>, 1, Threads, input.data(), up.data(), down.data(),
        pushed_out.data());
    EXPECT_TRUE(holds(up, up_twice));
    EXPECT_TRUE(holds(down, down_once));
    EXPECT_TRUE(holds(pushed_out, ends));
  });
}

TEST(BlockShuffle, ShiftsATileInPlaceToo) {
  check_shifts<int, 256, 4>();
  check_shifts<record<3>, 100, 3>();
  check_shifts<std::int16_t, 65, 1>();
  check_shifts<int, 1, 2>();
}

}  // namespace
