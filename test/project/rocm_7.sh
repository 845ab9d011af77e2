#!/usr/bin/env bash
# The library uses nothing that ROCm 6 or 7 removed, deprecated or gave another meaning.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

gone=(
  warpSize __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__ __HIP_PLATFORM_HCC__
  __HIP_PLATFORM_NVCC__ memoryType gcnArch HIP_MEMSET_NODE_PARAMS hipPeekAtLastError
  hipExtGetLastError hipErrorContextIsDestroyed 'hipCtx\w+' 'hiprtc\w+'
)

# Prints the lines under a folder that HIP 7 would refuse or read otherwise.
findings_in() {
  # Code for HIP 5 alone follows an #else, and the last error may be cleared but not read.
  find "$1" -name '*.hpp' -exec sed -s \
    -e '/^#if HIP_VERSION_MAJOR >= 6$/,/^#endif/{/^#else/,/^#endif/d}' \
    -e 's|//.*||; s/static_cast<void>(hipGetLastError());//' {} + |
    { grep -wE "hipGetLastError$(printf '|%s' "${gone[@]}")" || true; }
}

expect_equal "$(findings_in "$root/library/include")" '' "what ROCm 7 lacks"

cat >planted.hpp <<'END'
constexpr int lanes = warpSize;
#if HIP_VERSION_MAJOR >= 6
auto newer = attributes.memoryType;
#else
auto older = attributes.memoryType;
#endif
#if __AMDGCN_WAVEFRONT_SIZE == 32
hipError_t error = hipGetLastError();
END
expect_equal "$(findings_in . | wc -l)" 4 "planted uses"

# HIP 7's headers include less of the standard library. Clang itself brings <cmath>.
declare -A providers=(
  [algorithm]='min|max|clamp|sort|find|find_if|copy|copy_n|fill|fill_n|any_of|all_of|equal'
  [array]=array [functional]='function|less|greater|plus|invoke' [limits]=numeric_limits
  [memory]='unique_ptr|shared_ptr|addressof' [tuple]='tuple|get|tie|apply' [vector]=vector
  [iterator]='iterator_traits|\w+_iterator_tag|begin|end|data|size' [thread]='thread|this_thread'
)
for header in "${!providers[@]}"; do
  users=$(grep -rlE "^[^/]*\bstd::(${providers[$header]})\b" "$root/library/include" || true)
  expect_equal "$(xargs -r -d '\n' grep -LF "#include <$header>" < <(printf %s "$users"))" '' \
    "headers that lack <$header>"
done
