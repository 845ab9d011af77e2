// What a program builds its own collectives from, and the smaller types.
#include <hipcub/hipcub.hpp>

// Programs use this without its header.
static_assert(sizeof(std::cout) > 1);

#include "hipify/calls.hpp"

namespace {

using namespace hipcub;
using namespace support;

static_assert(HIPCUB_IS_INT128_ENABLED);
static_assert(std::is_same_v<CubVector<float, 4>, float4> &&
              std::is_same_v<CubVector<bool, 2>, uchar2>);
static_assert(sizeof(CubVector<KeyValuePair<int, int>, 3>) == 24);
static_assert(std::is_same_v<hipcub::common_type_t<__half, int>, float>);
static_assert(std::is_same_v<hipcub::common_type_t<short, int, double>, double>);
static_assert(extents_size<extents<int, 2, 3, 4>>::value == 24);
static_assert(extents_sub_size<1, extents<int, 2, 3, 4>>::value == 12);

__global__ void scan_alone(int* results) {
  int items[] = {1, 0, 3, 0};
  int out[4];
  vector_writer<4> write{results};
  write(internal::ThreadScanInclusive(items, out, Sum{})), write(out);
  write(internal::ThreadScanInclusive<4>(+items, +out, latest{}, 9)), write(out);
  write(internal::ThreadScanExclusive(items, out, Sum{}, 10)), write(out);
  write(internal::ThreadScanExclusive(items, items, Sum{}, 10, false)), write(items);
  write(ThreadReduce<3>(out + 1, Sum{}) + 1000 * ThreadReduce<2>(+out, Max{}, 50));
  UnrolledThreadLoad<4, LOAD_CG>(results + 4, +out), write(out);
  UnrolledCopy<4>(results + 12, +out);
  IterateThreadStore<1, 3>::Dereference(+out, +items), write(out);
}

TEST(OneThread, ScansReducesAndCopies) {
  const result_rows rows{11, 4};
  run(scan_alone, 1, 1, rows.data());
  const std::vector<std::vector<int>> expected{
      {4, 4, 4, 4}, {1, 1, 4, 4},     {3, 3, 3, 3},
      {1, 1, 3, 3}, {14, 14, 14, 14}, {10, 11, 11, 14},
      {4, 4, 4, 4}, {10, 1, 1, 4},    std::vector<int>(4, 50'036),
      {1, 1, 4, 4}, {1, 1, 1, 3}};
  for (int row = 0; row < 11; ++row) {
    EXPECT_EQ(rows[row], expected[row]) << "row " << row;
  }
}

/// The lanes of one wave each scan a segment, as Mamba's reverse scan does.
template <int Threads>
__global__ void rake(int* out, int* segment_length) {
  using layout = BlockRakingLayout<int, Threads>;
  __shared__ typename layout::TempStorage storage;
  int* mine = layout::PlacementPtr(storage, threadIdx.x);
  *mine = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < layout::RAKING_THREADS) {
    int* segment = layout::RakingPtr(storage, threadIdx.x);
    internal::ThreadScanInclusive<layout::SEGMENT_LENGTH>(segment, segment, Sum{});
    *segment_length = layout::SEGMENT_LENGTH;
  }
  __syncthreads();
  out[threadIdx.x] = *mine;
}

TEST(BlockRakingLayout, CutsTheBlockIntoASegmentForEachLane) {
  const device_array<int> out{256};
  const device_array<int> segment_length{1};
  run(rake<256>, 1, 256, out.data(), segment_length.data());
  const int length = segment_length.front();
  // hipCUB plans for the widest wave that it is compiled for.
  ASSERT_TRUE(length == 256 / wave_size() || (!on_facade && length == 4));
  EXPECT_TRUE(holds(
      out, tabulated(256, [&](int i) { return (i + i - i % length) * (i % length + 1) / 2; })));
}

template <class Counter>
__global__ void count_twice(const int* samples, Counter* out) {
  using histogram = BlockHistogram<int, 64, 3, 5>;
  __shared__ typename histogram::TempStorage storage;
  __shared__ Counter counters[5];
  int items[3];
  vector_writer<3>::read(samples, items);
  histogram(storage).Histogram(items, counters);
  __syncthreads();
  histogram(storage).Composite(items, counters);
  __syncthreads();
  if (threadIdx.x < 5) {
    out[threadIdx.x] = counters[threadIdx.x];
  }
}

TEST(BlockHistogram, CountsInEightAndSixteenBitsWithoutTouchingNeighbours) {
  const device_array<int> samples{tabulated(192, [](int i) { return i < 150 ? 1 : i % 3 + 2; })};
  const device_array<unsigned char> bytes{5};
  run(count_twice<unsigned char>, 1, 64, samples.data(), bytes.data());
  EXPECT_TRUE(holds(bytes, {0, 300 - 256, 28, 28, 28}));
  const device_array<unsigned short> shorts{5};
  run(count_twice<unsigned short>, 1, 64, samples.data(), shorts.data());
  EXPECT_TRUE(holds(shorts, {0, 300, 28, 28, 28}));
}

__global__ void shuffle_across_64(int* out) {
  out[threadIdx.x] = ShuffleUp<64>(static_cast<int>(threadIdx.x), 40, 0, ~0U);
}

TEST(Shuffles, OfSixtyFourLanesCompileForAnyGpu) {
  if (wave_size() == 64) {
    const device_array<int> out{64};
    run(shuffle_across_64, 1, 64, out.data());
    EXPECT_TRUE(holds(out, tabulated(64, [](int i) { return i < 40 ? i : i - 40; })));
  }
}

struct own_sorter : BlockMergeSortStrategy<int, int, 64, 3, own_sorter> {
  __device__ own_sorter(TempStorage& storage) : BlockMergeSortStrategy(storage, threadIdx.x) {}
  __device__ void SyncImplementation() const { __syncthreads(); }
};

__global__ void sort_by_strategy(const int* input, int valid, int* results) {
  __shared__ own_sorter::TempStorage storage;
  vector_writer<3> write{results};
  int keys[3];
  int values[] = {3 * write.rank(), 3 * write.rank() + 1, 3 * write.rank() + 2};
  write.read(input, keys);
  own_sorter(storage).StableSort(keys, values, by_tens{}, valid, 9999);
  write(values);
  write.read(input, keys);
  own_sorter(storage).StableSort(keys, by_tens{});
  write(keys);
}

TEST(BlockMergeSortStrategy, SortsWithAProgramsOwnBarrier) {
  const std::vector<int> keys = numbers(192, 500);
  const device_array<int> input{keys};
  for (const int valid : {192, 100, 1}) {
    const result_rows rows{2, 192};
    run(sort_by_strategy, 1, 64, input.data(), valid, rows.data());
    std::vector<int> values = rows[0];
    values.resize(valid);
    EXPECT_EQ(values,
              sorted_order(std::vector<int>(keys.begin(), keys.begin() + valid), by_tens{}));
    EXPECT_EQ(rows[1], gathered(keys, sorted_order(keys, by_tens{})));
  }
}

struct note_place {
  int* out;

