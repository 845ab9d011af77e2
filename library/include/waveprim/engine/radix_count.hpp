// The first launch of a radix sort: one read of the keys counts the digits of every pass.
#pragma once

#include "waveprim/engine/radix_state.hpp"
#include "waveprim/engine/rows.hpp"
#include "waveprim/engine/sort_arguments.hpp"

namespace waveprim::detail {

template <class Keys, class Values, class Encoder>
struct radix_count_kernel {
  using key = range_item_t<Keys>;
  using code = typename Encoder::code_type;
  using shape = tile_shape<256, items_in(64, greater_of(sizeof(key), sizeof(code)), 16)>;
  using rows = warp_rows<shape, iterator_t<Keys>>;

  static constexpr int most_passes = divide_up(Encoder::key_bits, radix_bits);
  // Lanes add to different copies of a counter, in case a few digits are common.
  static constexpr unsigned lane_copies = most_passes <= 4 ? 4 : (most_passes <= 8 ? 2 : 1);
  // Enough that no counter in LDS can overflow.
  static constexpr unsigned most_blocks = 512;

  struct storage {
    alignas(wide_bytes) unsigned counts[most_passes][radix_digits][lane_copies];
  };

  Keys keys;
  Values values;  // For their length.
  Encoder encoder;
  int begin;
  int end;
  radix_state state;

  static unsigned blocks_for(unsigned tiles) {
    return lesser(divide_up(tiles, 2U), unsigned{most_blocks});
  }

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) const {
    static_assert(shape::threads == radix_digits);
    const tiling input = shape::cut(detail::common_length(keys, values));
    const unsigned digit = platform::thread_rank();
    if (blockIdx.x >= input.tiles) {
      return;
    }
    WAVEPRIM_UNROLL
    for (auto& pass : shared.counts) {
      WAVEPRIM_UNROLL
      for (unsigned& copy : pass[digit]) {
        copy = 0;
      }
    }
    platform::block_barrier();

    unsigned counted = 0;
    WAVEPRIM_NO_UNROLL
    for (unsigned tile = blockIdx.x; tile < input.tiles; tile += grid.blocks) {
      const auto first = keys.begin() + std::int64_t{tile} * shape::size;
      if (tile < input.whole_tiles) {
        count_whole_tile(shared, first);
        counted += shape::size;
      } else {
        count_short_tile(shared, first, input.rest);
        counted += input.rest;
      }
    }
    platform::block_barrier();

    const code first_key = encoder(detail::read(keys.begin(), 0));
    const unsigned copy = blockIdx.x % state.copies;
    WAVEPRIM_NO_UNROLL
    for (int pass = 0; pass < state.passes; ++pass) {
      unsigned total = 0;
      WAVEPRIM_UNROLL
      for (const unsigned part : shared.counts[pass][digit]) {
        total += part;
      }
      if (total != 0) {
        state.totals.add(state.total_index(copy, pass, digit), total);
      }
      // Most blocks find the bit set, and spare that word an atomic.
      if (digit == digit_field::at(pass, begin, end).of(first_key) && total != counted &&
          (platform::load_relaxed(state.varying) >> pass & 1) == 0) {
        platform::fetch_or_relaxed(state.varying, 1U << pass);
      }
    }
  }

 private:
  WAVEPRIM_DEVICE static void add(storage& shared, int pass, unsigned digit, unsigned count) {
    platform::fetch_add_shared(&shared.counts[pass][digit][platform::thread_rank() % lane_copies],
                               count);
  }

  WAVEPRIM_DEVICE void count_whole_tile(storage& shared, iterator_t<Keys> first) const {
    const auto items = rows::load(first, whole_tile{}, warp_staging<0>{});
    code codes[shape::items];
    WAVEPRIM_UNROLL
    for (int i = 0; i < shape::items; ++i) {
      codes[i] = encoder(items.at(i / rows::length, i % rows::length));
    }
    const logical_warp<whole_wave> wave{};
    const code sample = detail::from_one_lane(wave, codes[0], 0);
    code differences{};
    WAVEPRIM_UNROLL
    for (const code& one : codes) {
      differences = differences | (one ^ sample);
    }

    WAVEPRIM_NO_UNROLL
    for (int pass = 0; pass < state.passes; ++pass) {
      const digit_field field = digit_field::at(pass, begin, end);
      // Lanes that add to one counter take turns, so a digit that the wave shares is added once.
      if (wave.ballot(field.of(differences) != 0) != 0) {
        WAVEPRIM_UNROLL
        for (const code& one : codes) {
          add(shared, pass, field.of(one), 1);
        }
      } else if (wave.lane() == 0) {
        add(shared, pass, field.of(sample), wave.width * shape::items);
      }
    }
  }

  WAVEPRIM_DEVICE void count_short_tile(storage& shared, iterator_t<Keys> first, int count) const {
    WAVEPRIM_NO_UNROLL
    for (unsigned index = platform::thread_rank(); is_within(index, count);
         index += shape::threads) {
      const code one = encoder(detail::read(first, index));
      WAVEPRIM_NO_UNROLL
      for (int pass = 0; pass < state.passes; ++pass) {
        add(shared, pass, digit_field::at(pass, begin, end).of(one), 1);
      }
    }
  }
};

}  // namespace waveprim::detail
