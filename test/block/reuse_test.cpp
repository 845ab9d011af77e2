// Storage is free when a collective returns. Here it is overwritten at once, each word by another
// wave than the one that is likely to have used it.
#include "support/checks.hpp"
#include "waveprim/block/merge_sort.hpp"
#include "waveprim/block/radix_rank.hpp"
#include "waveprim/block/radix_sort.hpp"
#include "waveprim/block/run_length_decode.hpp"
#include "waveprim/block/top_k.hpp"

namespace {

using namespace support;

constexpr int size = 512;

// Each of these turns a permutation into the numbers from 0 up.

struct merge_sort {
  using collective = wp::block_merge_sort<int, size, 1>;

  __device__ static void apply(collective sorter, const int* input, int* output) {
    int keys[1] = {input[threadIdx.x]};
    sorter.sort(keys);
    output[threadIdx.x] = keys[0];
  }
};

struct radix_sort {
  using collective = wp::block_radix_sort<int, size, 2>;

  __device__ static void apply(collective sorter, const int* input, int* output) {
    int keys[2] = {input[threadIdx.x], size + input[threadIdx.x]};
    sorter.sort(keys);
    output[threadIdx.x] = keys[0] / 2;
  }
};

struct radix_rank {
  using collective = wp::block_radix_rank<int, size, 1, 8>;

  __device__ static void apply(collective ranker, const int* input, int* output) {
    const int keys[1] = {input[threadIdx.x] / 2};
    int ranks[1];
    ranker.rank(keys, ranks, 0);
    output[ranks[0]] = 2 * keys[0] + ranks[0] % 2;
  }
};

struct top_k {
  using collective = wp::block_top_k<int, size, 1>;

  __device__ static void apply(collective selector, const int* input, int* output) {
    int keys[1] = {input[threadIdx.x]};
    selector.select(keys, size, wp::unsorted);
    output[keys[0]] = input[threadIdx.x];
  }
};

struct run_length_decode {
  using collective = wp::block_run_length_decode<int, size, 1>;

  __device__ static void apply(collective decoder, const int* input, int* output) {
    const int values[1] = {input[threadIdx.x]};
    const int lengths[1] = {1};
    decoder.assign(values, lengths);
    int decoded[1] = {};
    decoder.decode(decoded, 0);
    output[decoded[0]] = values[0];
  }
};

template <class Use>
__global__ __launch_bounds__(size) void use_then_overwrite(const int* input, int* output) {
  using storage = typename Use::collective::storage;
  __shared__ storage shared;
  Use::apply(typename Use::collective{shared}, input, output);
  for (unsigned word = blockDim.x - 1 - threadIdx.x; word < sizeof(storage) / sizeof(int);
       word += blockDim.x) {
    reinterpret_cast<volatile int*>(&shared)[word] = -1;
  }
}

template <class Use>
void expect_free_storage() {
  std::vector<int> rising(size);
  std::vector<int> shuffled(size);
  for (int i = 0; i < size; ++i) {
    rising[i] = i;
    shuffled[i] = i * 77 % size;
  }
  const device_array<int> input{shuffled};
  for_each_schedule(8, [&] {
    const device_array<int> output{size};
    run(use_then_overwrite<Use>, 1, size, input.data(), output.data());
    EXPECT_TRUE(holds(output, rising));
  });
}

TEST(BlockStorage, IsFreeAfterAMergeSort) { expect_free_storage<merge_sort>(); }
TEST(BlockStorage, IsFreeAfterARadixSort) { expect_free_storage<radix_sort>(); }
TEST(BlockStorage, IsFreeAfterARadixRank) { expect_free_storage<radix_rank>(); }
TEST(BlockStorage, IsFreeAfterATopK) { expect_free_storage<top_k>(); }
TEST(BlockStorage, IsFreeAfterARunLengthDecode) { expect_free_storage<run_length_decode>(); }

}  // namespace
