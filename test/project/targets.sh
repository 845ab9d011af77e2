#!/usr/bin/env bash
# The library compiles to machine code for GPUs that the simulator lacks, and every header of the
# public layers compiles alone.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

for target in gfx906 gfx908 gfx1036; do
  quietly compile_for "$target" --cuda-device-only -Wall -Wextra -Werror \
    -Wno-unused-command-line-argument -c "$here/one_of_each.cpp"
done

# Every header starts with platform/target.hpp, and parsing HIP's headers takes most of the time.
host_pass=(gfx1030 --cuda-host-only -fsyntax-only)
echo '#include "waveprim/platform/target.hpp"' >base.cpp
quietly compile_for "${host_pass[@]}" -Xclang -emit-pch -Xclang -o -Xclang base.pch base.cpp
for header in "$root"/library/include/waveprim/{core,warp,block,runtime,device}/*.hpp \
  "$root"/library/include/waveprim/tensor/{view,reduce,tune,scan,sort,top_k,elementwise,copy,indexing}.hpp; do
  echo "#include \"$header\"" >alone.cpp
  quietly compile_for "${host_pass[@]}" -Xclang -include-pch -Xclang base.pch alone.cpp
done
