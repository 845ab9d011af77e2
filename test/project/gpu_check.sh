#!/usr/bin/env bash
# `gpu-check quick` from its build to its summary, on the simulator, for the family with work in place.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

unset CMAKE_CXX_COMPILER_LAUNCHER
export CMAKE_BUILD_PARALLEL_LEVEL=1
quietly "$root/scripts/gpu-check" --rehearse --out out --families transform,headline quick
expect_equal "$(find out -type f -printf '%f\n' | sort | xargs)" \
  "build.log cases.log check.json summary.txt times.json" "the files"
for line in 'REHEARSAL' '^20 right, 0 failed' '^radix_sort/u32  *2^10  *5.0  *5.0  *1.00' '^quick passed'; do
  grep -q "$line" out/summary.txt || fail "no '$line' in: $(<out/summary.txt)"
done
# A machine with a GPU may have no GoogleTest.
expect_equal "$(ninja -C "$build_root/gpu-check-build/$HIP_PLATFORM" -t deps | grep -c gtest/)" 0 \
  "uses of GoogleTest"

expect_failure "No case has 'nothing'" "$root/scripts/gpu-check" --rehearse --out out \
  --families headline --filter nothing benchmark
