#!/usr/bin/env bash
# Mistakes fail to compile with a message that says why.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

compile() {
  if [[ $HIP_PLATFORM == nvidia ]]; then
    "$COMPILER" -std=c++17 -x cu --extended-lambda "-I$root/library/include" \
      "-I$root/hipify/mapping" -c "$here/refused.cpp" "$@"
  else
    compile_for "${TARGETS%%,*}" --cuda-device-only -fsyntax-only "$here/refused.cpp" "$@"
  fi
}

quietly compile
expect_failure "must be a power of two" compile -DODD_WIDTH
expect_failure "wider than the waves" compile -DWIDER_THAN_WAVE
expect_failure "needs a blocked tile" compile -DSTRIPED_SCAN
expect_failure "does not apply to this call" compile -DWRONG_OPTION
expect_failure "given twice" compile -DOPTION_TWICE
expect_failure "cannot be combined with tuning" compile -DTUNED_REPRODUCIBLE
expect_failure "a sequence needs a length" compile -DBARE_POINTER
expect_failure "goes to an integer" compile -DFLOAT_COUNT
expect_failure "at most max_item_bytes" compile -DHUGE_ITEM
expect_failure "cannot go with a comparator" compile -DBITS_WITH_COMPARATOR
expect_failure "needs decomposer" compile -DRADIX_OF_RECORDS
expect_failure "temporary double_buffer" compile -DTEMPORARY_BUFFER
expect_failure "a state and a length" compile -DWRONG_FINISH
expect_failure "an operation with two results" compile -DONE_RESULT_TWO_OUTPUTS
if [[ $HIP_PLATFORM == nvidia ]]; then
  expect_failure "trailing return type" compile -DHIDDEN_RESULT
else
  expect_failure "cannot be reproducible" compile -ffast-math
fi
