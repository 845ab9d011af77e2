# shellcheck shell=bash
# Shared by the script tests. CMake sets BINARIES, HIP_PLATFORM, COMPILER, TARGETS and PLACES.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

IFS=, read -ra places <<<"${PLACES:?}"
here=$root/test/project
export here places
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# on PLACE PROGRAM [ARGS...]
on() {
  if [[ $1 == gpu ]]; then
    "${@:2}"
  else
    "$root/scripts/wavesim" --arch "$1" "${@:2}"
  fi
}

# compile_for TARGET ARGS...: runs hipcc. Earlier include folders in ARGS win.
compile_for() {
  "$COMPILER" -std=c++17 "--offload-arch=$1" "${@:2}" "-I$root/library/include" "-I$root/test" \
    "-I$root/test/simulator/include"
}

# expect_equal ACTUAL EXPECTED WHAT
expect_equal() { [[ $1 == "$2" ]] || fail "$3: got '$1', expected '$2'"; }

# expect_failure TEXT COMMAND...: the command must fail and say TEXT.
expect_failure() {
  local output
  if output=$("${@:2}" 2>&1); then
    fail "this should have failed: ${*:2}"
  fi
  [[ $output == *"$1"* ]] || fail "no '$1' in what ${*:2} said: $output"
}
