// PTX's state spaces over core/access.hpp. Every memory access passes through here.
#pragma once

#include "ptx/opcodes.hpp"

namespace wavesim::ptx {

// The generic address of a space's first byte. Neither the device nor the host has memory there.
constexpr u64 window_of(memory_space space) {
  return space <= memory_space::global ? 0 : (u64{0x4000} + static_cast<u64>(space)) << 32;
}

constexpr memory_space space_of(u64 generic_address) {
  const u64 window = (generic_address >> 32) - 0x4000;
  const bool is_window = window >= static_cast<u64>(memory_space::shared) &&
                         window <= static_cast<u64>(memory_space::parameter);
  return is_window ? static_cast<memory_space>(window) : memory_space::global;
}

// Generic if the modifiers name none. Constants lie in global memory.
memory_space take_space(decoder& in);

// Drops what only a weak memory or a cache would mind. Returns true if the access is one by which a
// thread may watch another.
bool take_ordering(decoder& in);

// Emits an access. Its first two sources are the address.
instruction& emit_access(decoder& in, handler execute, memory_space space,
                         const address_operand& address, const std::vector<value>& targets,
                         std::vector<value> sources);

// Checks and counts accesses in one space, or each in its own if that is generic, and makes their
// data() valid. Throws a wave_fault.
void resolve(warp& state, memory_space space, access_kind kind, lane_addresses& access);

// The same for the addresses of an instruction from emit_access.
lane_addresses locate(warp& state, const instruction& decoded, u32 lanes, access_kind kind);

}  // namespace wavesim::ptx
