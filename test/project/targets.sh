#!/usr/bin/env bash
# The library compiles to machine code for GPUs that the simulator lacks, and every header of the
# public layers compiles alone.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

for target in gfx906 gfx908 gfx1036; do
  quietly compile_for "$target" -Wall -Wextra -Werror -c "$root/examples/word_count.cpp"
done
for header in "$root"/library/include/waveprim/{core,warp,block,runtime,device}/*.hpp; do
  echo "#include \"$header\"" >alone.cpp
  quietly compile_for gfx1030 --cuda-host-only -fsyntax-only alone.cpp
done
