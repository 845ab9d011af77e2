#!/usr/bin/env bash
# The simulator's profile adds up to its count, and finds the line on which a kernel spends.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cat >busy.cpp <<'END'
#include <hip/hip_runtime.h>
__device__ unsigned stir(unsigned x, int rounds) {
  for (int i = 0; i < rounds; ++i) x = (x * x >> 3) ^ (x * 77 + i);
  return x;
}
__global__ void busy(unsigned* items, int rounds) {
  items[threadIdx.x] = stir(threadIdx.x, rounds);
}
__global__ void idle(unsigned* items) { items[0] = 1; }
int main() {
  unsigned* items = nullptr;
  if (hipMalloc(&items, 512) != hipSuccess) return 1;
  busy<<<2, 128>>>(items, 100);
  idle<<<1, 1>>>(items);
  busy<<<1, 128>>>(items, 301);
}
END
place=${places[-1]}
if [[ $HIP_PLATFORM == nvidia ]]; then
  quietly "$root/scripts/with-ptx" "$COMPILER" "-arch=$place" "-I$root/hipify/mapping" -x cu busy.cpp -o busy
else
  quietly compile_for "$place" -O3 -gline-tables-only busy.cpp -o busy
fi
wavesim=("$root/scripts/wavesim" --arch "$place")
counted=$("${wavesim[@]}" --stats --profile profile ./busy 2>&1 |
  sed -n '/total/,$s/.*\binstructions[ =:]*\([0-9]*\).*/\1/p' | head -n 1)

expect_equal "$(sed -n 's/^kernel \(\w*\).*/\1/p' profile | xargs)" "busy idle" "the kernels"
expect_equal "$(awk '/^by instruction/, /^$/ { sum += $1 } END { print sum }' profile)" "$counted" \
  "the sum of the profile"
if [[ $HIP_PLATFORM == amd ]]; then
  expect_equal "$(grep -m 1 -A 2 '^by source line' profile | awk 'NR > 1 && $2 + 0 > 80 { print $3, $4 }' | xargs)" \
    "busy.cpp:7 busy busy.cpp:3 stir" "the busiest lines"
fi

expect_failure "cannot write" "${wavesim[@]}" --profile missing/profile ./busy
expect_failure "would count twice" "${wavesim[@]}" --profile profile --check-races ./busy
