// The items of a balanced tile, blocked, with a head flag where each piece starts.
#pragma once

#include "waveprim/engine/flagged_scan.hpp"
#include "waveprim/engine/load_balance.hpp"
#include "waveprim/engine/row_writer.hpp"

namespace waveprim::detail {

/// Every item passes through LDS, so large ones take fewer threads.
template <class T, class... Options>
using segment_shape = typename chosen_shape<(sizeof(T) <= 80 ? 256 : (sizeof(T) <= 320 ? 64 : 32)),
                                            items_in(80, sizeof(T), 48), Options...>::type;

/// An end weighs about as much as the bytes that are moved for it: more for each shift that it has.
template <class T>
constexpr unsigned end_steps(int shifts) {
  return greater_of<unsigned>(16 / sizeof(T), 4) << shifts;
}

/// A block whose addresses the compiler cannot work out ahead of a loop over tiles, where each
/// would keep a register.
template <int Threads>
struct looping_team : block_team<Threads> {
  struct group : transfer_group<Threads> {
    WAVEPRIM_DEVICE static unsigned rank() {
      return platform::opaque(platform::thread_rank()) % group::size;
    }
  };
};

/// Threads set each other's head flags here.
template <class Shape>
struct shared_heads {
  using flags = packed_flags<Shape::items>;
  unsigned words[flags::word_count][Shape::threads];

  WAVEPRIM_DEVICE void clear_mine() {
    WAVEPRIM_UNROLL
    for (int i = 0; i < flags::word_count; ++i) {
      words[i][platform::thread_rank()] = 0;
    }
  }

  WAVEPRIM_DEVICE void mark(unsigned place) {
    const unsigned item = place % Shape::items;
    platform::set_bits_shared(&words[flags::word_count == 1 ? 0 : item / 32][place / Shape::items],
                              1U << item % 32);
  }

  WAVEPRIM_DEVICE flags mine() const {
    flags heads;
    WAVEPRIM_UNROLL
    for (int i = 0; i < flags::word_count; ++i) {
      heads.words[i] = words[i][platform::thread_rank()];
    }
    return heads;
  }
};

/// What turns a place of each piece into an index, where pieces do not lie side by side in memory.
template <class Balancer, bool IsNeeded>
struct piece_shifts {
  std::int64_t of[IsNeeded ? Balancer::most_pieces : 1];
};

/// Loads a blocked tile whose piece j lies at `input + shifts[j]`, through `image`.
template <class Shape, class Balancer, class T, class Iterator, class Tile>
WAVEPRIM_DEVICE void gather_pieces(const typename Balancer::storage& pieces,
                                   const balanced_tile& tile, const std::int64_t* shifts,
                                   Iterator input, tile_image<T, Shape::items> image, Tile& items) {
  constexpr int length = row_length<Shape>(fetch_traits<Iterator>::neighbours);
  using row_type = dense_tile<T, length>;
  // All loads go out before the first store waits for one.
  row_type rows[Shape::items / length];
  Balancer::template for_each_row<length>(
      pieces, tile, [&](int round, unsigned place, unsigned piece) {
        if (length == 1 || Balancer::holds_row(pieces, tile, piece, place, length)) {
          const item_rows<Iterator, 1, length, length> row{input + (shifts[piece] + place),
                                                           whole_tile{}, warp_staging<0>{}};
          WAVEPRIM_UNROLL
          for (int i = 0; i < length; ++i) {
            rows[round][i] = detail::convert<T>(row.at(0, i));
          }
        } else {
          Balancer::template for_each_in_row<length>(
              pieces, tile, piece, place, [&](int i, unsigned own) {
                rows[round][i] = detail::convert<T>(detail::read(input, shifts[own] + place + i));
              });
        }
      });
  constexpr std::size_t row_bytes = sizeof(T) * length;
  const unsigned rank = platform::opaque(platform::thread_rank());
  WAVEPRIM_UNROLL
  for (int round = 0; round < Shape::items / length; ++round) {
    const unsigned row = round * Shape::threads + rank;
    if (std::is_arithmetic_v<T> || row * length < tile.count) {
      store_bytes<row_bytes, row_bytes, T>(image.at(row * row_bytes), &rows[round]);
    }
  }
  platform::block_barrier();
  image.get_row(rank, items);
}

/// `find_pieces`, which for listed segments also fills `shared.shifts`.
template <class Balancer, class Storage, class Input, class Segments, class Note>
WAVEPRIM_DEVICE void find_sources(const Balancer& tiles, Storage& shared, const balanced_tile& tile,
                                  const Input& input, const Segments& segments, Note note) {
  tiles.find_pieces(shared.pieces, tile,
                    [&](unsigned piece, std::int64_t segment, unsigned place, std::int64_t begin) {
                      note(piece, segment, place, begin);
                      if (is_instance<listed_segments, Segments> && place < tile.count) {
                        shared.shifts.of[piece] =
                            static_cast<std::int64_t>(segments.at(segment, input.length()).begin) -
                            begin;
                      }
                    });
}

/// The same, which also loads the tile's items through `shared.image`. Those outside the pieces are
/// unspecified.
template <class Shape, class T, class Balancer, class Storage, class Input, class Segments,
          class Tile, class Note>
WAVEPRIM_DEVICE void load_pieces(const Balancer& tiles, Storage& shared, const balanced_tile& tile,
                                 const Input& input, [[maybe_unused]] const Segments& segments,
                                 Tile& items, Note note) {
  using image = tile_image<T, Shape::items>;
  if constexpr (is_instance<listed_segments, Segments>) {
    detail::find_sources(tiles, shared, tile, input, segments, note);
    detail::gather_pieces<Shape, Balancer>(shared.pieces, tile, shared.shifts.of, input.begin(),
                                           image{shared.image.bytes}, items);
  } else {
    detail::load_blocked<looping_team<Shape::threads>, image::bytes_per_thread>(
        shared.image.bytes, input.begin() + static_cast<std::int64_t>(tile.window), items,
        static_cast<int>(tile.count));
    tiles.find_pieces(shared.pieces, tile, note);
  }
}

}  // namespace waveprim::detail
