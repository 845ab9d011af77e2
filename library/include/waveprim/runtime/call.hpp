// One call of a device algorithm: it declares its arguments, and then launches if all is well.
#pragma once

#include "waveprim/core/options.hpp"
#include "waveprim/core/segments.hpp"
#include "waveprim/core/views.hpp"
#include "waveprim/runtime/context.hpp"
#include "waveprim/runtime/view_arrays.hpp"
#include "waveprim/runtime/workspace.hpp"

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

class call : public requirements {
 public:
  call(context& ctx, const char* name) : requirements(name), ctx_(ctx) {}

  template <class Range>
  argument input(const char* name, const Range& items) {
    require_ranges<Range>();
    return sequence(name, role::input, items, items.size());
  }

  /// An input that goes item by item with `leader`.
  template <class Range, class Leader>
  argument input_beside(const char* name, const Range& items, const char* leader_name,
                        const Leader& leader) {
    const argument declared = input(name, items);
    require_same_size(name, items.size(), leader_name, leader.size());
    return declared;
  }

  template <class Range>
  argument output(const char* name, const Range& items, std::size_t needed = 0) {
    // A view may well run on past what is written, as `strided` does, and into other arguments.
    const bool is_array = std::is_pointer_v<iterator_t<Range>>;
    const argument declared =
        sequence(name, role::output, items,
                 is_array || needed == 0 ? items.size() : min_of(needed, items.size()));
    require(items.size() >= needed, errc::length, "%s has room for %zu items, but %zu are needed",
            name, items.size(), needed);
    return declared;
  }

  /// Output i may lie where input i does, in any of their arrays.
  void allow_in_place(argument output, argument input) { regions_.allow_in_place(output, input); }

  /// Each tile reads the item before it in that input, which may have been written by then. So an
  /// output in its place must write back the very bits that were read.
  void reads_after_write(argument input) {
    regions_.for_each(input, [](region& read) { read.is_read_after_write = true; });
  }

  /// No output may take the place of the indices of a `permuted` view in that input.
  void protect_indices(argument input) {
    regions_.for_each(input,
                      [](region& read) { read.use = read.holds_indices ? role::table : read.use; });
  }

  /// The items of that input are written too.
  void overwrites(argument input) {
    regions_.for_each(
        input, [](region& read) { read.use = read.holds_indices ? role::table : role::output; });
  }

  template <class Initial>
  void initial([[maybe_unused]] const Initial& value) {
    if constexpr (is_instance<device_operand, Initial>) {
      one_value("the initial value", role::operand, value.source);
    }
  }

  template <class Iterator>
  void result(const char* name, Iterator output) {
    static_assert(!is_range<Iterator>,
                  "waveprim: a single result goes to a pointer or an iterator");
    static_assert(!std::is_const_v<std::remove_pointer_t<Iterator>>,
                  "waveprim: an output cannot be const");
    one_value(name, role::result, output);
  }

  /// An integer result that must be able to hold `largest`, and `reserved` more values if unsigned.
  template <class Iterator>
  void integer_result(const char* name, Iterator output, std::size_t largest,
                      unsigned reserved = 0) {
    result(name, output);
    integers<Iterator>(name, largest, reserved);
  }

  /// The same demand on what any output stores.
  template <class Iterator>
  void integers([[maybe_unused]] const char* name, [[maybe_unused]] std::size_t largest,
                [[maybe_unused]] unsigned reserved = 0) {
    using stored = stored_t<Iterator>;
    static_assert(std::is_void_v<stored> || (is_integer<stored> && !std::is_same_v<stored, bool>),
                  "waveprim: a count or an index goes to an integer");
    if constexpr (is_integer<stored>) {
      const std::size_t most = detail::clamp_count(highest<stored>(), SIZE_MAX) -
                               (is_signed_integer<stored> ? 0 : reserved);
      require(largest <= most, errc::length, "%s may reach %zu, but its type holds at most %zu",
              name, largest, most);
    }
  }

