// What every host call returns.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "waveprim/platform/restore_macros.hpp"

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
  WAVEPRIM_COLD status(errc code, std::string message, hipError_t hip_error = hipSuccess)
      : code_(code), hip_error_(hip_error), message_(new std::string(std::move(message))) {}

  status(const status& other)
      : code_(other.code_),
        hip_error_(other.hip_error_),
        message_(other.message_ != nullptr ? copy(*other.message_) : nullptr) {}
  status(status&& other) noexcept
      : code_(other.code_),
        hip_error_(other.hip_error_),
        message_(std::exchange(other.message_, nullptr)) {}
  ~status() {
    if (message_ != nullptr) {
      discard(message_);
    }
  }
  detail::platform::assignment_result<status> operator=(status other) noexcept {
    code_ = other.code_;
    hip_error_ = other.hip_error_;
    std::swap(message_, other.message_);
    return static_cast<detail::platform::assignment_result<status>>(*this);
  }

  [[nodiscard]] bool ok() const { return code_ == errc::ok; }
  [[nodiscard]] errc code() const { return code_; }

  /// Names the call, the argument and the values. Empty on success.
  [[nodiscard]] const std::string& message() const {
    static const std::string none;
    return message_ != nullptr ? *message_ : none;
  }

  /// HIP's own error, where one is the cause.
  [[nodiscard]] hipError_t hip_error() const { return hip_error_; }

  /// Unless `ok()`, throws `error`, or prints the message and aborts if exceptions are off.
  void check() const;

 private:
  WAVEPRIM_COLD static std::string* copy(const std::string& message) {
    return new std::string(message);
  }
  WAVEPRIM_COLD static void discard(std::string* message) { delete message; }

  errc code_ = errc::ok;
  hipError_t hip_error_ = hipSuccess;
  // Owned. A string in its place would make each move of a success take dozens of instructions.
  std::string* message_ = nullptr;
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
  std::fprintf(stderr, "%s\n", message().c_str());
  std::abort();
#endif
}

namespace detail {

/// The status of the call named `caller`, with a `printf` message.
__attribute__((format(printf, 4, 5))) WAVEPRIM_COLD inline status failure(errc code,
                                                                          hipError_t hip_error,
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
