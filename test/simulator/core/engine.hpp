// What the core asks of an instruction set: start a block, and run a wave for some steps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/memory.hpp"
#include "wavesim/control.hpp"

namespace wavesim {

using extent = std::array<std::uint32_t, 3>;

inline std::uint64_t volume(const extent& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

inline constexpr unsigned max_block_threads = 1024;
inline constexpr unsigned max_lds_bytes = 65536;

class kernel;

struct launch {
  std::shared_ptr<const kernel> code;
  extent grid;
  extent block;
  std::uint64_t dynamic_lds_bytes;
  std::vector<std::byte> arguments;
};

enum class wave_state {
  running,
  polling,  // Slept, or read something that another wave may be about to change.
  at_barrier,
  finished,
};

struct slice {
  wave_state state;
  unsigned instructions;
};

// The registers and LDS of one resident block. It serves many blocks of a grid in turn.
class block_slot {
 public:
  virtual ~block_slot() = default;
  virtual void start(const extent& block_index) = 0;
  // Runs at most `steps` instructions. May throw a wave_fault.
  virtual slice run(unsigned wave_index, unsigned steps) = 0;
  // The instruction that the wave ran last, for reports.
  virtual std::string position(unsigned wave_index) const = 0;
};

// One launch while it runs.
class dispatch {
 public:
  virtual ~dispatch() = default;
  virtual std::unique_ptr<block_slot> make_slot() = 0;
};

class kernel {
 public:
  struct parameter {
    unsigned offset;
    unsigned size;
  };

  virtual ~kernel() = default;
  // The engine counts instruction classes and traffic; the scheduler counts the rest.
  virtual std::unique_ptr<dispatch> begin(const launch& work, memory_map& memory,
                                          counters& counts) const = 0;

  std::string name;
  std::vector<parameter> parameters;
  unsigned argument_bytes = 0;
  unsigned wave_size = 0;
  unsigned max_threads = 0;
  unsigned vector_registers = 0;
  unsigned scalar_registers = 0;
  unsigned lds_bytes = 0;
  unsigned private_bytes = 0;
};

}  // namespace wavesim
