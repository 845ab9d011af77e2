// Compiles a file with hipRTC and prints the code object: with_hiprtc FILE OPTION...
#include <hip/hiprtc.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

int main(int count, const char** arguments) {
  if (count < 2) {
    return 2;
  }
  std::ifstream file{arguments[1]};
  const std::string source{std::istreambuf_iterator<char>{file}, {}};
  hiprtcProgram program = nullptr;
  if (hiprtcCreateProgram(&program, source.c_str(), "source.hip", 0, nullptr, nullptr) !=
      HIPRTC_SUCCESS) {
    return 1;
  }
  const bool compiled = hiprtcCompileProgram(program, count - 2, arguments + 2) == HIPRTC_SUCCESS;
  std::size_t size = 0;
  (compiled ? hiprtcGetCodeSize : hiprtcGetProgramLogSize)(program, &size);
  std::string result(size, '\0');
  (compiled ? hiprtcGetCode : hiprtcGetProgramLog)(program, result.data());
  (compiled ? std::cout : std::cerr) << result;
  return compiled ? 0 : 1;
}
