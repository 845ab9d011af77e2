#!/usr/bin/env bash
# The warp and block headers use nothing of the host's runtime. hipRTC compiles them, or before HIP 6
# `hipcc --genco` does, and the code runs.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

source=$here/every_call/collectives.cpp
target=${TARGETS%%,*}
compile_for "$target" --cuda-host-only -M "$source" 2>/dev/null | grep -oE '\S+/include/waveprim/\S+' >used
grep -q block/scan.hpp used || fail "could not list the headers of $source"
expect_equal "$(grep -E '/(runtime|engine|device|tensor)/' used)" '' "the host's headers among them"
# shellcheck disable=SC2046 # The paths are words.
expect_equal "$(grep -nE '\bhip[A-Z]\w+ *\(' $(<used))" '' "calls of the runtime in them"

rocm=${ROCM_PATH:-/opt/rocm}
host=(g++ -std=c++17 -D__HIP_PLATFORM_AMD__ "-I$rocm/include" "-L$rocm/lib")
[[ ${places[0]} != gpu ]] || host+=("-Wl,-rpath,$rocm/lib")
quietly "${host[@]}" "$here/load_collectives.cpp" -lamdhip64 -o load_collectives

# make_code TARGET SOURCE: writes the file `code`.
if (($(hip_major) < 6)); then
  # This hipRTC keeps its stand-ins for <type_traits>.
  make_code() { quietly compile_for "$1" --genco "$2" -o code; }
else
  quietly "${host[@]}" "$here/with_hiprtc.cpp" "-Wl,-rpath,$rocm/lib" -lhiprtc -o with_hiprtc
  # hipRTC searches HIP's folder first. Where that is /usr/include, libstdc++ must still come before.
  mapfile -t standard < <(g++ -E -v -x c++ /dev/null 2>&1 | sed -n 's,^ \(/.*/c++/[0-9]*\)$,-I\1,p')
  make_code() {
    read -ra needed <<<"$(register_options "$COMPILER" "$1")"
    ./with_hiprtc "$2" "--offload-arch=$1" "${needed[@]}" -std=c++17 --hiprtc-no-builtin-header \
      "-I$root/library/include" -nostdinc++ "${standard[@]}" >code
  }
  make_code "$target" "$source"
  grep -qa call_block_collectives code || fail "hipRTC made no kernel"
  undefined=$(nm --undefined-only code)
  expect_equal "$undefined" '' "what the code object lacks"
fi

for place in "${places[@]}"; do
  [[ $place == gpu ]] || target=$place
  make_code "$target" "$here/loaded_collectives.cpp"
  expect_equal "$(on "$place" ./load_collectives code)" "1665 results are right" "the kernel on $place"
done
expect_failure hipErrorFileNotFound on "${places[0]}" ./load_collectives absent
expect_failure hipErrorInvalidImage on "${places[0]}" ./load_collectives used
