#!/usr/bin/env bash
# A program's macros do not break the headers, and compiler options that would give wrong results
# are refused.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

facade=$root/hipify/include
if [[ $HIP_PLATFORM == nvidia ]]; then
  preprocess() { compile_as_cuda "-I$facade" -E "$@"; }
  check() { compile_as_cuda "-I$facade" --extended-lambda --ptx "$@"; }
else
  # hipcc adds options for linking, which go unused.
  device_pass=(--cuda-device-only -Wno-unused-command-line-argument "-I$facade")
  preprocess() { compile_for "${TARGETS%%,*}" "${device_pass[@]}" -E "$@" -o -; }
  check() { compile_for "${TARGETS%%,*}" "${device_pass[@]}" -c "$@"; }
fi

cat >macros.h <<'END'
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) < (b) ? (b) : (a))
#if !defined(__NVCC__)
#define __CUDA_ARCH__ 1300
#endif
END
cat >program.cpp <<'END'
#include "macros.h"
#include <hipcub/hipcub.hpp>
#include <waveprim/waveprim.hpp>
static_assert(min(1, 2) + max(3, 4) == 5, "the macros are still the program's");
waveprim::status call(waveprim::context& ctx, waveprim::span<float> items, float* result) {
  return (waveprim::max)(ctx, items, result);
}
END
quietly check program.cpp

# Which header reaches a system header first depends on the program, so each that may is tried.
harmless='<(c(std(arg|def|int|io|lib)|string)|std(def|int)\.h|type_traits|utility|dlpack/dlpack\.h)>'
mapfile -t headers < <(grep -r '^#include <' "$root/library/include" "$facade/hipcub" |
  grep -vE "$harmless" | cut -d : -f 1 | sort -u)
((${#headers[@]} > 5)) || fail "found too few headers that include a system header"
: >mpi.h # Preprocessing needs no real MPI.
for header in "${headers[@]}"; do
  printf '#define %s(...) a_macro_was_used\n' min max >alone.cpp
  echo "#include \"$header\"" >>alone.cpp
  preprocess -I. alone.cpp >alone.txt
  expect_equal "$(grep -m 3 a_macro_was_used alone.txt)" '' "uses of min and max under $header"
done

# Equal values may differ in their padding.
cat >match.cpp <<'END'
#include <waveprim/warp/vote.hpp>
struct key { float first; SECOND second; };
__global__ void count(key* keys, int* counts) { *counts = waveprim::warp_match_any(*keys).count(); }
END
quietly check -DSECOND=float match.cpp
expect_failure "this type may have padding" check -DSECOND=char match.cpp

[[ $HIP_PLATFORM == amd ]] || exit 0

# The host pass skips the kernels' bodies, and must not take what only they call for unused.
cat >local.cpp <<'END'
#include <waveprim/device/for_each.hpp>
namespace {
struct point { int x; };
__device__ void move(point& one) { ++one.x; }
struct mover { template <class T> __device__ void operator()(T& item) const { move(item); } };
}
waveprim::status call(waveprim::context& ctx) { return waveprim::for_each(ctx, waveprim::span<point>{}, mover{}); }
END
strict=(-fsyntax-only -Wall -Wextra -Werror -Wno-unused-command-line-argument local.cpp)
quietly compile_for "${TARGETS%%,*}" "${strict[@]}"
echo 'static void idle() {}' >>local.cpp
expect_failure "unused function 'idle'" compile_for "${TARGETS%%,*}" "${strict[@]}"

echo '#include <waveprim/warp/lanes.hpp>' >lanes.cpp
expect_failure "leave out -mwavefrontsize64" compile_for gfx1030 "${device_pass[@]}" -fsyntax-only \
  -mwavefrontsize64 lanes.cpp
quietly compile_for gfx90a "${device_pass[@]}" -fsyntax-only -mwavefrontsize64 lanes.cpp

# as_clang VERSION TARGET OPTION...: the headers go by the version that the compiler claims.
as_clang() {
  "$COMPILER" -std=c++17 "--offload-arch=$2" -w "${device_pass[@]}" "-I$root/library/include" "${@:3}" \
    -U__clang_major__ "-D__clang_major__=$1" -E lanes.cpp -o lanes.ii
}
if (($(hip_major) >= 6)); then
  expect_failure "wrong half of a register" as_clang 21 gfx1100
  expect_failure "wrong half of a register" as_clang 22 gfx1151
  expect_failure "wrong half of a register" as_clang 23 gfx1201
  quietly as_clang 22 gfx1151 -DWAVEPRIM_WHOLE_REGISTERS
  quietly as_clang 21 gfx1151
  quietly as_clang 22 gfx1201
  quietly compile_for gfx1100 "${device_pass[@]}" -fsyntax-only lanes.cpp
fi
