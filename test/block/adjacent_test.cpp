// Differences and flags between neighbours.
#include "waveprim/block/adjacent.hpp"

#include "support/checks.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#else
#include <iostream>  // The rocPRIM of ROCm 5.3 uses it without including it.
#include <rocprim/block/block_adjacent_difference.hpp>
#include <rocprim/block/block_discontinuity.hpp>
#endif

namespace {

using namespace support;

/// Both operators depend on the order of their operands, and trap on a record that is not real.
struct subtract {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(a / 2 - b / 4);
    } else {
      return join{0}(a, b);
    }
  }
};

struct rises {
  template <class T>
  __host__ __device__ bool operator()(const T& a, const T& b) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return a < b;
    } else {
      return join{0}(a, b).number.value < a.number.value;
    }
  }
};

/// `input` has the tile between its two neighbours.
template <class T, int Threads, int Items, bool Neighbours, class... Valid>
__global__ void compare_neighbours(const T* input, T* differences, std::uint8_t* flags,
                                   Valid... valid) {
  constexpr int size = Threads * Items;
  __shared__ typename wp::block_adjacent<T, Threads>::storage storage;
  const wp::block_adjacent<T, Threads> adjacent{storage};
  const auto step = [&](auto* memory, const auto* start, auto work) {
    wp::blocked<std::remove_pointer_t<decltype(memory)>, Items> tile;
    for (int i = 0; i < Items; ++i) {
      tile[i] = start[threadIdx.x * Items + i];
    }
    work(tile);
    for (int i = 0; i < Items; ++i) {
      memory[threadIdx.x * Items + i] = tile[i];
    }
  };
  wp::blocked<T, Items> items;
  for (int i = 0; i < Items; ++i) {
    items[i] = input[1 + threadIdx.x * Items + i];
  }
  // With no neighbours, an option that only needs a barrier afterwards takes their place.
  const auto before = [&] {
    if constexpr (Neighbours) {
      return wp::preceded_by(input[0]);
    } else {
      return wp::no_barrier;
    }
  }();
  const auto with_after = [&](auto work) {
    if constexpr (Neighbours) {
      work(wp::followed_by(input[size + 1]));
    } else {
      work();
    }
  };

  step(differences, input + 1,
       [&](auto& tile) { adjacent.difference_left(tile, tile, subtract{}, before, valid...); });
  __syncthreads();
  step(flags, flags,
       [&](auto& heads) { adjacent.flag_heads(items, heads, rises{}, before, valid...); });
  __syncthreads();
  with_after([&](auto... after) {
    step(differences + size, input + 1, [&](auto& tile) {
      adjacent.difference_right(tile, tile, subtract{}, after..., valid...);
    });
    step(flags + size, flags + size,
         [&](auto& tails) { adjacent.flag_tails(items, tails, rises{}, after..., valid...); });
    step(flags + 2 * size, flags + 2 * size, [&](auto& heads) {
      step(flags + 3 * size, flags + 3 * size, [&](auto& tails) {
        adjacent.flag_heads_and_tails(items, heads, tails, rises{}, before, after..., valid...);
      });
    });
  });
}

template <class T, int Threads, int Items, bool Neighbours, class... Valid>
void check_once(int count, Valid... valid) {
  constexpr int size = Threads * Items;
  auto values = random_runs<T>(size + 2, 2, count + 1);
  std::fill(values.begin() + 1 + count, values.end() - 1, untouched<T>());
  std::vector<T> differences(2 * size, untouched<T>());
  std::vector<std::uint8_t> flags(4 * size, untouched_byte);
  for (int i = 0; i < count; ++i) {
    const T& item = values[i + 1];
    const T& after = i + 1 < count ? values[i + 2] : values.back();
    const bool is_first = i == 0 && !Neighbours;
    const bool is_last = i + 1 == count && !Neighbours;
    differences[i] = is_first ? item : subtract{}(item, values[i]);
    differences[size + i] = is_last ? item : subtract{}(item, after);
    flags[i] = flags[2 * size + i] = is_first || rises{}(values[i], item);
    flags[size + i] = flags[3 * size + i] = is_last || rises{}(item, after);
  }
  const device_array<T> input{values};
  const device_array<T> difference_output{differences.size()};
  const device_array<std::uint8_t> flag_output{flags.size()};
  run(compare_neighbours<T, Threads, Items, Neighbours, Valid...>, 1, Threads, input.data(),
      difference_output.data(), flag_output.data(), valid...);
  EXPECT_TRUE(holds(difference_output, differences)) << Threads << " x " << Items << ", " << count;
  EXPECT_TRUE(holds(flag_output, flags)) << Threads << " x " << Items << ", " << count;
}

