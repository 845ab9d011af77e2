#include "core/fault.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace wavesim {

std::string format(const char* pattern, ...) {
  std::va_list arguments;
  va_start(arguments, pattern);
  std::va_list again;
  va_copy(again, arguments);
  std::string text(std::vsnprintf(nullptr, 0, pattern, arguments), '\0');
  std::vsnprintf(text.data(), text.size() + 1, pattern, again);
  va_end(again);
  va_end(arguments);
  return text;
}

void fault(const std::string& message) {
  std::fflush(nullptr);
  std::fprintf(stderr, "wavesim: %s\n", message.c_str());
  // Exit handlers would call back into a runtime that is in the middle of a kernel.
  std::_Exit(fault_exit_status);
}

}  // namespace wavesim
