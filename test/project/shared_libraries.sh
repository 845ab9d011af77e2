#!/usr/bin/env bash
# Two shared libraries built for different GPUs each keep their own kernels, in either load order.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

read -r wave64 wave32 < <(simulated_amd_archs)
# Without inlining, every function of the library is a symbol that the other could take.
# build_library TARGET NAME OPTION...
build_library() {
  quietly object_for "$1" "$here/shared_sum.cpp" "$2.o" "-DENTRY=sum_$2" -fPIC -Xarch_host -fno-inline "${@:3}"
  quietly compile_for "$1" -shared "$2.o" -o "lib$2.so"
}
build_library "$wave64" wave64
build_library "$wave32" wave32 -fno-exceptions
cat >main.c <<'C'
int sum_wave64(void);
int sum_wave32(void);
int main(int count, char** arguments) { return (count > 1 ? sum_wave32() : sum_wave64()) != 6; }
C
for order in "wave64 wave32" "wave32 wave64"; do
  gcc main.c -L. "-l${order% *}" "-l${order#* }" "-Wl,-rpath,$work" -o main
  on "$wave64" ./main || fail "the wave64 library went wrong in the order $order"
  on "$wave32" ./main wave32 || fail "the wave32 library went wrong in the order $order"
done
