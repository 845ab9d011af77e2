// One call of a device algorithm: it declares its arguments, and then launches if all is well.
#pragma once

#include "waveprim/core/options.hpp"
#include "waveprim/core/segments.hpp"
#include "waveprim/core/views.hpp"
#include "waveprim/runtime/context.hpp"
#include "waveprim/runtime/regions.hpp"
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

  /// The input of that name is written too.
  void overwrites(const char* input) { regions_.overwrite(input); }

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
      input("offsets", parts.bounds);
    } else if constexpr (is_instance<listed_segments, Segments>) {
      input("begins", parts.begins);
      input_beside("ends", parts.ends, "begins", parts.begins);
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
  template <class Iterator>
  void memory([[maybe_unused]] const char* name, [[maybe_unused]] role use,
              [[maybe_unused]] Iterator first, [[maybe_unused]] std::size_t items) {
    if constexpr (std::is_pointer_v<Iterator>) {
      using T = std::remove_pointer_t<Iterator>;
      touches(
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
        note_owners(name, items);
      }
    }
  }

  void note_owner(const char* name, const volatile void* data, std::size_t items) {
    if (ctx_.checks_pointers_ && !is_measured() && items > 0 && ok() && ownership_.ok()) {
      ownership_ = check_owner(name_, name, const_cast<const void*>(data), ctx_.device_);
    }
  }

  /// Which items a view touches is not known, but whose spans and lengths it is made of is.
  template <class Range>
  void note_owners([[maybe_unused]] const char* name, [[maybe_unused]] const Range& items) {
    if constexpr (is_instance<first_view, Range>) {
      note_owners(name, items.base);
      if constexpr (std::is_pointer_v<decltype(items.count)>) {
        note_owner("the device-side length", items.count, 1);
      }
    } else if constexpr (is_instance<indexed_view, Range>) {
      note_owners(name, items.bases,
                  std::make_index_sequence<std::tuple_size<decltype(items.bases)>::value>{});
    } else if constexpr (std::is_pointer_v<iterator_t<Range>> &&
                         std::is_base_of_v<range<iterator_t<Range>>, Range>) {
      note_owner(name, items.begin(), items.size());
    }
  }

  template <class Bases, std::size_t... Indices>
  void note_owners(const char* name, const Bases& bases, std::index_sequence<Indices...> /*all*/) {
    (note_owners(name, waveprim::get<Indices>(bases)), ...);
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
      touches({"the scratch buffer", role::scratch, ctx_.buffer_, ctx_.bytes_, 1, 1});
    }
    const auto turn = ctx_.turns_.take();
    scratch_memory memory{};
    status outcome = check_pointers();
    if (outcome.ok()) {
      outcome = ctx_.lend(name_, need, clear, memory);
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