  /// Declares how a sequence is divided.
  template <class Segments>
  void segments(const Segments& parts) {
    if constexpr (is_instance<offset_segments, Segments>) {
      sequence("offsets", role::table, parts.bounds, parts.bounds.size());
    } else if constexpr (is_instance<sized_segments, Segments>) {
      sequence("lengths", role::table, parts.sizes, parts.sizes.size());
    } else if constexpr (is_instance<listed_segments, Segments>) {
      sequence("begins", role::table, parts.begins, parts.begins.size());
      sequence("ends", role::table, parts.ends, parts.ends.size());
      require_same_size("ends", parts.ends.size(), "begins", parts.begins.size());
    } else {
      require(parts.length > 0, errc::configuration, "fixed_segments(%lld) needs a length above 0",
              static_cast<long long>(parts.length));
    }
  }

  /// Whether the call only measures its scratch, and so must leave its arguments as they are.
  bool is_measured() const { return ctx_.source_ == context::source::measuring; }

  /// Whether the call is made under `tune`, and so may time itself and wait.
  bool is_tuning() const { return ctx_.is_tuning_ && !is_measured(); }

  /// If all is well, runs `body(workspace&)` to measure it, and then again with its scratch.
  template <class Body>
  WAVEPRIM_LOCAL status run(Body body) {
    return run(&body, [](void* erased, workspace& work) { (*static_cast<Body*>(erased))(work); },
               {clear_kernel<clearing_threads>, ctx_.stream_});
  }

 protected:
  void touches(const region& memory) {
    regions_.add(memory);
    note_owner(memory.name, memory.data, memory.items);
  }

  /// An output may be something that the call reads, though no regions show it.
  void may_alias() { has_unknown_memory_ = true; }

 private:
  friend struct array_finder<call>;

  template <class Iterator>
  void one_value(const char* name, role use, const Iterator& position) {
    array_finder<call>{*this, name}.visit_iterator(position, {use, 1});
  }

  /// The call uses the first `used` items.
  template <class Range>
  argument sequence(const char* name, role use, const Range& items, std::size_t used) {
    require(items.size() <= max_length, errc::length,
            "%s has length %lld, which is outside 0 to %zu", name,
            static_cast<long long>(items.size()), max_length);
    const std::size_t begin = regions_.size();
    array_finder<call>{*this, name}.visit(items, {use, used});
    return {begin, regions_.size()};
  }

  void require_same_size(const char* name, std::size_t size, const char* leader_name,
                         std::size_t leader_size) {
    require(size == leader_size, errc::length, "%s has %zu items, but %s has %zu", name, size,
            leader_name, leader_size);
  }

  void note_owner(const char* name, const volatile void* data, std::size_t items) {
    if (ctx_.checks_pointers_ && !is_measured() && items > 0 && ok() && ownership_.ok()) {
      ownership_ = check_owner(name_, name, const_cast<const void*>(data), ctx_.device_);
    }
  }

  status check_pointers() const {
    status outcome = ctx_.require_device(name_);
    if (outcome.ok()) {
      outcome = regions_.check_addresses(name_);
    }
    if (outcome.ok()) {
      outcome = ownership_;
    }
    return outcome;
  }

  status run(void* body, void (*call_body)(void*, workspace&), const clearer& clear) {
    if (!ok()) {
      return std::move(status_);
    }
    workspace work{name_, clear, has_unknown_memory_ || regions_.has_replacement()};
    call_body(body, work);
    if (!work.ok()) {
      return std::move(work.status_);
    }
    const scratch_need need = work.need();
    if (is_measured()) {
      return ctx_.admit(name_, need.bytes());
    }
    if (ctx_.source_ == context::source::fixed) {
      touches(region::dense("the scratch buffer", role::scratch, ctx_.buffer_, ctx_.bytes_, 1, 1));
    }
    const auto turn = ctx_.turns_.take();
    scratch_memory memory{};
    status outcome = check_pointers();
    if (outcome.ok()) {
      outcome = ctx_.lend(name_, need, clear, work.clears_words_, memory);
    }
    if (outcome.ok()) {
      work.begin_for_real(memory);
      call_body(body, work);
      outcome = std::move(work.status_);
    }
    ctx_.give_back(need);
    return outcome;
  }

  context& ctx_;
  region_list regions_;
  status ownership_;  // Kept apart, since a null pointer is better called that than foreign.
  bool has_unknown_memory_ = false;
};

}  // namespace detail
}  // namespace waveprim
