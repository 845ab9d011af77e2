#include "core/scheduler.hpp"

#include <algorithm>
#include <cinttypes>
#include <numeric>

#include "core/fault.hpp"

namespace wavesim {
namespace {

// A poll weighs this much against the hang budget, so that a deadlock is reported in seconds.
constexpr std::uint64_t poll_weight = 256;
// While stores go on, waves may run this many budgets without any of them ending.
constexpr std::uint64_t storing_allowance = 64;

struct resident_block {
  std::unique_ptr<block_slot> slot;
  extent index{};
  std::vector<unsigned> ready;
  std::vector<unsigned> at_barrier;
  std::uint64_t instructions = 0;
};

class grid_run {
 public:
  grid_run(const launch& work, memory_map& memory, const scheduling& rules, random_source& random)
      : work_(work),
        rules_(rules),
        random_(random),
        block_count_(volume(work.grid)),
        waves_per_block_((volume(work.block) + work.code->wave_size - 1) / work.code->wave_size),
        dispatch_(work.code->begin(work, {memory, counts_, random, rules.lanes_apart})) {
    if (rules.plan.order == block_order::random) {
      shuffled_.resize(block_count_);
      std::iota(shuffled_.begin(), shuffled_.end(), 0);
      for (std::uint64_t last = block_count_ - 1; last > 0; --last) {
        std::swap(shuffled_[last], shuffled_[random_.next() % (last + 1)]);
      }
    }
  }

  counters run() {
    resident_.resize(std::min<std::uint64_t>(rules_.plan.resident_blocks, block_count_));
    for (resident_block& block : resident_) {
      block.slot = dispatch_->make_slot();
      start_next(block);
    }
    while (!resident_.empty()) {
      resident_block& block = resident_[random_.below(resident_.size())];
      visit(block);
      if (block.ready.empty()) {
        retire(block);
      }
    }
    return counts_;
  }

 private:
  void start_next(resident_block& block) {
    std::uint64_t number = counts_.blocks++;
    if (rules_.plan.order == block_order::reverse) {
      number = block_count_ - 1 - number;
    } else if (rules_.plan.order == block_order::random) {
      number = shuffled_[number];
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      block.index[axis] = number % work_.grid[axis];
      number /= work_.grid[axis];
    }
    block.ready.resize(waves_per_block_);
    std::iota(block.ready.begin(), block.ready.end(), 0);
    block.instructions = 0;
    block.slot->start(block.index);
  }

  void retire(resident_block& block) {
    counts_.instructions += block.instructions;
    counts_.busiest_block_instructions =
        std::max(counts_.busiest_block_instructions, block.instructions);
    if (counts_.blocks < block_count_) {
      start_next(block);
    } else {
      std::swap(block, resident_.back());
      resident_.pop_back();
    }
  }

  // Short turns interleave waves between neighbouring instructions; long ones let a wave run far
  // ahead of the others. Each finds races that the other misses.
  unsigned draw_turn() {
    constexpr unsigned longest[] = {4, 32, 256, 1024, 4096, 4096};
    return 1 + random_.below(longest[random_.below(std::size(longest))]);
  }

  // Gives a few turns to waves of one block, whose registers then stay in the host's cache.
  void visit(resident_block& block) {
    for (unsigned turns = 1 + random_.below(4 * waves_per_block_); turns > 0; --turns) {
      const wave_state state = take_turn(block, random_.below(block.ready.size()));
      // A finished wave has left the barrier's count.
      if (block.ready.empty()) {
        std::swap(block.ready, block.at_barrier);
      }
      // A lone polling wave waits for another block, so staying would only spin.
      if (block.ready.empty() || (state == wave_state::polling && block.ready.size() == 1)) {
        return;
      }
    }
  }

  wave_state take_turn(resident_block& block, unsigned choice) {
    const unsigned wave = block.ready[choice];
    const std::uint64_t written_before = counts_.bytes_written;
    slice done{};
    try {
      done = block.slot->run(wave, draw_turn());
    } catch (const wave_fault& problem) {
      report(problem, block, wave);
    }
    block.instructions += done.instructions;
    watch_for_hang(done, counts_.bytes_written != written_before, block, wave);

    if (done.state == wave_state::at_barrier) {
      ++counts_.barriers;
      block.at_barrier.push_back(wave);
    }
    if (done.state == wave_state::at_barrier || done.state == wave_state::finished) {
      block.ready[choice] = block.ready.back();
      block.ready.pop_back();
    }
    return done.state;
  }

  void watch_for_hang(const slice& done, bool stored, const resident_block& block, unsigned wave) {
    if (done.state == wave_state::finished) {
      since_store_ = since_wave_ended_ = 0;
      return;
    }
    const bool polled = done.state == wave_state::polling;
    const std::uint64_t cost = done.instructions + (polled ? poll_weight : 0);
    since_wave_ended_ += cost;
    // Spinning on an atomic writes memory too, but is no progress.
    since_store_ = stored && !polled ? 0 : since_store_ + cost;
    if (since_store_ > rules_.hang_budget ||
        since_wave_ended_ / storing_allowance > rules_.hang_budget) {
      report({format("hang: no progress within the budget of %" PRIu64 " instructions; %" PRIu64
                     " of %" PRIu64 " blocks have started and %zu are resident",
                     rules_.hang_budget, counts_.blocks, block_count_, resident_.size())},
             block, wave);
    }
  }

  [[noreturn]] void report(const wave_fault& problem, const resident_block& block,
                           unsigned wave) const {
    std::string place =
        format("block (%u, %u, %u), wave %u", block.index[0], block.index[1], block.index[2], wave);
    if (problem.lane != wave_fault::no_lane) {
      place += format(", lane %d (thread %u)", problem.lane,
                      wave * work_.code->wave_size + problem.lane);
    }
    fault(
        format("%s\n  in kernel %s\n  %s\n  at %s\n  with seed %" PRIu64 " and %u resident blocks",
               problem.message.c_str(), work_.code->name.c_str(), place.c_str(),
               block.slot->position(wave).c_str(), rules_.plan.seed, rules_.plan.resident_blocks));
  }

  const launch& work_;
  const scheduling& rules_;
  random_source& random_;
  const std::uint64_t block_count_;
  const unsigned waves_per_block_;
  counters counts_;
  std::unique_ptr<dispatch> dispatch_;
  std::vector<resident_block> resident_;
  std::vector<std::uint64_t> shuffled_;
  std::uint64_t since_store_ = 0;
  std::uint64_t since_wave_ended_ = 0;
};

}  // namespace

counters run_grid(const launch& work, memory_map& memory, const scheduling& rules,
                  random_source& random) {
  counters counts = grid_run(work, memory, rules, random).run();
  counts.launches = 1;
  counts.vector_registers = work.code->vector_registers;
  counts.scalar_registers = work.code->scalar_registers;
  counts.lds_bytes = work.code->lds_bytes + work.dynamic_lds_bytes;
  counts.private_bytes = work.code->private_bytes;
  return counts;
}

}  // namespace wavesim
