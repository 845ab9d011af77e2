#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/run_length.hpp"

BEGIN_HIPCUB_NAMESPACE

struct DeviceRunLengthEncode {
  template <class Input, class Values, class Lengths, class Runs>
  WAVEPRIM_HIPCUB_CALL Encode(void* scratch, std::size_t& bytes, Input in, Values values,
                              Lengths lengths, Runs runs, std::int64_t count,
                              hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::run_length_encode(ctx, detail::items(in, count),
                                         detail::at_most(values, count), numbers(lengths, count),
                                         detail::checked_on_device(runs));
    });
  }

  template <class Input, class Offsets, class Lengths, class Runs>
  WAVEPRIM_HIPCUB_CALL NonTrivialRuns(void* scratch, std::size_t& bytes, Input in, Offsets offsets,
                                      Lengths lengths, Runs runs, std::int64_t count,
                                      hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::non_trivial_runs(ctx, detail::items(in, count), numbers(offsets, count),
                                        numbers(lengths, count), detail::checked_on_device(runs));
    });
  }

 private:
  /// Integers of 32 bits or more stay plain arrays, which are written faster.
  template <class Output>
  static auto numbers(Output out, std::int64_t count) {
    using stored = detail::stored_or<Output, int>;
    if constexpr (detail::native::is_integer<stored> && sizeof(stored) >= 4) {
      return detail::at_most(out, count);
    } else {
      return detail::at_most(detail::checked_on_device(out), count);
    }
  }
};

END_HIPCUB_NAMESPACE
