#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/block/histogram.hpp"

BEGIN_HIPCUB_NAMESPACE

enum BlockHistogramAlgorithm { BLOCK_HISTO_ATOMIC, BLOCK_HISTO_SORT };

/// Counters of 8 or 16 bits have no atomic addition, so they are counted in LDS of the call's own.
template <class T, int Width, int Items, int Bins,
          BlockHistogramAlgorithm Algorithm = BLOCK_HISTO_SORT, int Height = 1, int Depth = 1,
          int Arch = HIPCUB_ARCH>
class BlockHistogram : public detail::collective<void> {
  static constexpr int threads = Width * Height * Depth;
  using native = waveprim::block_histogram<T, threads, Bins>;

 public:
  using collective::collective;

  template <class Counter>
  WAVEPRIM_DEVICE void InitHistogram(Counter* counters) const {
    for (unsigned bin = detail::native::platform::thread_rank(); bin < Bins; bin += threads) {
      counters[bin] = 0;
    }
  }

  template <class Counter>
  WAVEPRIM_DEVICE void Histogram(T (&items)[Items], Counter* counters) const {
    InitHistogram(counters);
    hipcub::CTA_SYNC();
    add(items, counters);
  }

  /// Programs call it straight after `InitHistogram`, since the sorting algorithm begins with
  /// barriers.
  template <class Counter>
  WAVEPRIM_DEVICE void Composite(T (&items)[Items], Counter* counters) const {
    if constexpr (Algorithm == BLOCK_HISTO_SORT) {
      hipcub::CTA_SYNC();
    }
    add(items, counters);
  }

 private:
  template <class Counter>
  WAVEPRIM_DEVICE static void add(T (&items)[Items], Counter* counters) {
    typename native::storage none;
    if constexpr (sizeof(Counter) >= sizeof(unsigned)) {
      native{none}.accumulate(items, counters);
    } else {
      __shared__ unsigned counts[Bins];
      native{none}.count(items, +counts);
      for (unsigned bin = detail::native::platform::thread_rank(); bin < Bins; bin += threads) {
        counters[bin] = static_cast<Counter>(counters[bin] + counts[bin]);
      }
      hipcub::CTA_SYNC();
    }
  }
};

END_HIPCUB_NAMESPACE
