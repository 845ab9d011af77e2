#pragma once

#include "hipcub/block/block_scan.hpp"
#include "hipcub/block/radix_rank_sort_operations.hpp"
#include "waveprim/block/radix_rank.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// The LDS that ranking needs depends on the number of keys, which only the call knows. So each
/// call has its own, and `TempStorage` is empty.
template <int Threads, int Bits, bool Descending, layout Layout>
class digit_ranks : public collective<void> {
  static constexpr int digits = 1 << Bits;

 public:
  enum { BINS_TRACKED_PER_THREAD = (digits + Threads - 1) / Threads };

  using collective::collective;

  template <class Key, int Items, class Extractor>
  WAVEPRIM_DEVICE void RankKeys(Key (&keys)[Items], int (&ranks)[Items],
                                Extractor extractor) const {
    rank(keys, ranks, extractor);
  }

  /// Also gives each of this thread's digits the number of keys that come before it.
  template <class Key, int Items, class Extractor>
  WAVEPRIM_DEVICE void RankKeys(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor,
                                int (&starts)[BINS_TRACKED_PER_THREAD]) const {
    __shared__ int all_starts[digits];
    rank(keys, ranks, extractor, waveprim::digit_starts_to(+all_starts));
    WAVEPRIM_UNROLL
    for (int i = 0; i < BINS_TRACKED_PER_THREAD; ++i) {
      const unsigned digit = native::platform::thread_rank() * BINS_TRACKED_PER_THREAD + i;
      if (digit < digits) {
        starts[i] = all_starts[digit];
      }
    }
    hipcub::CTA_SYNC();
  }

 private:
  template <class Key, int Items, class Extractor, class... Options>
  WAVEPRIM_DEVICE static void rank(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor,
                                   Options... options) {
    using ranker = waveprim::block_radix_rank<unsigned, Threads, Items, Bits>;
    __shared__ typename ranker::storage storage;
    native::tile<Layout, unsigned, Items> numbers;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      numbers[i] = extractor.Digit(keys[i]);
    }
    if constexpr (Descending) {
      ranker{storage}.rank(numbers, numbers, 0, native::descending_option{}, options...);
    } else {
      ranker{storage}.rank(numbers, numbers, 0, options...);
    }
    detail::copy_items<Items>(numbers, ranks);
  }
};

}  // namespace detail

/// Ranks a blocked tile by a digit of up to 8 bits.
template <int Width, int Bits, bool Descending, bool Memoize = false,
          BlockScanAlgorithm ScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int BankSize = 0,
          int Height = 1, int Depth = 1, int Arch = HIPCUB_ARCH>
struct BlockRadixRank
    : detail::digit_ranks<Width * Height * Depth, Bits, Descending, detail::layout::blocked> {
  using BlockRadixRank::digit_ranks::digit_ranks;
};

/// The same for a warp-striped tile.
template <int Width, int Bits, bool Descending,
          BlockScanAlgorithm ScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int Height = 1, int Depth = 1,
          int Arch = HIPCUB_ARCH>
struct BlockRadixRankMatch
    : detail::digit_ranks<Width * Height * Depth, Bits, Descending, detail::layout::warp_striped> {
  using BlockRadixRankMatch::digit_ranks::digit_ranks;
};

END_HIPCUB_NAMESPACE
