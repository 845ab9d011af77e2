#!/usr/bin/env bash
# An installed waveprim, moved elsewhere, serves a consumer through find_package.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

quietly cmake --install "$BINARIES" --prefix first
mv first moved
options=("-DCMAKE_CXX_COMPILER=$COMPILER" "-DAMDGPU_TARGETS=${TARGETS//,/;}")
if [[ $HIP_PLATFORM == nvidia ]]; then
  options=("-DCMAKE_CUDA_COMPILER=$COMPILER" "-DCMAKE_CUDA_ARCHITECTURES=${TARGETS//,/;}")
  if [[ ${places[0]} != gpu ]]; then
    options+=("-DCMAKE_CUDA_COMPILER_LAUNCHER=$root/scripts/with-ptx" -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared)
  fi
fi
quietly cmake -S "$here/consumer" -B build "-DCMAKE_PREFIX_PATH=$work/moved" \
  "-DHIP_PLATFORM=$HIP_PLATFORM" -DCMAKE_BUILD_TYPE=Release "${options[@]}"
quietly cmake --build build
for place in "${places[@]}"; do
  expect_equal "$(on "$place" build/consumer)" "500 even numbers add up to 250500" "$place"
done

# shellcheck disable=SC2016 # The backquotes are Markdown's.
expect_equal "$(sed -n '/^```cpp/,/^```$/{/^```/!p}' "$root/README.md")" \
  "$(tail -n +2 "$here/consumer/main.cpp")" "the README's example"
