// How a device call reaches waveprim: hipCUB's two phases, its errors, and its iterators as ranges.
//
// Many calls end in a `bool` that older releases used for debugging. It is ignored.
#pragma once

#include "hipcub/detail/iterator_base.hpp"
#include "hipcub/detail/operators.hpp"
#include "waveprim/core/options.hpp"
#include "waveprim/core/segments.hpp"
#include "waveprim/core/views.hpp"
#include "waveprim/platform/threads.hpp"

// clang-format off
#define WAVEPRIM_HIPCUB_CALL WAVEPRIM_LOCAL static hipError_t
// clang-format on

BEGIN_HIPCUB_NAMESPACE
namespace detail {

/// With `HIPCUB_STDERR`, says why a call was refused, which an error code cannot.
inline hipError_t error_of(const waveprim::status& outcome) {
  if (outcome.ok()) {
    return hipSuccess;
  }
  if (prints_errors) {
    std::fprintf(stderr, "%s\n", outcome.message().c_str());
  }
  return outcome.hip_error() == hipSuccess ? hipErrorInvalidValue : outcome.hip_error();
}

/// With `HIPCUB_DEBUG_SYNC`, waits for a call, so that it reports its own kernels' faults.
inline hipError_t finished(const waveprim::status& outcome, hipStream_t stream) {
  bool is_captured = false;
  if (waits_after_calls && outcome.ok() && native::find_capture(stream, "", is_captured).ok() &&
      !is_captured) {
    return HipcubDebug(hipStreamSynchronize(stream));
  }
  return error_of(outcome);
}

/// Runs `call(context&)` with the scratch, or without any only measures it.
template <class Call>
WAVEPRIM_LOCAL hipError_t in_two_phases(void* scratch, std::size_t& bytes, hipStream_t stream,
                                        Call call) {
  waveprim::context ctx{stream, scratch, scratch == nullptr ? 0 : bytes};
  if (scratch != nullptr) {
    return finished(call(ctx), stream);
  }
  const waveprim::scratch_size needed = waveprim::scratch_bytes(ctx, call);
  // Allocating no bytes gives a null pointer, with which the second call would measure again.
  bytes = native::max_of<std::size_t>(needed.bytes, 1);
  return error_of(needed.status);
}

/// For the calls that need no scratch, and so may come without.
template <class Call>
WAVEPRIM_LOCAL hipError_t in_one_phase(hipStream_t stream, Call call) {
  waveprim::context ctx{stream, nullptr, 0};
  return finished(call(ctx), stream);
}

/// Answers the size query of a call that needs no scratch, if this is one.
inline bool only_measures(const void* scratch, std::size_t& bytes) {
  if (scratch == nullptr) {
    bytes = 1;
  }
  return scratch == nullptr;
}

template <class Iterator, class = void>
inline constexpr bool is_iterator = false;
template <class Iterator>
inline constexpr bool is_iterator<Iterator, std::void_t<decltype(std::declval<Iterator&>()[0])>> =
    true;

/// Tells apart overloads where a literal 0 could be a count or a stream. A pack of `Unused` before
/// it takes template arguments that a program spells out.
template <class Iterator>
using if_iterator = std::enable_if_t<is_iterator<Iterator>, int>;

template <class Iterator, class Count>
auto items(Iterator first, Count count) {
  if constexpr (std::is_pointer_v<decltype(detail::twin_of(first))>) {
    return waveprim::span{detail::twin_of(first), count};
  } else {
    return waveprim::range{detail::twin_of(first), count};
  }
}

template <class Iterator, class Count>
auto outputs(Iterator first, Count count) {
  return detail::items(detail::output_twin_of(first), count);
}

/// A sequence whose real length the caller did not say. Not being a `range`, it claims no memory,
/// so whatever follows it there is not taken for an overlap.
template <class Iterator>
struct open_range : native::any_range {
  using iterator = Iterator;
  Iterator first;
  std::size_t most;

  WAVEPRIM_HOST_DEVICE std::size_t size() const { return most; }
  WAVEPRIM_HOST_DEVICE std::size_t length() const { return most; }
  WAVEPRIM_HOST_DEVICE Iterator begin() const { return first; }
  WAVEPRIM_DEVICE decltype(auto) operator[](std::size_t index) const { return first[index]; }
};

/// An output whose length depends on the data.
template <class Iterator, class Count>
auto at_most(Iterator first, Count count) {
  auto twin = detail::output_twin_of(first);
  return open_range<decltype(twin)>{{}, twin, detail::items(twin, count).size()};
}

/// An input of which only segments tell the length.
template <class Iterator>
auto endless(Iterator first) {
  auto twin = detail::twin_of(first);
  return open_range<decltype(twin)>{{}, twin, waveprim::max_length};
}

/// Converts a count or an index, and stops the kernel rather than cut it.
template <class Stored>
struct narrow_count {
  template <class Count>
  WAVEPRIM_DEVICE Stored operator()(Count count) const {
    if constexpr (native::is_integer<Stored>) {
      native::platform::trap_if(static_cast<std::uint64_t>(count) >
                                native::clamp_count(native::highest<Stored>(), SIZE_MAX));
    }
    return native::convert<Stored>(count);
  }
};

/// waveprim refuses an integer output that some input of this length could overflow. hipCUB's
/// callers may know better, so this hides the output's type, and checks what is written instead.
template <class Iterator>
auto checked_on_device(Iterator output) {
  auto twin = detail::output_twin_of(output);
  using stored = native::stored_t<decltype(twin)>;
  if constexpr (std::is_void_v<stored>) {
    return twin;
  } else {
    return native::transform_iterator<decltype(twin), narrow_count<stored>>{twin,
                                                                            narrow_count<stored>{}};
  }
}

template <class Begins, class Ends, class Count>
auto segments(Begins begins, Ends ends, Count count) {
  return waveprim::segments(detail::items(begins, count), detail::items(ends, count));
}

template <class Iterator>
using item_t = native::item_t<Iterator>;

template <class Output>
using output_twin_t = decltype(detail::output_twin_of(std::declval<Output>()));

/// What `Output` stores, or if it does not say, `Fallback`.
template <class Output, class Fallback, class Stored = native::stored_t<output_twin_t<Output>>>
using stored_or = std::conditional_t<std::is_void_v<Stored>, Fallback, Stored>;

/// An initial value as waveprim takes it.
template <class T>
struct initial {
  using type = T;
  static T of(const T& value) { return value; }
};
template <class T, class Iterator>
struct initial<FutureValue<T, Iterator>> {
  using type = std::remove_cv_t<T>;
  static auto of(const FutureValue<T, Iterator>& value) {
    return waveprim::on_device(value.source());
  }
};

/// An operator and the option that makes waveprim apply it in hipCUB's accumulator type.
template <class Operator, class First, class Input>
struct fold {
  using type = accumulator_t<Operator, First, item_t<Input>>;
  static constexpr native::accumulator_option<type> accumulation{};

  static auto op(Operator given) { return detail::operator_for<type>(given); }
};

}  // namespace detail
END_HIPCUB_NAMESPACE
