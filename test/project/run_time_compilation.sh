#!/usr/bin/env bash
# The warp and block headers use nothing of the host's runtime, and hipRTC compiles them.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

source=$here/every_call/collectives.cpp
target=${TARGETS%%,*}
compile_for "$target" --cuda-host-only -M "$source" 2>/dev/null | grep -oE '\S+/include/waveprim/\S+' >used
grep -q block/scan.hpp used || fail "could not list the headers of $source"
expect_equal "$(grep -E '/(runtime|engine|device|tensor)/' used)" '' "the host's headers among them"
# shellcheck disable=SC2046 # The paths are words.
expect_equal "$(grep -nE '\bhip[A-Z]\w+ *\(' $(<used))" '' "calls of the runtime in them"

if (($(hip_major) < 6)); then
  say "Skipped the rest: this hipRTC keeps its stand-ins for <type_traits>. Use scripts/with-rocm."
  exit 77
fi
rocm=${ROCM_PATH:-/opt/rocm}
quietly g++ -std=c++17 -D__HIP_PLATFORM_AMD__ "-I$rocm/include" "$here/with_hiprtc.cpp" \
  "-L$rocm/lib" "-Wl,-rpath,$rocm/lib" -lhiprtc -o with_hiprtc
# hipRTC searches HIP's folder first. Where that is /usr/include, libstdc++ must still come before.
mapfile -t standard < <(g++ -E -v -x c++ /dev/null 2>&1 | sed -n 's,^ \(/.*/c++/[0-9]*\)$,-I\1,p')
read -ra needed <<<"$(register_options "$COMPILER" "$target")"
./with_hiprtc "$source" "--offload-arch=$target" "${needed[@]}" -std=c++17 --hiprtc-no-builtin-header \
  "-I$root/library/include" -nostdinc++ "${standard[@]}" >code
grep -qa call_block_collectives code || fail "hipRTC made no kernel"
undefined=$(nm --undefined-only code)
expect_equal "$undefined" '' "what the code object lacks"
