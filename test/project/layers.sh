#!/usr/bin/env bash
# The headers keep to the layout that docs/internals/ describes, in folders of any depth.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

layers=(platform core warp block runtime engine device tensor mpi)
vendor='__builtin_amdgcn|__CUDA|__HIP|__NVCC|__GFX|__gfx|WAVEPRIM_NVIDIA|\basm\b|__shfl|__syncthreads'

# report FAULT: names the fault beside each line of its input.
report() { sed "s|^|$1: |"; }

# faults_in FOLDER: prints a line for each fault of the headers there.
faults_in() (
  set +e +o pipefail
  cd "$1" || exit
  printf '%s\n' */ | tr -d / | grep -vxF "$(printf '%s\n' "${layers[@]}")" | report "unknown layer"

  allowed=''
  for layer in "${layers[@]}"; do
    allowed+=${allowed:+|}$layer
    grep -rn '#include "' "$layer" | grep -vE "\"waveprim/($allowed)/" | report "include from above"
  done

  find . -mindepth 2 -name '*.hpp' -printf '%P\n' |
    grep -vxFf <(grep -rhoP '#include "waveprim/\K[^"]+' .) | report "never included"

  grep -rnE "$vendor" "${layers[@]:1}" | report "vendor code outside platform"
  grep -rniE '#include <(rocprim|cub|hipcub|thrust)|wavesim' . | report "peer or simulator"
  grep -nE 'const grid_state&|__global__' device/*.hpp tensor/*.hpp | report "kernel in a public header"

  for family in engine/*/ tensor/*/; do
    [[ $family != tensor/detail/ ]] || continue
    for file in "$(basename "$family").hpp" tuning.hpp; do
      [[ -f $family$file ]] || echo "family lacks a file: $family$file"
    done
  done

  # Without that, a kernel goes wrong only when the epoch wraps around, after millions of launches.
  grep -rl 'draw_ticket(' . | xargs -r grep -L clear_stale | report "ticket without clear_stale"
)

headers=$root/library/include/waveprim
expect_equal "$(faults_in "$headers")" '' "the faults of the layout"

# expect_caught FAULT FILE LINE: that line, added to a copy of the headers, is reported.
expect_caught() {
  rm -rf planted
  cp -r "$headers" planted
  mkdir -p "planted/$(dirname "$2")"
  echo "$3" >>"planted/$2"
  [[ $(faults_in planted) == *"$1: "* ]] || fail "'$3' in $2 was not reported as: $1"
}

expect_caught "unknown layer" extras/extra.hpp ''
expect_caught "include from above" engine/scan/tuning.hpp '#include "waveprim/device/scan.hpp"'
expect_caught "include from above" warp/detail/lds_tile.hpp '#include "waveprim/block/warps.hpp"'
expect_caught "never included" engine/scan/forgotten.hpp ''
expect_caught "vendor code outside platform" tensor/reduce/readers.hpp '__syncthreads();'
expect_caught "peer or simulator" engine/merge/merge.hpp '#include <rocprim/rocprim.hpp>'
expect_caught "kernel in a public header" device/scan.hpp 'void run(const grid_state& grid);'
expect_caught "family lacks a file" engine/join/join.hpp ''
expect_caught "ticket without clear_stale" engine/merge/merge.hpp 'draw_ticket(grid);'
