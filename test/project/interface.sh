#!/usr/bin/env bash
# The program that pins the C++ API compiles, and it, the reference and the manual's index leave out
# no public name.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

require_or_skip libopenmpi-dev=mpicxx.openmpi
mpi=(-isystem "$(mpicxx.openmpi --showme:incdirs | cut -d' ' -f1)" -DOMPI_SKIP_MPICXX)
for source in "$here"/interface/*.cpp; do
  if [[ $HIP_PLATFORM == nvidia ]]; then
    quietly compile_as_cuda --Werror=all-warnings "${mpi[@]}" --cuda "$source" -o host.ii
  else
    quietly compile_for "${TARGETS%%,*}" --cuda-device-only -fsyntax-only -Wall -Wextra -Werror \
      -Wno-unused-command-line-argument "${mpi[@]}" "$source"
  fi
done

require_or_skip python3=python3 doxygen=doxygen
quietly "$root/scripts/reference" reference
check_with() { python3 "$here/interface/check_names.py" reference/xml "$1" "$here"/interface/*.cpp; }
index=guide/index_of_calls.md
check_with "$root/docs/$index"

# expect_caught TEXT SED_SCRIPT: an index with that edit must fail the check.
expect_caught() {
  sed "$2" "$root/docs/$index" >"$index"
  expect_failure "$1" check_with "$index"
}
cp -r "$root/docs/guide" .
expect_caught "waveprim::zip is not in the index" '/^| .zip. /d'
expect_caught "the index is wrong about top_k," 's,device/top_k.hpp,device/sort.hpp,'
expect_caught "leads to scan.md for merge," 's,(merging.md),(scan.md),'