  __device__ void operator()(int index, int row, int column) const {
    out[index] = 10 * row + column;
  }
  __device__ void operator()(int index) const { out[index] = -1; }
};

TEST(Extents, AreWalkedInRowOrder) {
  const device_array<int> out{6};
  check_hip(DeviceFor::ForEachInExtents(extents<int, 2, 3>{}, note_place{out.data()}));
#if defined(WAVEPRIM_HIPCUB)
  check_hip(DeviceFor::ForEachInExtents(extents<int>{}, note_place{out.data() + 1}));
#endif
  EXPECT_TRUE(holds(out, {0, on_facade ? -1 : 1, 2, 10, 11, 12}));
}

// hipCUB has these only on NVIDIA, where they are CUB's, and its textures need a GPU that has some.
#if defined(WAVEPRIM_HIPCUB)
TEST(Runtime, AnswersForTheCurrentDevice) {
  int count = 0;
  check_hip(hipGetDeviceCount(&count));
  EXPECT_EQ(DeviceCount(), count);
  EXPECT_EQ(CurrentDevice(), wp::context{}.device());
  hipDeviceProp_t properties;
  check_hip(hipGetDeviceProperties(&properties, CurrentDevice()));
  int version = 0;
  check_hip(PtxVersion(version));
  EXPECT_EQ(version / 100, properties.major);
  int blocks = 0;
  check_hip(MaxSmOccupancy(blocks, scan_alone, 64));
  EXPECT_GT(blocks, 0);
  check_hip(SyncStream(nullptr));
}

__global__ void read_texture(TexObjInputIterator<int> items, int* out) {
  *out = items[1] + *(items + 2);
}

TEST(TexObjInputIterator, ReadsWhatItIsBoundTo) {
  const device_array<int> items{std::vector<int>{1, 20, 300, 4000}};
  TexObjInputIterator<int> texture;
  check_hip(texture.BindTexture(items.data(), 16, 1));
  run(read_texture, 1, 1, texture, items.data());
  EXPECT_EQ(items.front(), 4300);
  check_hip(texture.UnbindTexture());
}
#endif

}  // namespace
