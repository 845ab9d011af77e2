#pragma once

#include "hipcub/grid/grid_mapping.hpp"
#include "hipcub/util_type.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Shares tiles evenly among blocks. The host calls `DispatchInit` and launches `grid_size` blocks,
/// each of which calls `BlockInit` and then walks from `block_offset` to `block_end`.
template <class Offset>
struct GridEvenShare {
  Offset num_items = 0;
  int grid_size = 0;
  Offset block_offset = 0;
  Offset block_end = 0;
  Offset block_stride = 0;

  WAVEPRIM_HOST_DEVICE void DispatchInit(Offset items, int max_blocks, int tile_items) {
    num_items = block_offset = block_end = items;
    tile_items_ = tile_items;
    tiles_ = hipcub::DivideAndRoundUp(items, tile_items_);
    grid_size = static_cast<int>(HIPCUB_MIN(tiles_, static_cast<Offset>(max_blocks)));
  }

  template <int TileItems>
  WAVEPRIM_DEVICE void BlockInit(int block, detail::int_constant_t<GRID_MAPPING_RAKE> /*how*/) {
    BlockInit<TileItems>(share_start(block), share_start(block + 1));
  }

  template <int TileItems>
  WAVEPRIM_DEVICE void BlockInit(int block,
                                 detail::int_constant_t<GRID_MAPPING_STRIP_MINE> /*how*/) {
    BlockInit<TileItems>(static_cast<Offset>(block) * TileItems, num_items);
    block_stride *= grid_size;
  }

  template <int TileItems, GridMappingStrategy Strategy>
  WAVEPRIM_DEVICE void BlockInit() {
    BlockInit<TileItems>(blockIdx.x, detail::int_constant_t<Strategy>{});
  }

  template <int TileItems, class Index = Offset>
  WAVEPRIM_DEVICE void BlockInit(Index begin, Index end) {
    block_offset = begin;
    block_end = end;
    block_stride = TileItems;
  }

 private:
  /// The first blocks take one tile more than the rest.
  WAVEPRIM_DEVICE Offset share_start(int block) const {
    if (block >= grid_size) {
      return num_items;
    }
    const auto before = static_cast<Offset>(block);
    const auto blocks = static_cast<Offset>(grid_size);
    return (before * (tiles_ / blocks) + HIPCUB_MIN(before, tiles_ % blocks)) * tile_items_;
  }

  Offset tiles_ = 0;
  Offset tile_items_ = 0;
};

END_HIPCUB_NAMESPACE
