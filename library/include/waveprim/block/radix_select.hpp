// Radix select: finds the k least codes without sorting, by fixing the k-th one digit by digit.
//
// A block shows its codes through `for_each(visit)`, which calls `visit(i, code, is_real)` for
// each that the calling thread holds. Of equal codes, those of lower threads and then of lower i
// win. The last may therefore be padding of all ones, which never wins.
#pragma once

#include "waveprim/block/reduce.hpp"
#include "waveprim/block/scan.hpp"
#include "waveprim/core/codes.hpp"
#include "waveprim/platform/memory.hpp"
#include "waveprim/platform/registers.hpp"

namespace waveprim::detail {

template <class Code>
WAVEPRIM_DEVICE Code all_ones() {
  return low_ones<Code>(8 * sizeof(Code));
}

/// The code that has `digit` at `shift`, and zeros elsewhere.
template <class Code>
WAVEPRIM_DEVICE Code digit_code(unsigned digit, int shift) {
  if constexpr (is_integer<Code>) {
    return Code{digit} << shift;
  } else {
    const std::uint64_t both = std::uint64_t{digit} << shift % 32;
    return move_words(Code{}, [&](unsigned, int i) {
      return static_cast<unsigned>(i == shift / 32 ? both : (i == shift / 32 + 1 ? both >> 32 : 0));
    });
  }
}

struct bit_span {
  int begin;
  int end;
};

/// From a code's lowest set bit to its highest; empty if it has none.
template <class Code>
WAVEPRIM_DEVICE bit_span set_bits(const Code& code) {
  const auto words = copy_bits<words_of<Code>>(code);
  bit_span span{0, 0};
  WAVEPRIM_UNROLL
  for (int i = 0; i < words_of<Code>::count; ++i) {
    if (words.at[i] != 0) {
      span.begin = span.end == 0 ? 32 * i + platform::lowest_bit(words.at[i]) : span.begin;
      span.end = 32 * i + platform::highest_bit(words.at[i]) + 1;
    }
  }
  return span;
}

template <class Count>
struct found_bin {
  Count before;  // The codes in lower bins.
  Count size;
  unsigned bin;
};

/// What is known of the k-th code. All codes below `low` win, and none above `high()`. Of the
/// `contenders` in between, `ties` win.
template <class Code, class Count>
struct cutoff {
  Code low;
  int open_bits;
  Count ties;
  Count contenders;

  WAVEPRIM_DEVICE Code high() const { return low | low_ones<Code>(open_bits); }

  /// Calls `count(digit)` if `code` is a contender. The digit is its open bits from `shift` on.
  template <class Counter>
  WAVEPRIM_DEVICE void with_digit(const Code& code, int shift, Counter count) const {
    const Code rest = code ^ low;
    if (!(low_ones<Code>(open_bits) < rest)) {
      count(bits_from(rest, shift));
    }
  }

  WAVEPRIM_DEVICE void fix_digit(int shift, const found_bin<Count>& found) {
    *this = {low | digit_code<Code>(found.bin, shift), shift, ties - found.before, found.size};
  }
};

/// The sum of the values of all lower threads, and of all.
template <class Count>
struct thread_sums {
  Count before;
  Count total;
};

/// Needs a barrier before `shared` is used again.
template <class Count, int Threads>
WAVEPRIM_DEVICE thread_sums<Count> sum_threads(scan_storage<Count, Threads>& shared, Count value) {
  Count single[1] = {value};
  plus add;
  const Count total = scan_tile<false, false>(shared, single, single, whole_tile{}, Count{0}, add);
  return {single[0], uniform(total)};
}

template <class Count, int Threads>
struct bin_finder {
  scan_storage<Count, Threads> scan;
  found_bin<Count> found;

  /// The bin of the `wanted`-th code, counted from 1, given the bins' sizes as a blocked tile.
  template <int Bins>
  WAVEPRIM_DEVICE found_bin<Count> find(const Count (&sizes)[Bins], Count wanted) {
    Count total = 0;
    WAVEPRIM_UNROLL
    for (const Count size : sizes) {
      total += size;
    }
    Count before = sum_threads(scan, total).before;
    if (before < wanted && wanted <= before + total) {
      found_bin<Count> mine{};
      WAVEPRIM_UNROLL
      for (int i = 0; i < Bins; ++i) {
        mine =
            choose(before < wanted, {before, sizes[i], platform::thread_rank() * Bins + i}, mine);
        before += sizes[i];
      }
      found = mine;
    }
    platform::block_barrier();
    return uniform(found);
  }
};

/// Finds the cutoff among the codes that a block holds in registers: `Size` at most.
template <class Code, int Threads, int Size>
class cutoff_finder {
  // More bins than codes would cost more to search than they save, as would too many for a thread.
  static constexpr int most_bins = clamp(Size, 16, lesser(16 * Threads, 2048));
  static constexpr int digit_bits =
      most_bins >= 2048 ? 11 : (most_bins >= 1024 ? 10 : (most_bins >= 256 ? 8 : 4));
  static constexpr int bins_each = divide_up(1 << digit_bits, Threads);
  static constexpr std::size_t row_bytes = bins_each * sizeof(unsigned);

