#!/usr/bin/env bash
# The search that scripts/check-targets makes finds the miscompiled code, and not the mended code.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# found_with BEFORE AFTER: what is found with those instructions on either side of the branch.
found_with() {
  awk -f "$root/scripts/lib/stale_conditions.awk" <<END
0000000000038000 <placing>:
  s_addc_u32 s87, s87, -1
  v_cmp_lt_u64_e32 vcc, s[86:87], v[32:33]
  $1
  s_cbranch_vccz 171
  $2
  s_cselect_b32 s77, s86, 0x600
END
}

unrelated='s_mul_i32 s62, s0, 0x180'
expect_equal "$(found_with "$unrelated" "$unrelated")" 's_cselect_b32 in <placing>:' "a stale condition"
expect_equal "$(found_with 's_and_b64 vcc, exec, vcc' "$unrelated")" '' "one set before the branch"
expect_equal "$(found_with "$unrelated" 's_and_b64 s[0:1], vcc, exec')" '' "one set after the branch"
