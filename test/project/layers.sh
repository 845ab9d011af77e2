#!/usr/bin/env bash
# A header includes only from its own layer and lower ones, and only platform/ names a vendor.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root/library/include/waveprim"

layers=(platform core warp block runtime engine device tensor)
expect_equal "$(printf '%s\n' */ | tr -d / | sort | xargs)" \
  "$(printf '%s\n' "${layers[@]}" | sort | xargs)" "the folders"

allowed=''
for layer in "${layers[@]}"; do
  allowed+=${allowed:+|}$layer
  expect_equal "$(grep -rn '#include "' "$layer" | grep -vE "\"waveprim/($allowed)/")" '' \
    "includes from above $layer"
done

for header in {warp,block,device,tensor}/*.hpp; do
  grep -qF "\"waveprim/$header\"" waveprim.hpp ./*/*.hpp || fail "waveprim.hpp leaves out $header"
done

vendor='__builtin_amdgcn|__CUDA|__HIP|__NVCC|__GFX|__gfx|WAVEPRIM_NVIDIA|\basm\b|__shfl|__syncthreads'
expect_equal "$(grep -rnE "$vendor" "${layers[@]:1}")" '' "vendor code outside platform"
expect_equal "$(grep -rniE '#include <(rocprim|cub|hipcub|thrust)|wavesim' .)" '' "peers and simulator"
