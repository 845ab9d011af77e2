// Helps a compiler to make good use of registers.
#pragma once

#include "waveprim/platform/target.hpp"

namespace waveprim::detail::platform {

/// Follows the declaration of variables that only some threads will set. Unless they are set here,
/// ptxas keeps their registers for the whole of any loop around them.
template <class... Types>
WAVEPRIM_DEVICE void start_unset([[maybe_unused]] Types&... variables) {
#if WAVEPRIM_NVIDIA
  (__builtin_memset(static_cast<void*>(&variables), 0, sizeof variables), ...);
#endif
}

/// How to return a local struct that a reference or a lambda has been bound to. Returned by name,
/// it would be built in the caller's place, and if it has over 16 words, clang 21 then stores only
/// half of its address (LLVM pull request 154380).
template <class T>
WAVEPRIM_DEVICE T copy_of(const T& local) {
  return local;
}

/// A count that all lanes share, that comes from comparing 64-bit numbers, and that is then
/// branched on. If one such comparison serves both a selection and a branch, clang drops the
/// instruction that gives the selection its condition (LLVM issue 215745). scripts/check-targets
/// looks for that.
WAVEPRIM_DEVICE int before_branching(int count) {
#if !WAVEPRIM_NVIDIA && WAVEPRIM_DEVICE_PASS && __clang_major__ > 15
  count = __builtin_amdgcn_readfirstlane(count);
  asm("" : "+s"(count));
#endif
  return count;
}

/// Shifts `bits` left by one, and returns the bit that leaves. As a carry, that is one instruction.
WAVEPRIM_DEVICE bool shift_out(unsigned& bits) {
#if WAVEPRIM_NVIDIA
  const bool is_set = bits >> 31 != 0;
  bits <<= 1;
  return is_set;
#else
  return __builtin_add_overflow(bits, bits, &bits);
#endif
}

}  // namespace waveprim::detail::platform
