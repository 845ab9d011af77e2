// Turning the addresses of a wave's lanes into checked, counted host pointers.
#pragma once

#include <array>

#include "core/bits.hpp"
#include "core/memory.hpp"
#include "wavesim/control.hpp"

namespace wavesim {

inline constexpr unsigned max_lanes = 64;

// The lanes that take part in an access, in rising order, and where each one goes.
struct lane_addresses {
  lane_addresses() = default;
  explicit lane_addresses(u64 active);

  void add(unsigned which, u64 where) {
    lanes |= u64{1} << which;
    lane[count] = which;
    address[count++] = where;
  }

  template <class Address>
  void fill(Address address_of_lane) {
    const std::size_t total = count;
    u64* target = address;
    if (is_dense) {
#pragma GCC ivdep
      for (std::size_t i = 0; i < (total & ~31u); ++i) {
        target[i] = address_of_lane(i);
      }
    } else {
      for (std::size_t i = 0; i < total; ++i) {
        target[i] = address_of_lane(lane[i]);
      }
    }
  }

  // Valid once the addresses have been resolved.
  std::byte* data(unsigned i) const { return reinterpret_cast<std::byte*>(address[i] + to_host); }

  u64 lanes = 0;
  unsigned count = 0;
  bool is_dense = false;       // The first 32 or all 64 lanes.
  bool is_contiguous = false;  // Dense, and each lane follows the last in memory.
  int register_offset = 0;     // From the first value of a read2 or write2 to this one.
  u64 to_host = 0;
  u8 lane[max_lanes];
  alignas(64) u64 address[max_lanes];
};

struct access_kind {
  unsigned width;  // Bytes for each lane.
  bool reads;
  bool writes;
  bool needs_alignment;
};

// Serves one launch. Each resolve_ call checks the accesses, counts them, and makes their data()
// valid, or throws a wave_fault.
class access_checks {
 public:
  access_checks(memory_map& machine_memory, counters& launch_counts)
      : memory(machine_memory), counts(launch_counts) {}

  void resolve_global(access_kind kind, lane_addresses& access);
  // With `pairs_lanes`, lanes 0-3 share a cycle with 20-23, 4-7 with 16-19 and so on.
  void resolve_lds(access_kind kind, lane_addresses& access, std::byte* lds, u64 size,
                   bool pairs_lanes);
  // Each lane has `size` bytes, `stride` after those of the lane before.
  static void resolve_segment(const char* name, access_kind kind, lane_addresses& access,
                              const std::byte* first, u64 size, u64 stride);

  const allocation* find_allocation(u64 address);

  memory_map& memory;
  counters& counts;

 private:
  // Nothing is freed while a kernel runs, so these stay valid.
  std::array<allocation, 4> recent_allocations_{};
  unsigned next_to_replace_ = 0;
};

}  // namespace wavesim
