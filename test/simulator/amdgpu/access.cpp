#include "amdgpu/access.hpp"

#include <cinttypes>

#include "core/counters.hpp"

namespace wavesim::amdgpu {
namespace {

constexpr auto lane_numbers = [] {
  std::array<u8, max_lanes> numbers{};
  for (unsigned lane = 0; lane < max_lanes; ++lane) {
    numbers[lane] = lane;
  }
  return numbers;
}();

const allocation* find_allocation(launch_context& context, u64 address) {
  for (const allocation& recent : context.recent_allocations) {
    if (address - recent.base < recent.size) {
      return &recent;
    }
  }
  const allocation* found = context.memory.find(address);
  if (found != nullptr) {
    context.recent_allocations[context.next_to_replace++ % context.recent_allocations.size()] =
        *found;
  }
  return found;
}

[[noreturn]] void refuse_global(const wave& state, u64 address, unsigned bytes, int lane) {
  if (address >> 32 == host_call_address >> 32) {
    throw wave_fault{
        "printf, malloc or a failed assert in device code; host calls are not simulated", lane};
  }
  throw wave_fault{state.context->memory.explain(address, bytes), lane};
}

// Notes whether the lanes cover one range in order, which makes every later step short.
void detect_contiguous(lane_addresses& access, u64 width) {
  if (!access.is_dense || access.address[1] != access.address[0] + width) {
    return;
  }
  u64 strays = 0;
  u64 expected = access.address[0];
  for (std::size_t i = 0; i < (access.count & ~31u); ++i, expected += width) {
    strays |= access.address[i] ^ expected;
  }
  access.is_contiguous = strays == 0;
}

// One test for all lanes, on the sign bits of their distances to either end.
bool all_within(const lane_addresses& access, u64 base, u64 size, unsigned width) {
  const auto distances = [&](std::size_t i) {
    return (access.address[i] - base) | (base + size - width - access.address[i]);
  };
  u64 signs = 0;
  if (access.is_contiguous) {
    signs = distances(0) | distances(access.count - 1);
  } else {
    for (std::size_t i = 0; i < access.count; ++i) {
      signs |= distances(i);
    }
  }
  return signs >> 63 == 0;
}

void check_atomic_alignment(const instruction& decoded, const lane_addresses& access) {
  if (!decoded.reads || !decoded.writes) {
    return;
  }
  for (unsigned i = 0; i < access.count; ++i) {
    if ((access.address[i] & (decoded.width - 1)) != 0) {
      throw wave_fault{format("misaligned atomic: %u bytes at address 0x%" PRIx64, decoded.width,
                              access.address[i]),
                       access.lane[i]};
    }
  }
}

void check_segment(const char* name, u64 size, const instruction& decoded,
                   const lane_addresses& access) {
  check_atomic_alignment(decoded, access);
  if (all_within(access, 0, size, decoded.width)) {
    return;
  }
  for (unsigned i = 0; i < access.count; ++i) {
    if (access.address[i] + decoded.width > size) {
      throw wave_fault{
          format("%s out of bounds: %u bytes at address 0x%" PRIx64 ", of %" PRIu64 " bytes in all",
                 name, decoded.width, access.address[i], size),
          access.lane[i]};
    }
  }
}

void count_global(counters& counts, const instruction& decoded, const lane_addresses& access) {
  const u64 bytes = u64{access.count} * decoded.width;
  counts.bytes_read += decoded.reads ? bytes : 0;
  counts.bytes_written += decoded.writes ? bytes : 0;
  counts.wide_bytes += decoded.width == 16 ? bytes : 0;
  counts.line_bytes +=
      line_size * (access.is_contiguous
                       ? lines_in_range(access.address[0], bytes)
                       : distinct_lines(access.address, access.count, decoded.width));
}

// LDS serves 128 bytes a cycle, so it takes 32, 16 or 8 lanes at a time. The groups are runs of
// lanes, except that gfx9 pairs lanes 0-3 with 20-23, 4-7 with 16-19 and so on for 16-byte reads.
void count_bank_conflicts(wave& state, const instruction& decoded, const lane_addresses& access) {
  const unsigned group_shift = decoded.width <= 4 ? 5 : decoded.width == 8 ? 4 : 3;
  const bool paired = group_shift == 3 && !decoded.writes && state.context->chip.generation == 9;
  u64& conflicts = state.context->counts.lds_bank_conflicts;
  if (access.count <= 1) {
    return;
  }
  if (!paired) {
    for (unsigned first = 0, end = 0; first < access.count; first = end) {
      const unsigned group_end = ((access.lane[first] >> group_shift) + 1) << group_shift;
      end = __builtin_popcountll(access.lanes & low_bits(group_end));
      conflicts += bank_conflicts(access.address + first, end - first, decoded.width);
    }
    return;
  }
  u64 groups[8][8];
  unsigned sizes[8] = {};
  for (unsigned i = 0; i < access.count; ++i) {
    const unsigned lane = access.lane[i];
    const unsigned group = lane / 32 * 4 + ((lane / 4 % 4) ^ (lane / 16 % 2));
    groups[group][sizes[group]++] = access.address[i];
  }
  for (unsigned group = 0; group < 8; ++group) {
    if (sizes[group] > 1) {
      conflicts += bank_conflicts(groups[group], sizes[group], decoded.width);
    }
  }
}

}  // namespace

lane_addresses::lane_addresses(u64 active)
    : lanes(active), is_dense(lanes == low_bits(32) || lanes == low_bits(64)) {
  if ((lanes & (lanes + 1)) == 0) {
    count = __builtin_popcountll(lanes);
    std::memcpy(lane, lane_numbers.data(), sizeof lane);
  } else {
    unsigned found = 0;
    for_each_lane(lanes, [&](unsigned which) { lane[found++] = which; });
    count = found;
  }
}

void resolve_global(wave& state, const instruction& decoded, lane_addresses& access) {
  if (access.count == 0) {
    return;
  }
  launch_context& context = *state.context;
  detect_contiguous(access, decoded.width);
  check_atomic_alignment(decoded, access);
  const allocation* block = find_allocation(context, access.address[0]);
  if (block == nullptr || block->kind != memory_kind::arguments) {
    count_global(context.counts, decoded, access);
  }
  if (block != nullptr && all_within(access, block->base, block->size, decoded.width)) {
    access.to_host = address_of(block->data) - block->base;
    return;
  }
  for (unsigned i = 0; i < access.count; ++i) {
    u64& address = access.address[i];
    block = find_allocation(context, address);
    if (block == nullptr || !block->contains(address, decoded.width)) {
      refuse_global(state, address, decoded.width, access.lane[i]);
    }
    address = address_of(block->at(address));
  }
  access.to_host = 0;
  access.is_contiguous = false;
}

void resolve_lds(wave& state, const instruction& decoded, lane_addresses& access) {
  detect_contiguous(access, decoded.width);
  check_segment("LDS", state.lds_bytes, decoded, access);
  if (!access.is_contiguous) {
    count_bank_conflicts(state, decoded, access);
  }
  access.to_host = address_of(state.lds);
}

void resolve_private(wave& state, const instruction& decoded, lane_addresses& access) {
  check_segment("private memory", state.private_bytes, decoded, access);
  for (unsigned i = 0; i < access.count; ++i) {
    access.address[i] += access.lane[i] * state.private_bytes;
  }
  access.to_host = address_of(state.scratch.data());
}

const std::byte* resolve_scalar_load(wave& state, u64 address, unsigned bytes) {
  // Scalar loads move whole words, in powers of two. The compiler rounds an aligned load of a byte
  // up to one word, and of three words up to four, knowing that the hardware will not object.
  const unsigned needed = bytes == 4 ? 1 : bytes == 16 ? 12 : bytes;
  const allocation* block = find_allocation(*state.context, address);
  if (block == nullptr || !block->contains(address, needed)) {
    refuse_global(state, address, bytes, wave_fault::no_lane);
  }
  if (block->kind != memory_kind::arguments) {
    state.context->counts.bytes_read += bytes;
    state.context->counts.line_bytes += line_size * lines_in_range(address, bytes);
  }
  return block->at(address);
}

}  // namespace wavesim::amdgpu
