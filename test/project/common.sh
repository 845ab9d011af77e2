# shellcheck shell=bash
# Shared by the script tests. CMake sets BINARIES, HIP_PLATFORM, COMPILER, TARGETS and PLACES.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

IFS=, read -ra places <<<"${PLACES:?}"
here=$root/test/project
export here places
launcher=()
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The CMake projects that tests build keep their objects in ccache, as the project's own do.
if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DEPEND=1 CCACHE_BASEDIR=$work
fi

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
  local needed
  read -ra needed <<<"$(register_options "$COMPILER" "$1")"
  "${launcher[@]}" "$COMPILER" -std=c++17 "--offload-arch=$1" "${needed[@]}" "${@:2}" "-I$root/library/include" \
    "-I$root/test" "-I$root/simulator/include"
}

# object_for TARGET SOURCE OBJECT ARGS...: the same for one object, which ccache can keep.
object_for() {
  local launcher=(${CMAKE_CXX_COMPILER_LAUNCHER:+"$CMAKE_CXX_COMPILER_LAUNCHER"})
  compile_for "$1" "${@:4}" -MD -c "$2" -o "$3"
}

# compile_as_cuda ARGS...: runs nvcc on HIP source.
compile_as_cuda() {
  "$COMPILER" -std=c++17 -x cu "-I$root/library/include" "-I$root/hipify/mapping" "$@"
}

# Sets `gpu_options` to what makes a CMake project compile for the targets that the tests run on.
choose_gpu_options() {
  gpu_options=("-DCMAKE_CXX_COMPILER=$COMPILER" "-DAMDGPU_TARGETS=${TARGETS//,/;}")
  if [[ $HIP_PLATFORM == nvidia ]]; then
    gpu_options=("-DCMAKE_CUDA_COMPILER=$COMPILER" "-DCMAKE_CUDA_ARCHITECTURES=${TARGETS//,/;}")
    if [[ ${places[0]} != gpu ]]; then
      gpu_options+=("-DCMAKE_CUDA_COMPILER_LAUNCHER=$root/scripts/with-ptx" -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared)
    fi
  fi
  gpu_options+=("-DHIP_PLATFORM=$HIP_PLATFORM" -DCMAKE_BUILD_TYPE=Release)
}

# build_project FOLDER [OPTION...]: builds that CMake project afresh in `build`.
build_project() {
  choose_gpu_options
  rm -rf build
  quietly cmake -S "$1" -B build "${gpu_options[@]}" "${@:2}"
  quietly cmake --build build
}

# build_consumer FOLDER [OPTION...]: builds that project on a waveprim that was installed and then moved to
# `moved`.
build_consumer() {
  quietly cmake --install "$BINARIES" --prefix first
  mv first moved
  build_project "$1" "-DCMAKE_PREFIX_PATH=$work/moved" "${@:2}"
}

# Confines a test to the first GPU that is compiled for, unless WAVEPRIM_ALL_TARGETS is 1.
keep_one_target() {
  if [[ ${WAVEPRIM_ALL_TARGETS:-0} == 0 && ${places[0]} != gpu ]]; then
    TARGETS=${TARGETS%%,*}
    places=("${places[0]}")
  fi
}

# expect_consumer PROGRAM: the README's example, however it was built, runs everywhere.
expect_consumer() {
  local place
  for place in "${places[@]}"; do
    expect_equal "$(on "$place" "$1")" \
      "500 even numbers add up to 250500, and the first ten to 110" "$1 on $place"
  done
}

# Like `require`. A machine with a GPU may have no network, and then skips the test.
require_or_skip() { (require "$@") || if [[ ${places[0]} == gpu ]]; then exit 77; else exit 1; fi; }

# Puts hipify-perl on the PATH. A machine with a GPU may have no network, and then skips the test.
find_hipify_perl() {
  local script
  script=$("$root/scripts/get-hipify") || if [[ ${places[0]} == gpu ]]; then exit 77; else exit 1; fi
  PATH=$(dirname "$script"):$PATH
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