template <class T, int Threads, int Items, bool Neighbours>
void check_partial() {
  for (const std::size_t count : sizes_around({Threads * Items, 64 * Items})) {
    if (count <= Threads * Items) {
      check_once<T, Threads, Items, Neighbours>(count, wp::valid(count));
    }
  }
}

TEST(BlockAdjacent, WholeTiles) {
  for_each_schedule(6, [] {
    check_once<int, 256, 4, false>(1024);
    check_once<double, 70, 1, true>(70);
    check_once<std::uint8_t, 1, 3, true>(3);
  });
}

TEST(BlockAdjacent, PartialTilesEndAtTheLastItem) {
  check_partial<record<3>, 100, 3, true>();
  check_partial<std::int16_t, 192, 2, false>();
}

/// The differences to the left and to the right, then the heads and the tails.
__device__ void neighbours_with_peer(int (&items)[2], int (&results)[4][2]) {
#if WAVEPRIM_NVIDIA
  using differences = cub::BlockAdjacentDifference<int, 128>;
  using flags = cub::BlockDiscontinuity<int, 128>;
  __shared__ differences::TempStorage difference_storage[2];
  __shared__ flags::TempStorage flag_storage;
  differences{difference_storage[0]}.SubtractLeft(items, results[0], subtract{});
  differences{difference_storage[1]}.SubtractRight(items, results[1], subtract{});
  flags{flag_storage}.FlagHeadsAndTails(results[2], results[3], items, rises{});
#else
  using differences = rocprim::block_adjacent_difference<int, 128>;
  using flags = rocprim::block_discontinuity<int, 128>;
  __shared__ differences::storage_type difference_storage[2];
  __shared__ flags::storage_type flag_storage;
  differences{}.subtract_left(items, results[0], subtract{}, difference_storage[0]);
  differences{}.subtract_right(items, results[1], subtract{}, difference_storage[1]);
  flags{}.flag_heads_and_tails(results[2], results[3], items, rises{}, flag_storage);
#endif
}

__global__ void compare_with_peer(const int* input, int* ours, int* theirs) {
  __shared__ wp::block_adjacent<int, 128>::storage storage;
  const wp::block_adjacent<int, 128> adjacent{storage};
  int items[2] = {input[2 * threadIdx.x], input[2 * threadIdx.x + 1]};
  int results[4][2];
  const auto save = [&](int* output) {
    for (int i = 0; i < 8; ++i) {
      output[8 * threadIdx.x + i] = results[i / 2][i % 2];
    }
  };
  adjacent.difference_left(items, results[0], subtract{});
  adjacent.difference_right(items, results[1], subtract{});
  adjacent.flag_heads_and_tails(items, results[2], results[3], rises{});
  save(ours);
  neighbours_with_peer(items, results);
  save(theirs);
}

TEST(BlockAdjacent, AgreesWithThePeer) {
  const device_array<int> input{random_runs<int>(256, 2)};
  const device_array<int> ours{1024};
  const device_array<int> theirs{1024};
  run(compare_with_peer, 1, 128, input.data(), ours.data(), theirs.data());
  EXPECT_TRUE(holds(ours, theirs.read()));
}

}  // namespace
