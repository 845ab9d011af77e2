// Ranks a few codes by counting, for each, how many come before it.
#pragma once

#include "waveprim/core/bytes.hpp"
#include "waveprim/core/codes.hpp"
#include "waveprim/core/words.hpp"

namespace waveprim::detail {

/// Beyond this many, counting costs more than sorting.
inline constexpr unsigned most_counted = 256;

/// A code with an index as its lowest word, so that one comparison settles ties too.
template <class Code>
using indexed_code = code_t<32 * (words_of<Code>::count + 1)>;

template <class Code>
WAVEPRIM_DEVICE indexed_code<Code> with_index(const Code& code, unsigned index) {
  const auto words = copy_bits<words_of<Code>>(code);
  return move_words(indexed_code<Code>{},
                    [&](unsigned, int i) { return i == 0 ? index : words.at[i - 1]; });
}

template <class Code, unsigned Size>
class rank_list {
  static constexpr unsigned step = 4;
  using entry = indexed_code<Code>;

 public:
  /// No two codes may have the same index.
  WAVEPRIM_DEVICE void set(unsigned place, const Code& code, unsigned index) {
    entries_.set(place, with_index(code, index));
  }

  /// All of a `Team` call once they have set the first `size` codes. One of them then calls
  /// `report(index, rank)` for each.
  template <class Team, class Report>
  WAVEPRIM_DEVICE void rank_all(unsigned size, Report report) {
    WAVEPRIM_NO_UNROLL
    for (unsigned place = size + Team::rank(); place < round_up(size, step); place += Team::size) {
      entries_.set(place, low_ones<entry>(8 * sizeof(entry)));
    }
    Team::barrier();
    WAVEPRIM_NO_UNROLL
    for (unsigned place = Team::rank(); place < size; place += Team::size) {
      const entry mine = entries_.get(place);
      unsigned ahead = 0;
      WAVEPRIM_NO_UNROLL
      for (unsigned first = 0; first < size; first += step) {
        entry others[step];
        load_bytes<sizeof(others), sizeof(others)>(entries_.bytes + first * sizeof(entry), others);
        WAVEPRIM_UNROLL
        for (const entry& other : others) {
          ahead += other < mine ? 1 : 0;
        }
      }
      report(copy_bits<unsigned>(mine), ahead);
    }
  }

 private:
  shared_array<entry, round_up(Size, step)> entries_;
};

}  // namespace waveprim::detail
