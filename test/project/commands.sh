#!/usr/bin/env bash
# The commands refuse bad input before they build anything, and the comparison writes its JSON.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

expect_failure "no such file" "$root/scripts/demo" missing
expect_failure "is a folder" "$root/scripts/demo" .
expect_failure "unknown option" "$root/scripts/test" --fast
expect_failure "whole number" "$root/scripts/compare" --size 1e6
expect_failure "--arch must be" "$root/scripts/compare" --arch gfx9999
expect_failure "cannot write" "$root/scripts/compare" --json missing/rows.json
expect_failure "amd or nvidia" env HIP_PLATFORM=intel "$root/scripts/compare"
expect_failure "unknown stage" "$root/scripts/gpu-check" everything
expect_failure "no such program" "$root/scripts/wavesim" ./missing
expect_failure "no case has" on gfx90a "$BINARIES/benchmark/compare_no_sorts" gfx90a 10 nothing

status=0
on gfx90a sh -c 'exit 7' || status=$?
expect_equal "$status" 7 "the exit status through wavesim"

quietly on gfx1030 "$BINARIES/benchmark/compare_no_sorts" gfx1030 1000 min rows.json
cat >check.cmake <<'CMAKE'
file(READ rows.json rows)
string(JSON name GET "${rows}" 0 case)
string(JSON items GET "${rows}" 0 items)
string(JSON match GET "${rows}" 0 match)
string(JSON launches GET "${rows}" 0 ours launches)
string(JSON instructions TYPE "${rows}" 0 peer instructions)
string(JSON no_peer TYPE "${rows}" 1 peer)
message("${name} ${items} ${match} ${launches} ${instructions} ${no_peer}")
CMAKE
expect_equal "$(cmake -P check.cmake 2>&1)" "arg_min/i32 1000 ON 1 NUMBER NULL" "the JSON"
