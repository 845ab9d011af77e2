// What every host call returns.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "waveprim/platform/target.hpp"

namespace waveprim {

/// Why a call was refused. The C API has the same numbers.
enum class errc {
  ok = 0,
  configuration = 1,  ///< An option or operand makes no sense, or a pointer is null or misaligned.
  dtype = 2,          ///< A type that is given at run time does not fit.
  length = 3,         ///< A length is wrong, or too large for a count or index type.
  device = 4,         ///< The current device, or an argument's, is not the context's.
  overlap = 5,        ///< An output overlaps another argument.
  scratch = 6,        ///< The context cannot provide the scratch memory.
  runtime = 7,        ///< HIP reported an error.
};

/// Success, or why a call was refused. A refused call has written nothing.
class [[nodiscard]] status {
 public:
  status() = default;
  status(errc code, std::string message, hipError_t hip_error = hipSuccess)
      : code_(code), hip_error_(hip_error), message_(std::move(message)) {}

  status(const status&) = default;
  status(status&&) noexcept = default;
  ~status() = default;
  detail::platform::assignment_result<status> operator=(status other) noexcept {
    code_ = other.code_;
    hip_error_ = other.hip_error_;
    message_ = std::move(other.message_);
    return static_cast<detail::platform::assignment_result<status>>(*this);
  }

  [[nodiscard]] bool ok() const { return code_ == errc::ok; }
  [[nodiscard]] errc code() const { return code_; }

  /// Names the call, the argument and the values. Empty on success.
  [[nodiscard]] const std::string& message() const { return message_; }

  /// HIP's own error, where one is the cause.
  [[nodiscard]] hipError_t hip_error() const { return hip_error_; }

  /// Unless `ok()`, throws `error`, or prints the message and aborts if exceptions are off.
  void check() const;

 private:
  errc code_ = errc::ok;
  hipError_t hip_error_ = hipSuccess;
  std::string message_;
};

/// What `status::check` throws. `what()` is the message.
class error : public std::runtime_error {
 public:
  explicit error(const status& failure)
      : std::runtime_error(failure.message()),
        code_(failure.code()),
        hip_error_(failure.hip_error()) {}

  [[nodiscard]] errc code() const { return code_; }
  [[nodiscard]] hipError_t hip_error() const { return hip_error_; }

 private:
  errc code_;
  hipError_t hip_error_;
};

inline void status::check() const {
  if (ok()) {
    return;
  }
#if defined(__cpp_exceptions)
  throw error(*this);
#else
  std::fprintf(stderr, "%s\n", message_.c_str());
  std::abort();
#endif
}

namespace detail {

/// The status of the call named `caller`, with a `printf` message.
__attribute__((format(printf, 4, 5), cold)) inline status failure(errc code, hipError_t hip_error,
                                                                  const char* caller,
                                                                  const char* format, ...) {
  char reason[320];
  va_list values;
  va_start(values, format);
  std::vsnprintf(reason, sizeof reason, format, values);
  va_end(values);
  const bool has_cause = hip_error != hipSuccess;
  char message[512];
  std::snprintf(message, sizeof message, "waveprim::%s: %s%s%s", caller, reason,
                has_cause ? ": " : "", has_cause ? hipGetErrorString(hip_error) : "");
  return {code, message, hip_error};
}

}  // namespace detail
}  // namespace waveprim
