// Histograms and run-length decoding across a block.
#include "support/checks.hpp"
#include "waveprim/block/histogram.hpp"
#include "waveprim/block/load.hpp"
#include "waveprim/block/run_length_decode.hpp"
#include "waveprim/block/store.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/block/block_histogram.cuh>
#else
#include <iostream>  // The rocPRIM of ROCm 5.3 uses it without including it.
#include <rocprim/block/block_histogram.hpp>
#endif

namespace {

using namespace support;

/// Counts in LDS: the first `valid` samples, then the first `Threads` again. Also adds all of them
/// to `totals`.
template <class T, int Threads, int Items, int Bins>
__global__ void count_samples(const T* input, int valid, int* counts, unsigned long long* totals) {
  using histogram = wp::block_histogram<T, Threads, Bins>;
  __shared__ typename histogram::storage storage;
  __shared__ int counters[Bins];
  wp::striped<T, Items> samples;
  for (int i = 0; i < Items; ++i) {
    samples[i] = input[i * Threads + threadIdx.x];
  }
  histogram{storage}.count(samples, counters);
  histogram{storage}.count(samples, counters, wp::valid(valid), wp::no_barrier);
  histogram{storage}.accumulate(samples[0], counters);
  for (unsigned bin = threadIdx.x; bin < Bins; bin += Threads) {
    counts[bin] = counters[bin];
  }
  histogram{storage}.accumulate(samples, totals);
}

template <class T, int Threads, int Items, int Bins>
void check_histogram() {
  constexpr int size = Threads * Items;
  random_bits random{size};
  for_each_schedule(12, [&] {
    const int valid = static_cast<int>(random.below(size + 1));
    const std::size_t spread = random.below(3) == 0 ? 1 : Bins + 9;
    std::vector<T> samples;
    std::vector<int> counts(Bins);
    std::vector<unsigned long long> totals(Bins, 0xffff'ffff);
    const device_array<unsigned long long> total_output{totals};
    for (int i = 0; i < size; ++i) {
      // Some would be a valid bin if cut to 32 bits.
      const std::int64_t high = random.below(9) == 0 ? std::int64_t{1} << 32 : 0;
      const auto bin = static_cast<std::int64_t>(
          samples.emplace_back(static_cast<T>(high + random.below(spread) - (spread > 1 ? 4 : 0))));
      if (bin >= 0 && bin < Bins) {
        counts[bin] += int{i < valid} + int{i < Threads};
        ++totals[bin];
      }
    }
    const device_array<int> count_output{Bins};
    run(count_samples<T, Threads, Items, Bins>, 1, Threads, device_array<T>{samples}.data(), valid,
        count_output.data(), total_output.data());
    EXPECT_TRUE(holds(count_output, counts));
    EXPECT_TRUE(holds(total_output, totals));
  });
}

TEST(BlockHistogram, OverwritesAccumulatesAndDropsOutliers) {
  check_histogram<int, 256, 4, 7>();
  check_histogram<std::int8_t, 100, 5, 300>();
  check_histogram<std::uint8_t, 64, 8, 256>();
  check_histogram<std::int64_t, 3, 9, 10>();
}

__global__ void count_with_peer(const std::uint8_t* input, unsigned* ours, unsigned* theirs) {
  using histogram = wp::block_histogram<std::uint8_t, 256, 256>;
  __shared__ histogram::storage storage;
  __shared__ unsigned counters[256];
  std::uint8_t samples[2] = {input[threadIdx.x], input[256 + threadIdx.x]};
  histogram{storage}.count(samples, ours);
#if WAVEPRIM_NVIDIA
  cub::BlockHistogram<std::uint8_t, 256, 2, 256>{}.Histogram(samples, counters);
#else
  rocprim::block_histogram<std::uint8_t, 256, 2, 256>{}.histogram(samples, counters);
#endif
  __syncthreads();
  theirs[threadIdx.x] = counters[threadIdx.x];
}

TEST(BlockHistogram, AgreesWithThePeer) {
  const device_array<std::uint8_t> input{random_items<std::uint8_t>(512)};
  const device_array<unsigned> ours{256};
  const device_array<unsigned> theirs{256};
  run(count_with_peer, 1, 256, input.data(), ours.data(), theirs.data());
  EXPECT_TRUE(holds(ours, theirs.read()));
}

/// Decodes `windows` windows from `start` on. Outputs past the end keep what `output` held.
template <int Threads, int Runs, class Size, class Tile, class T, class Length>
__global__ void decode_runs(const T* all_values, const Length* all_lengths, int runs, Size start,
                            int windows, T* output, Size* all_offsets, Size* totals) {
  constexpr int items = Tile::size();
  using decoder = wp::block_run_length_decode<T, Threads, Runs, Size>;
  __shared__ typename decoder::storage storage;
  __shared__ typename wp::block_load<T, Threads, items>::storage loading;
  __shared__ typename wp::block_store<T, Threads, items>::storage storing;
  wp::blocked<T, Runs> values;
  Length lengths[Runs];
  for (int i = 0; i < Runs; ++i) {
    values[i] = all_values[threadIdx.x * Runs + i];
    lengths[i] = all_lengths[threadIdx.x * Runs + i];
  }
  totals[threadIdx.x] = decoder{storage}.assign(values, lengths, wp::valid(runs));
  for (int first = 0; first < windows * Threads * items; first += Threads * items) {
    Tile tile;
    wp::block_load<T, Threads, items>{loading}.load(output + first, tile);
    decoder{storage}.decode(tile, start + first);
    wp::block_store<T, Threads, items>{storing}.store(tile, output + first);

    Size* mine = all_offsets + first + threadIdx.x * 3;
    if (first == 0) {
      wp::blocked<T, 3> unused;
      Size offsets[3] = {mine[0], mine[1], mine[2]};
      decoder{storage}.decode(unused, offsets, start);
      for (int i = 0; i < 3; ++i) {
        mine[i] = offsets[i];
      }
    }
  }
}

/// The first run is `lead` long, and decoding starts near its end.
template <int Threads, int Runs, class Size, class Tile, class Length>
void check_decode(Length lead) {
  using T = std::remove_reference_t<decltype(Tile{}[0])>;
  constexpr int window = Threads * Tile::size();
  random_bits random{window};
  int trial = 0;
  for_each_schedule(16, [&] {
    const auto values = random_items<T>(Threads * Runs, random.next());
    const int runs =
        trial % 2 == 0 ? Threads * Runs : static_cast<int>(random.below(Threads * Runs));
    const std::size_t one_in = trial % 8 == 2 ? 1'000'000 : (trial % 4 == 1 ? 20 : 2);
    ++trial;
    const Size start = lead - std::min<Size>(lead, random.below(5));
    std::vector<Length> lengths;
    std::vector<T> items;
    std::vector<Size> offsets;
    Size total = 0;
    for (int which = 0; which < Threads * Runs; ++which) {
      const auto empty = static_cast<Length>(std::is_signed_v<Length> ? -(which % 2) : 0);
      const auto drawn = static_cast<Length>(1 + random.below(which % 16 == 1 ? 100 : 4));
      lengths.push_back(which == 0 ? lead : (random.below(one_in) == 0 ? drawn : empty));
      if (which < runs && lengths.back() > 0) {
        for (Size i = which == 0 ? start : 0; i < static_cast<Size>(lengths.back()); ++i) {
          items.push_back(values[which]);
          offsets.push_back(i);
        }
        total += lengths.back();
      }
    }
    const int windows = static_cast<int>(items.size()) / window + 2;
    const device_array<T> output{static_cast<std::size_t>(windows * window)};
    const device_array<Size> offset_output{3 * Threads};
    const device_array<Size> totals{Threads};
    run(decode_runs<Threads, Runs, Size, Tile, T, Length>, 1, Threads,
        device_array<T>{values}.data(), device_array<Length>{lengths}.data(), runs, start, windows,
        output.data(), offset_output.data(), totals.data());
    EXPECT_TRUE(holds(totals, std::vector<Size>(Threads, total)));
    EXPECT_TRUE(holds(output, then_untouched(items, output.size())));
    EXPECT_TRUE(holds(offset_output, then_untouched(offsets, offset_output.size())));
  });
}

TEST(BlockRunLengthDecode, EmptyRunsAnywhere) {
  check_decode<128, 4, unsigned, wp::blocked<int, 4>>(0);
  check_decode<70, 3, unsigned, wp::striped<record<3>, 2>>(std::uint8_t{9});
  check_decode<1, 1, unsigned, wp::blocked<std::uint8_t, 3>>(7);
}

TEST(BlockRunLengthDecode, WindowsPastFourBillion) {
  check_decode<96, 2, std::uint64_t, wp::warp_striped<double, 3>>(std::int64_t{1} << 33);
}

}  // namespace
