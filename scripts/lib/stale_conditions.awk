# Reads llvm-objdump's text, and prints each instruction that reads SCC after a vector comparison
# and a branch on it, when nothing has set SCC since. That is what LLVM issue 215745 leaves: see
# `before_branching` in platform/registers.hpp.
/>:$/ { kernel = $2 }
/>:$/ || $1 ~ /^s_(cmp|bitcmp|add|sub|n?and|n?or|xn?or|not|lsh|ashr|min|max|bfe|abs|bcnt|branch|endpgm)/ {
  has_compared = is_stale = 0
}
$1 ~ /^v_cmp/ && $2 ~ /^vcc/ { has_compared = 1 }
$1 ~ /^s_cbranch_vcc/ && has_compared { is_stale = 1 }
is_stale && $1 ~ /^s_(cselect|cmov|cbranch_scc)/ { print $1, "in", kernel }
