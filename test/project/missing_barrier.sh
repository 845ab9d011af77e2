#!/usr/bin/env bash
# The block tests notice a missing barrier: here, the one that ends every collective.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

header=waveprim/block/warps.hpp
mkdir -p "$(dirname "$header")"
sed '/platform::full_barrier();/d' "$root/library/include/$header" >"$header"
cmp -s "$header" "$root/library/include/$header" && fail "found no barrier to remove"

quietly object_for "${places[0]}" "$root/test/block/shuffle_test.cpp" planted.o -I. -O3 -Xarch_host -O0
quietly compile_for "${places[0]}" planted.o -lgtest_main -lgtest -o planted
expect_failure "[  FAILED  ] BlockShuffle" on "${places[0]}" ./planted
