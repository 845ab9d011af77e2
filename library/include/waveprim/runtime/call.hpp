// One call of a device algorithm: it declares its arguments, and then launches if all is well.
#pragma once

#include "waveprim/core/options.hpp"
#include "waveprim/core/ranges.hpp"
#include "waveprim/runtime/context.hpp"
#include "waveprim/runtime/regions.hpp"

namespace waveprim {

namespace detail {

/// A sequence output, which may be `discard`, as a range.
template <class Output>
auto output_range(Output output) {
  if constexpr (is_discard<Output>) {
    return detail::as_range(output);
  } else {
    require_ranges<Output>();
    static_assert(!has_device_length<Output>,
                  "waveprim: only an input can have a device-side length");
    static_assert(!std::is_const_v<std::remove_pointer_t<iterator_t<Output>>>,
                  "waveprim: an output cannot be const");
    return output;
  }
}

template <class Output>
using output_range_t = decltype(detail::output_range(std::declval<Output>()));

/// A sequence cut into tiles, of which only the last may be short.
struct tiling {
  unsigned tiles;
  unsigned whole_tiles;
  int rest;  // The items in the short tile.
};

/// What a kernel needs in order to share its input and `signal_words` with the rest of its grid.
struct grid_state {
  tiling capacity;
  signal_words words;  // Null in a grid of one block.
  unsigned blocks;
  unsigned may_alias;  // An output may be something that the kernel reads.
};

/// Remembers the first thing that is wrong, so that an algorithm reads as a list of requirements.
class call {
 public:
  call(context& ctx, const char* name) : ctx_(ctx), name_(name) {}

  template <class... Values>
  void require(bool condition, errc code, const char* format, Values... values) {
    if (!condition && status_.ok()) {
      status_ = failure(code, hipSuccess, name_, format, values...);
    }
  }

  template <class Range>
  void input(const char* name, const Range& items) {
    require_ranges<Range>();
    sequence(name, role::input, items, items.size());
  }

  /// An input that goes item by item with `leader`.
  template <class Range, class Leader>
  void input_beside(const char* name, const Range& items, const char* leader_name,
                    const Leader& leader) {
    input(name, items);
    require(items.size() == leader.size(), errc::length, "%s has %zu items, but %s has %zu", name,
            items.size(), leader_name, leader.size());
  }

  template <class Range>
  void output(const char* name, const Range& items, std::size_t needed = 0) {
    sequence(name, role::output, items, items.size());
    require(items.size() >= needed, errc::length, "%s has room for %zu items, but %zu are needed",
            name, items.size(), needed);
  }

  void allow_in_place(const char* output, const char* input) {
    regions_.allow_in_place(output, input);
  }

  template <class Initial>
  void initial([[maybe_unused]] const Initial& value) {
    if constexpr (is_instance<device_operand, Initial>) {
      memory("the initial value", role::operand, value.source, 1);
    }
  }

  template <class Iterator>
  void result(const char* name, Iterator output) {
    static_assert(!is_range<Iterator>,
                  "waveprim: a single result goes to a pointer or an iterator");
    static_assert(!std::is_const_v<std::remove_pointer_t<Iterator>>,
                  "waveprim: an output cannot be const");
    memory(name, role::result, output, 1);
  }

  /// An integer result that must be able to hold `largest`, and `reserved` more values if unsigned.
  template <class Iterator>
  void integer_result(const char* name, Iterator output, [[maybe_unused]] std::size_t largest,
                      [[maybe_unused]] unsigned reserved = 0) {
    result(name, output);
    using stored = stored_t<Iterator>;
    if constexpr (!std::is_void_v<stored>) {
      static_assert(is_integer<stored> && !std::is_same_v<stored, bool>,
                    "waveprim: a count or an index goes to an integer");
      const std::size_t most = detail::clamp_count(highest<stored>(), SIZE_MAX) -
                               (is_signed_integer<stored> ? 0 : reserved);
      require(largest <= most, errc::length, "%s may reach %zu, but its type holds at most %zu",
              name, largest, most);
    }
  }

  /// For a call that has no kernel because it must fail.
  status refusal() { return std::move(status_); }

  /// Runs `kernel(grid_state, arguments...)` on at least `blocks` blocks, with `words` signal
  /// words.
  template <class... Parameters>
  status launch(void (*kernel)(grid_state, Parameters...), tiling capacity, std::size_t blocks,
                unsigned threads, std::size_t words,
                typename type_tag<Parameters>::type... arguments) {
    grid_state state{};
    state.capacity = capacity;
    void* pointers[] = {&state, &arguments...};
    return launch(reinterpret_cast<const void*>(kernel), blocks, threads, words, state, pointers);
  }

