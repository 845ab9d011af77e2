// The parts of a decoupled look-back (Merrill and Garland, 2016), for a program's own scan kernel.
#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/platform/memory.hpp"
#include "waveprim/warp/lane_set.hpp"

BEGIN_HIPCUB_NAMESPACE

/// A `BlockScan`'s callback that carries the total from one tile of a block to its next.
template <class T, class Operator>
struct BlockScanRunningPrefixOp {
  Operator op;
  T running_total;

  WAVEPRIM_DEVICE BlockScanRunningPrefixOp(Operator op) : op(op) {}
  WAVEPRIM_DEVICE BlockScanRunningPrefixOp(T prefix, Operator op) : op(op), running_total(prefix) {}

  WAVEPRIM_DEVICE T operator()(T aggregate) {
    const T prefix = running_total;
    running_total = op(running_total, aggregate);
    return prefix;
  }
};

enum ScanTileStatus {
  SCAN_TILE_OOB = -1,
  SCAN_TILE_INVALID,
  SCAN_TILE_PARTIAL,
  SCAN_TILE_INCLUSIVE
};

enum class MemoryOrder { relaxed, acquire_release };

/// What each tile has published. Every 32 bits of a value share a word with a copy of its status,
/// so a reader that finds the same status in all of them has a whole value, with no fence.
template <class T, bool SingleWord = (sizeof(T) < 8)>
class ScanTileState {
  using value_words = detail::native::words_of<T>;
  static constexpr int words_per_tile = value_words::count;

 public:
  using StatusValueT = T;
  using StatusWord = ScanTileStatus;
  enum { TILE_STATUS_PADDING = 0 };

  WAVEPRIM_HOST_DEVICE static hipError_t AllocationSize(int tiles, std::size_t& bytes) {
    bytes = (std::size_t{1} * HIPCUB_MAX(tiles, 0) * words_per_tile + 1) * sizeof(std::uint64_t);
    return hipSuccess;
  }

  WAVEPRIM_HOST_DEVICE hipError_t Init(int /*tiles*/, void* storage, std::size_t /*bytes*/) {
    words_ = reinterpret_cast<std::uint64_t*>(detail::native::round_up<std::uintptr_t>(
        reinterpret_cast<std::uintptr_t>(storage), sizeof(std::uint64_t)));
    return storage == nullptr ? hipErrorInvalidValue : hipSuccess;
  }

  /// A kernel with a thread for each tile calls this before the scan's kernel starts.
  WAVEPRIM_DEVICE void InitializeStatus(int tiles) {
    const int tile = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (tile < tiles) {
      publish(tile, SCAN_TILE_INVALID, detail::native::zeroed<T>());
    }
  }

  WAVEPRIM_DEVICE void SetPartial(int tile, T value) { publish(tile, SCAN_TILE_PARTIAL, value); }
  WAVEPRIM_DEVICE void SetInclusive(int tile, T value) {
    publish(tile, SCAN_TILE_INCLUSIVE, value);
  }

  /// A tile before the first is `SCAN_TILE_OOB`, and has no value.
  template <class Delay = NullType>
  WAVEPRIM_DEVICE void WaitForValid(int tile, StatusWord& status, T& value, Delay /*delay*/ = {}) {
    status = SCAN_TILE_OOB;
    if (tile >= 0) {
      while ((status = peek(tile, value)) == SCAN_TILE_INVALID) {
        detail::native::platform::back_off();
      }
    }
  }

  WAVEPRIM_DEVICE T LoadValid(int tile) {
    StatusWord status = SCAN_TILE_INVALID;
    T value = detail::native::zeroed<T>();
    WaitForValid(tile, status, value);
    return value;
  }

 private:
  WAVEPRIM_DEVICE std::uint64_t* words_of(int tile) const {
    return words_ + std::int64_t{tile} * words_per_tile;
  }

  WAVEPRIM_DEVICE void publish(int tile, StatusWord status, const T& value) {
    const auto parts = detail::native::copy_bits<value_words>(value);
    WAVEPRIM_UNROLL
    for (int i = 0; i < words_per_tile; ++i) {
      detail::native::platform::store_relaxed(
          words_of(tile) + i, static_cast<std::uint64_t>(status) << 32 | parts.at[i]);
    }
  }

