#!/usr/bin/env bash
# Two shared libraries built for different GPUs each keep their own kernels, in either load order.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

read -r wave64 wave32 < <(simulated_amd_archs)
# Without inlining, every function of the library is a symbol that the other could take.
flags=(-shared -fPIC -Xarch_host -fno-inline "$here/shared_sum.cpp")
quietly compile_for "$wave64" -DENTRY=sum_wave64 "${flags[@]}" -o libwave64.so
quietly compile_for "$wave32" -fno-exceptions -DENTRY=sum_wave32 "${flags[@]}" -o libwave32.so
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