 private:
  template <class Iterator>
  void memory([[maybe_unused]] const char* name, [[maybe_unused]] role use,
              [[maybe_unused]] Iterator first, [[maybe_unused]] std::size_t items) {
    if constexpr (std::is_pointer_v<Iterator>) {
      using T = std::remove_pointer_t<Iterator>;
      regions_.add(
          {name, use, const_cast<const std::remove_cv_t<T>*>(first), items, sizeof(T), alignof(T)});
    } else if constexpr (!is_generated<Iterator> && !is_discard<Iterator>) {
      has_unknown_memory_ = true;
    }
  }

  template <class Range>
  void sequence(const char* name, role use, const Range& items, std::size_t size) {
    if constexpr (is_instance<first_view, Range>) {
      sequence(name, use, items.base, size);
      if constexpr (!is_integer<decltype(items.count)>) {
        memory("the device-side length", role::operand, items.count, 1);
      }
    } else {
      require(size <= max_length, errc::length, "%s has length %lld, which is outside 0 to %zu",
              name, static_cast<long long>(size), max_length);
      if constexpr (std::is_base_of_v<range<iterator_t<Range>>, Range>) {
        memory(name, use, items.begin(), size);
      } else if constexpr (has_device_length<Range> || !is_generated<iterator_t<Range>>) {
        has_unknown_memory_ = true;
      }
    }
  }

  status check_pointers() const {
    status outcome = ctx_.require_device(name_);
    if (outcome.ok()) {
      outcome = regions_.check_addresses(name_);
    }
    if (outcome.ok() && ctx_.checks_pointers_) {
      outcome = regions_.check_owners(name_, ctx_.device_);
    }
    return outcome;
  }

  status launch(const void* kernel, std::size_t blocks, unsigned threads, std::size_t words,
                grid_state& state, void** arguments) {
    // HIP holds blocks times threads below 2^32 in each dimension, so large grids take rows.
    constexpr std::size_t longest_row = std::size_t{1} << 21;

    if (!status_.ok()) {
      return refusal();
    }
    const std::size_t bytes = blocks > 1 ? scratch_bytes_for(words) : 0;
    if (ctx_.source_ == context::source::measuring) {
      return ctx_.reserve_for(name_, bytes);
    }
    if (ctx_.source_ == context::source::fixed) {
      regions_.add({"the scratch buffer", role::scratch, ctx_.fixed_, ctx_.bytes_, 1, 1});
    }
    status outcome = check_pointers();
    if (outcome.ok()) {
      outcome = ctx_.reserve_for(name_, bytes);
    }
    if (!outcome.ok()) {
      return outcome;
    }

    void* borrowed = ctx_.fixed_;
    const allocator_reference& allocator = ctx_.allocator_;
    const bool allocates = bytes > 0 && ctx_.source_ == context::source::allocator;
    if (allocates) {
      borrowed = allocator.allocate(allocator.object, bytes, ctx_.stream_);
      if (borrowed == nullptr) {
        return failure(errc::scratch, hipSuccess, name_, "the allocator refused %zu bytes", bytes);
      }
    }
    if (bytes > 0 && borrowed == nullptr) {
      state.words = words_in(ctx_.owned_.data(), ctx_.owned_.size());
    } else if (bytes > 0) {
      state.words = words_in(borrowed, bytes);
      outcome = clear(state.words.data, words * sizeof(std::uint64_t), ctx_.stream_, name_);
    }

    if (outcome.ok()) {
      blocks = greater_of<std::size_t>(blocks, 1);
      const auto rows = static_cast<unsigned>(divide_up(blocks, longest_row));
      const dim3 grid(static_cast<unsigned>(divide_up<std::size_t>(blocks, rows)), rows);
      state.blocks = grid.x * grid.y;
      state.may_alias = has_unknown_memory_ || regions_.has_replacement();
      // The return value, unlike hipGetLastError, says nothing of the caller's earlier failures.
      const hipError_t error =
          hipLaunchKernel(kernel, grid, dim3(threads), arguments, 0, ctx_.stream_);
      if (error != hipSuccess) {
        outcome = failure(errc::runtime, error, name_, "cannot launch %u blocks of %u threads",
                          state.blocks, threads);
      }
    }
    if (allocates) {
      allocator.deallocate(allocator.object, borrowed, bytes, ctx_.stream_);
    }
    return outcome;
  }

  context& ctx_;
  const char* name_;
  status status_;
  region_list regions_;
  bool has_unknown_memory_ = false;
};

}  // namespace detail
}  // namespace waveprim
