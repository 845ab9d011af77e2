#!/usr/bin/env bash
# A CUDA program, ported at build time by an installed waveprim, prints what it does on CUB.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

find_hipify_perl
require python3=python3
build_consumer "$root/examples/cuda"
programs=(build/on_waveprim)
[[ $HIP_PLATFORM == amd ]] || programs+=(build/on_cub)
for place in "${places[@]}"; do
  for program in "${programs[@]}"; do
    expect_equal "$(on "$place" "$program")" "$(<"$root/test/hipify/leaderboard.txt")" "$program on $place"
  done
done
grep -q on_waveprim <(nm build/on_waveprim) || fail "the port was not built on the facade"

expect_equal "$(moved/bin/waveprim-hipify "$root/examples/cuda" -o ported 2>&1)" \
  "Files ported: 2. Places that need a person: 0." "the installed command"

# A CUB 3 program runs on the real libcu++ and Thrust, rocThrust or the stand-ins, whichever is here.
quietly moved/bin/waveprim-hipify "$root/test/hipify/cub3.cu" -o ported --strict
if [[ $HIP_PLATFORM == nvidia ]]; then
  [[ ${places[0]} == gpu ]] || launcher=("$root/scripts/with-ptx")
  quietly "${launcher[@]}" "$COMPILER" -std=c++17 "-arch=sm_${TARGETS%%[!0-9]*}" -cudart shared \
    -I"$root"/{hipify/include,hipify/mapping,library/include} ported/cub3.cu -o cub3
else
  quietly compile_for "${TARGETS%%,*}" -O2 "-I$root/hipify/include" ported/cub3.cu -o cub3
fi
expect_equal "$(on "${places[0]}" ./cub3)" "-1 96 65504 4, 333833500 25 4950 1, 2 0 1" "the CUB 3 program"

# Thrust includes CUB by the paths that the facade takes over.
if [[ $HIP_PLATFORM == nvidia ]]; then
  printf '#include <%s>\n' cub/warp/warp_reduce.cuh thrust/scan.h cub/device/device_scan.cuh >both.cu
  echo 'hipcub::DeviceScan ours; cub::DeviceScan theirs;' >>both.cu
  quietly "$COMPILER" -std=c++17 -c both.cu -I"$root"/{hipify/include,hipify/mapping,library/include}
fi
