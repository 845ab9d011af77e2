// The scratch and the stream, as the body of a call sees them.
#pragma once

#include "waveprim/core/traits.hpp"
#include "waveprim/platform/launch.hpp"
#include "waveprim/runtime/clear.hpp"
#include "waveprim/runtime/limits.hpp"
#include "waveprim/runtime/scratch.hpp"

namespace waveprim::detail {

/// A sequence cut into tiles, of which only the last may be short.
struct tiling {
  unsigned tiles;
  unsigned full_tiles;
  int rest;  // The items in the partial tile.
};

/// What a kernel needs in order to share its input and `status_words` with the rest of its grid.
struct grid_state {
  tiling capacity;
  unsigned has_next;   // Whether the call makes another launch.
  status_words words;  // Not for a grid of one block.
  unsigned blocks;
  unsigned may_alias;  // An output may be something that the kernel reads.
};

/// Remembers the first thing that is wrong, so that an algorithm reads as a list of requirements.
class requirements {
 public:
  explicit requirements(const char* name) : name_(name) {}

  template <class... Values>
  void require(bool condition, errc code, const char* format, Values... values) {
    if (!condition && status_.ok()) {
      status_ = failure(code, hipSuccess, name_, format, values...);
    }
  }

  bool ok() const { return status_.ok(); }

 protected:
  const char* name_;
  status status_;
};

/// A call's body runs twice with one of these. The first run only measures: arrays are null and
/// nothing is queued, so whatever it refuses has written nothing. Both must take the same arrays.
class workspace : public requirements {
 public:
  workspace(const char* name, clearer clear, bool may_alias)
      : requirements(name), clear_(clear), may_alias_(may_alias) {}

  bool is_measuring() const { return is_measuring_; }

  /// Whether an output may be something that the call reads.
  bool may_alias() const { return may_alias_; }

  /// Room for `count` items, aligned to `scratch_alignment`, that may hold anything.
  template <class T>
  T* take(std::size_t count) {
    constexpr std::size_t most = SIZE_MAX / 64;  // So that no sum of them wraps around.
    require(count <= most / sizeof(T), errc::scratch, "%zu items of scratch are too many", count);
    const std::uintptr_t address = arrays_.take<T>(min_of(count, most / sizeof(T)));
    return reinterpret_cast<T*>(is_measuring_ ? 0 : address);
  }

  /// Runs `steps()`, and then lets later steps reuse the arrays that it took.
  template <class Steps>
  void borrowing(Steps steps) {
    arrays_.borrowing(steps);
  }

  /// The same if they are `needed`. Otherwise it only leaves room for them, since a call's scratch
  /// must also serve a shorter input, which may get another method. Their status words then count
  /// as arrays, which need no clearing.
  template <class Steps>
  void borrowing_if(bool needed, Steps steps) {
    if (!needed && !is_measuring_) {
      return;
    }
    const scratch_need before = need();
    const std::int64_t launches = launches_left_;
    max_words_ = 0;
    arrays_.peak = arrays_.used;
    borrowing(steps);
    arrays_.peak = max_of(before.array_bytes, arrays_.peak + (needed ? 0 : need().word_bytes()));
    max_words_ = max_of(before.words, needed ? max_words_ : 0);
    launches_left_ = needed ? launches_left_ : launches;
  }

  template <class T>
  void clear(T* first, std::size_t count) {
    static_assert(alignof(T) % sizeof(unsigned) == 0);
    if (!is_measuring_ && ok() && count > 0) {
      status_ = clear_(first, count * sizeof(T), name_);
      has_queued_ = true;
    }
  }

  /// Offers that the next kernel, which then must not otherwise use the status words, clears them
  /// if that is needed. Returns whether it has to, which spares a launch.
  bool offer_to_clear_words() {
    if (is_measuring_) {
      clears_words_ = clears_words_ || launches_left_ == 0;
    }
    return std::exchange(has_dirty_words_, false);
  }

  /// Runs `kernel(grid_state, argument)` on at least `blocks` blocks, and at least one. The
  /// launches of a call use the same status words in turn.
  template <class Argument>
  void launch(void (*kernel)(grid_state, Argument), Argument argument, tiling capacity,
              std::size_t blocks, unsigned threads, std::size_t words) {
    grid_state state{capacity, 0, words_, 0, may_alias_};
    void* arguments[] = {&state, &argument};
    launch(reinterpret_cast<const void*>(kernel), blocks, threads, words, state, arguments);
  }

 private:
  friend class call;

  void launch(const void* kernel, std::size_t blocks, unsigned threads, std::size_t words,
              grid_state& state, void** arguments) {
    require(blocks <= max_blocks, errc::length, "%zu blocks are too many for one launch", blocks);
    max_words_ = max_of(max_words_, blocks > 1 ? words : 0);
    launches_left_ += is_measuring_ ? 1 : -1;
    if (is_measuring_ || !ok()) {
      return;
    }
    state.has_next = launches_left_ > 0 ? 1 : 0;
    blocks = max_of<std::size_t>(blocks, 1);
    const auto grid_rows = static_cast<unsigned>(divide_up(blocks, current_limits.max_grid_x));
    const dim3 grid(static_cast<unsigned>(divide_up<std::size_t>(blocks, grid_rows)), grid_rows);
    state.blocks = grid.x * grid.y;
    // The return value, unlike hipGetLastError, says nothing of the caller's earlier failures.
    const hipError_t error = platform::launch(kernel, grid, dim3(threads), arguments, clear_.stream,
                                              std::exchange(has_queued_, true));
    if (error != hipSuccess) {
      status_ = failure(errc::runtime, error, name_, "cannot launch %u blocks of %u threads",
                        state.blocks, threads);
    }
  }

  scratch_need need() const { return {max_words_, arrays_.peak}; }

  void begin_for_real(scratch_memory memory) {
    is_measuring_ = false;
    words_ = memory.words;
    has_dirty_words_ = memory.has_dirty_words;
    arrays_.restart_at(memory.arrays);
  }

  static constexpr std::size_t max_blocks = std::size_t{1} << 31;

  clearer clear_;
  bool may_alias_;
  bool is_measuring_ = true;
  bool has_queued_ = false;
  bool clears_words_ = false;
  bool has_dirty_words_ = false;
  std::int64_t launches_left_ = 0;
  status_words words_{};
  array_stack arrays_;
  std::size_t max_words_ = 0;
};

}  // namespace waveprim::detail
