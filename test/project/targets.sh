#!/usr/bin/env bash
# The library compiles to machine code for GPUs that the simulator lacks, and every header of the
# public layers compiles alone. On NVIDIA, WAVEPRIM_ALL_TARGETS=1 takes every GPU that nvcc lists.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ $HIP_PLATFORM == nvidia ]]; then
  known=$("$COMPILER" --list-gpu-code | sort -V | sed -n '/^sm_75$/,$p')
  [[ -n $known ]] || fail "nvcc does not list sm_75"
  # The oldest, the first with each newer path through the source, and the newest. The rest of the
  # suite is built for sm_90.
  targets=(sm_75 sm_80 "$(grep -x 'sm_[0-9]*0' <<<"$known" | tail -n 1)")
  [[ ${WAVEPRIM_ALL_TARGETS:-0} == 0 ]] || mapfile -t targets <<<"$known"
  for target in "${targets[@]}"; do
    say "Compiling for $target"
    compile_as_cuda "-arch=$target" --Werror=all-warnings -cubin "$here/one_of_each.cpp" -o "$target.cubin"
    grep -qa run_kernel "$target.cubin" || fail "no kernel was compiled for $target"
  done

  # Where host code reaches a device function through templates, nvcc silently calls exit instead.
  for source in "$here"/every_call/*.cpp; do
    compile_as_cuda -arch=compute_90 -code=compute_90 -c "$source" -o calls.o
    ! nm --undefined-only calls.o | grep -w exit || fail "host code in $source calls a device function"
  done

  # A predicate from another file may need more registers than a kernel would choose to have.
  cat >hungry.cu <<'END'
__device__ bool is_kept(int rounds) {
  double values[40];
  for (int i = 0; i < 40; ++i) values[i] = rounds + i;
  for (; rounds > 0; --rounds)
    for (int i = 0; i < 40; ++i) values[i] = values[i] * values[(i + 7) % 40] + 1;
  return values[0] > 3;
}
END
  cat >caller.cu <<'END'
#include "waveprim/device/select.hpp"
__device__ bool is_kept(int rounds);
struct keeps { __device__ bool operator()(int item) const { return is_kept(item); } };
waveprim::status call(waveprim::context& ctx, waveprim::span<int> items, int* count) {
  return waveprim::select_if(ctx, items, items, count, keeps{});
}
END
  quietly "$COMPILER" -std=c++17 -arch=sm_90 -rdc=true -dlink "-I$root/library/include" \
    "-I$root/hipify/mapping" hungry.cu caller.cu -o linked.o
  exit
fi

# scripts/dev/check-targets compiles every algorithm for all of these.
read -ra targets < <(newest_compiled_targets)
for target in "${targets[@]}"; do
  quietly compile_for "$target" --cuda-device-only -Wall -Wextra -Werror \
    -Wno-unused-command-line-argument -c "$here/one_of_each.cpp"
done

# Every header starts with platform/target.hpp, and parsing HIP's headers takes most of the time.
host_pass=(gfx1030 --cuda-host-only -fsyntax-only)
echo '#include "waveprim/platform/target.hpp"' >base.cpp
quietly compile_for "${host_pass[@]}" -Xclang -emit-pch -Xclang -o -Xclang base.pch base.cpp
for header in "$root"/library/include/waveprim/{core,warp,block,runtime,device}/*.hpp \
  "$root"/library/include/waveprim/tensor/{view,reduce,tune,scan,sort,top_k,elementwise,copy,indexing}.hpp \
  "$root"/hipify/include/hipcub/{.,agent,block,device,grid,iterator,thread,warp}/*.hpp; do
  ! grep -q '^#error' "$header" || continue # It only says what to use instead.
  echo "#include \"$header\"" >alone.cpp
  quietly compile_for "${host_pass[@]}" -Xclang -include-pch -Xclang base.pch alone.cpp \
    "-I$root/hipify/include"
done

# hipify-perl leaves CUB's own paths as they are.
find "$root/hipify/include/cub" -name '*.cuh' ! -name '*spmv*' ! -name 'tex_ref*' -printf '#include <cub/%P>\n' >cub.cpp
quietly compile_for "${host_pass[@]}" cub.cpp "-I$root/hipify/include"
