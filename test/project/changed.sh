#!/usr/bin/env bash
# `scripts/test --changed` skips a test only if it has passed with the same program and settings.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

export WAVEPRIM_CACHE_DIR=$work/cache
mkdir build
for name in one other; do
  echo "add_test($name sh $work/build/$name)" >>build/CTestTestfile.cmake
  echo "echo $name >>$work/ran" >"build/$name"
done

# expect_runs NAMES [OPTION]
expect_runs() {
  : >ran
  python3 "$root/scripts/lib/passed.py" --build "$work/build" --jobs 1 "${@:2}" >/dev/null 2>&1 ||
    echo failed >>ran
  expect_equal "$(sort ran | xargs)" "$1" "the tests that ran"
}

expect_runs "one other" --changed
expect_runs "" --changed
expect_runs "one other"
WAVESIM_SEED=5 expect_runs "one other" --changed
echo "exit 1" >>build/other
expect_runs "failed other" --changed
expect_runs "failed other" --changed
