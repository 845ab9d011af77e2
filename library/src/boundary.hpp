// Where C meets C++: inside, a refusal is an exception; outside, it is a status and a message.
#pragma once

#include "waveprim/runtime/context.hpp"
#include "waveprim/waveprim.h"

struct waveprim_context {
  waveprim::context inner;
};

namespace waveprim::c {

/// Ends the call with that code and a `printf` message.
[[noreturn]] __attribute__((format(printf, 2, 3))) void refuse(errc code, const char* format, ...);

waveprim_status report_success() noexcept;

/// Turns the exception that is being handled into the outcome of the function named `caller`.
waveprim_status report_exception(const char* caller) noexcept;

/// Runs `body`, and lets nothing that it throws escape.
template <class Body>
waveprim_status guard(const char* caller, Body body) noexcept {
  try {
    body();
    return report_success();
  } catch (...) {
    return report_exception(caller);
  }
}

context& context_of(waveprim_context* handle);

/// Refuses any option in `given` that is not in `allowed`.
void require_options(waveprim_options given, waveprim_options allowed);

/// What every algorithm starts with: under `guard`, checks the handle and the options, and then
/// runs `body` with the context.
template <class Body>
waveprim_status run_algorithm(const char* caller, waveprim_context* handle, waveprim_options given,
                              waveprim_options allowed, Body body) noexcept {
  return guard(caller, [&] {
    context& ctx = context_of(handle);
    require_options(given, allowed);
    body(ctx);
  });
}

}  // namespace waveprim::c
