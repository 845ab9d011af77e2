// Cuts one scratch buffer into several, in the same two phases as the device calls.
#pragma once

#include "hipcub/config.hpp"

BEGIN_HIPCUB_NAMESPACE

template <int Count>
WAVEPRIM_HOST_DEVICE hipError_t AliasTemporaries(void* scratch, std::size_t& bytes,
                                                 void* (&parts)[Count],
                                                 const std::size_t (&sizes)[Count]) {
  constexpr std::size_t alignment = 256;
  std::size_t needed = alignment - 1;
  for (const std::size_t size : sizes) {
    needed += detail::native::round_up(size, alignment);
  }
  if (scratch == nullptr) {
    bytes = needed;
    return hipSuccess;
  }
  if (bytes < needed) {
    return hipErrorInvalidValue;
  }
  auto address = reinterpret_cast<std::uintptr_t>(scratch);
  for (int i = 0; i < Count; ++i) {
    address = detail::native::round_up<std::uintptr_t>(address, alignment);
    parts[i] = reinterpret_cast<void*>(address);
    address += sizes[i];
  }
  return hipSuccess;
}

/// Where hipCUB 4 has it.
namespace detail {
using hipcub::AliasTemporaries;
}

END_HIPCUB_NAMESPACE