  WAVEPRIM_DEVICE StatusWord peek(int tile, T& value) const {
    value_words parts;
    unsigned common = ~0U;  // The two statuses that have a value share no bit.
    WAVEPRIM_UNROLL
    for (int i = 0; i < words_per_tile; ++i) {
      const std::uint64_t word = detail::native::platform::load_relaxed(words_of(tile) + i);
      parts.at[i] = static_cast<unsigned>(word);
      common &= static_cast<unsigned>(word >> 32);
    }
    value = parts.value();
    return static_cast<StatusWord>(common);
  }

  std::uint64_t* words_ = nullptr;
};

template <class Value, class Key, bool SingleWord = (sizeof(Value) + sizeof(Key) < 8)>
struct ReduceByKeyScanTileState : ScanTileState<KeyValuePair<Key, Value>> {};

/// A `BlockScan`'s callback that publishes its tile's aggregate, and looks back for its prefix. The
/// block's first wave calls it, or only the first 32 lanes of that. Tile 0 calls `SetInclusive`
/// instead.
template <class T, class Operator, class States, int Arch = 0, class Delay = void>
class TilePrefixCallbackOp {
 public:
  struct TempStorage {
    Uninitialized<T> prefix;
    Uninitialized<T> aggregate;
  };
  using StatusWord = typename States::StatusWord;

  States& tile_status;
  TempStorage& temp_storage;
  Operator scan_op;
  int tile_idx;
  T exclusive_prefix = detail::native::zeroed<T>();
  T inclusive_prefix = detail::native::zeroed<T>();

  WAVEPRIM_DEVICE TilePrefixCallbackOp(States& states, TempStorage& storage, Operator op,
                                       int tile = static_cast<int>(blockIdx.x))
      : tile_status(states), temp_storage(storage), scan_op(op), tile_idx(tile) {}

  WAVEPRIM_DEVICE T operator()(T aggregate) {
    namespace native = detail::native;
    const native::lane_set lanes{
        native::platform::calling_lanes(native::low_bits(waveprim::wave_size()))};
    const bool leads = lanes.rank() == 0;
    if (leads) {
      tile_status.SetPartial(tile_idx, aggregate);
    }
    auto op = detail::on_copies(scan_op);
    exclusive_prefix = look_back(lanes, op);
    inclusive_prefix = tile_idx == 0 ? aggregate : native::combine(op, exclusive_prefix, aggregate);
    if (leads) {
      tile_status.SetInclusive(tile_idx, inclusive_prefix);
      temp_storage.prefix.Alias() = exclusive_prefix;
      temp_storage.aggregate.Alias() = aggregate;
    }
    return exclusive_prefix;
  }

  // Any thread may ask these after the barrier that follows the call.
  WAVEPRIM_DEVICE T GetExclusivePrefix() { return temp_storage.prefix.Alias(); }
  WAVEPRIM_DEVICE T GetBlockAggregate() { return temp_storage.aggregate.Alias(); }
  WAVEPRIM_DEVICE T GetInclusivePrefix() {
    return detail::on_copies(scan_op)(GetExclusivePrefix(), GetBlockAggregate());
  }

  WAVEPRIM_DEVICE int GetTileIdx() const { return tile_idx; }

 private:
  /// Each lane reads one tile of a window, which moves back until it holds an inclusive prefix.
  template <class Combine>
  WAVEPRIM_DEVICE T look_back(detail::native::lane_set lanes, Combine& op) {
    namespace native = detail::native;
    const int width = static_cast<int>(lanes.count());
    T prefix = native::zeroed<T>();
    for (int end = tile_idx; end > 0; end -= width) {
      const int tile = end - width + static_cast<int>(lanes.rank());
      auto status = static_cast<StatusWord>(SCAN_TILE_INCLUSIVE);
      T value = native::zeroed<T>();
      if (tile >= 0) {
        tile_status.WaitForValid(tile, status, value, NullType{});
      }
      const bool is_final = tile == 0 || static_cast<int>(status) == SCAN_TILE_INCLUSIVE;
      const T window =
          lanes.from_lane(lanes.reduce_segments</*Heads=*/true>(value, is_final, op), lanes.last());
      prefix = end == tile_idx ? window : native::combine(op, window, prefix);
      if ((native::platform::ballot(is_final, lanes.members) & lanes.members) != 0) {
        break;
      }
    }
    return prefix;
  }
};

END_HIPCUB_NAMESPACE