  /// The bits that some code has, and that all have.
  struct census {
    Code any;
    Code all;
  };
  struct join {
    WAVEPRIM_DEVICE census operator()(const census& a, const census& b) const {
      return {a.any | b.any, a.all & b.all};
    }
  };

 public:
  /// For 1 <= `k` <= `count`, which is how many codes there are.
  template <class ForEach>
  WAVEPRIM_DEVICE cutoff<Code, unsigned> find(ForEach for_each, unsigned count, unsigned k) {
    // Bits that all codes share would send them all to one counter, and decide nothing.
    join both;
    census seen{Code{}, all_ones<Code>()};
    for_each([&](int, const Code& code, bool is_real) {
      seen = both(seen, {choose(is_real, code, Code{}), code});
    });
    clear_my_bins();
    seen = uniform(reduce_threads<Threads, false>(censuses_, seen, whole_tile{}, both).value);
    const bit_span varying = set_bits(seen.any ^ seen.all);

    cutoff<Code, unsigned> cut{seen.all ^ (seen.all & low_ones<Code>(varying.end)), varying.end, k,
                               count};
    while (cut.open_bits > varying.begin && cut.ties < cut.contenders) {
      const int shift = greater_of(cut.open_bits - digit_bits, varying.begin);
      for_each([&](int, const Code& code, bool) {
        cut.with_digit(code, shift,
                       [&](unsigned digit) { platform::fetch_add_shared(bins_ + digit, 1); });
      });
      platform::block_barrier();
      unsigned sizes[bins_each];
      load_bytes<row_bytes, row_bytes>(my_bins(), sizes);
      clear_my_bins();
      cut.fix_digit(shift, finder_.find(sizes, cut.ties));
    }
    if (cut.open_bits <= varying.begin) {
      cut = {cut.low | seen.all, 0, cut.ties, cut.contenders};
    }
    return platform::copy_of(cut);
  }

 private:
  WAVEPRIM_DEVICE unsigned* my_bins() { return bins_ + platform::thread_rank() * bins_each; }
  WAVEPRIM_DEVICE void clear_my_bins() {
    const unsigned zeros[bins_each] = {};
    store_bytes<row_bytes, row_bytes, unsigned>(my_bins(), zeros);
  }

  alignas(wide_bytes) unsigned bins_[bins_each * Threads];
  warp_totals<census, Threads> censuses_;
  bin_finder<unsigned, Threads> finder_;
};

/// The places of the winners among fewer than 2^16 codes, in their order.
template <class Code>
struct winner_places {
  Code low;
  Code high;
  unsigned first;  // The place of this thread's first winner.
  int ties_left;   // How many contenders may still win when this thread's turn comes.
  unsigned winners;
  unsigned winning_ties;

  /// Needs a barrier before `shared` is used again.
  template <int Threads, class ForEach>
  WAVEPRIM_DEVICE static winner_places count(scan_storage<unsigned, Threads>& shared,
                                             ForEach for_each, const cutoff<Code, unsigned>& cut) {
    const Code high = cut.high();
    unsigned below = 0;
    unsigned up_to = 0;
    for_each([&](int, const Code& code, bool) {
      below += code < cut.low ? 1 : 0;
      up_to += high < code ? 0 : 1;
    });
    const thread_sums<unsigned> sums = sum_threads(shared, below | (up_to - below) << 16);
    const unsigned ties_before = lesser(sums.before >> 16, cut.ties);
    const unsigned ties = lesser(sums.total >> 16, cut.ties);
    return {cut.low,
            high,
            (sums.before & 0xffff) + ties_before,
            static_cast<int>(cut.ties - ties_before),
            (sums.total & 0xffff) + ties,
            ties};
  }

  /// Calls `put(i, code, place)` for each of this thread's winners, with places from `start` on.
  template <class ForEach, class Put>
  WAVEPRIM_DEVICE void place(ForEach for_each, unsigned start, Put put) const {
    unsigned next = start + first;
    int ties = ties_left;
    for_each([&](int i, const Code& code, bool) {
      if (!(high < code)) {
        const bool is_below = code < low;
        if (is_below || ties > 0) {
          put(i, code, next++);
        }
        ties -= is_below ? 0 : 1;
      }
    });
  }
};

/// Shows the first `count` codes of a thread's array. `Padded` says that all ones follow them,
/// which spares a guard on each.
template <class Code, int Items, class Count, bool Padded>
struct held_codes {
  const Code (&codes)[Items];
  Count count;

  template <class Visit>
  WAVEPRIM_DEVICE void operator()(Visit visit) const {
    if (is_within(0, count)) {
      WAVEPRIM_UNROLL
      for (int i = 0; i < Items; ++i) {
        if (Padded || is_within(i, count)) {
          visit(i, codes[i], is_within(i, count));
        }
      }
    }
  }
};

}  // namespace waveprim::detail
