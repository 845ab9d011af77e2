#!/usr/bin/env bash
# Each mistake in refused/mistakes.txt fails to compile, with one static_assert that says why.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

header=$here/refused/arguments.hpp
in_kernel='int x = 0; int xs[2]{}; wp::striped<int, 2> stripes{}; point spots[2]{}; owner held[2];'

# compile_case compiles case.cpp.
if [[ $HIP_PLATFORM == nvidia ]]; then
  compile_case() { compile_as_cuda --extended-lambda -w -include "$header" --ptx case.cpp; }
else
  # Parsing the headers once makes each case take a fraction of a second.
  device_pass=("${TARGETS%%,*}" --cuda-device-only -fsyntax-only -w)
  echo "#include \"$header\"" >base.cpp
  quietly compile_for "${device_pass[@]}" -fpch-instantiate-templates \
    -Xclang -emit-pch -Xclang -o -Xclang base.pch base.cpp
  # Starting hipcc and clang's driver would take as long again, so they are asked for their command.
  : >case.cpp
  front_end=$(compile_for "${device_pass[@]}" -Xclang -include-pch -Xclang base.pch case.cpp '-###' 2>&1 |
    grep -F '"-cc1"')
  compile_case() { eval "$front_end"; }
fi

# compile STATEMENT
compile() {
  if [[ $1 == kernel* ]]; then
    echo "__global__ void test() { $in_kernel (void)(${1#kernel}); }"
  else
    echo "void test() { (void)($1); }"
  fi >case.cpp
  compile_case </dev/null
}

# expect_refusal RULE STATEMENT
expect_refusal() {
  local output errors
  if output=$(compile "$2" 2>&1); then
    fail "this should not compile: $2"
  fi
  mapfile -t errors < <(grep -E '\berror( #[-0-9D]+)?: ' <<<"$output")
  [[ ${errors[0]} == *static?assert*"${1:2}"* && ($1 == '>'* || ${#errors[@]} == 1) ]] ||
    fail "$2 should give '$1', but gave: $output"
}

while read -r line; do
  case $line in
    '' | '#'*) ;;
    ok | [=\>]*) rule=$line ;;
    *) if [[ $rule == ok ]]; then quietly compile "$line"; else expect_refusal "$rule" "$line"; fi ;;
  esac
done <"$here/refused/mistakes.txt"

# The refusal of an item names its type.
refusal=$(compile 'wp::sort_by_key(ctx, ints, owners, ints, owners)' 2>&1 || true)
[[ $refusal == *'is_item<owner'* || $refusal == *'[with T=owner]'* ]] || fail "no type in: $refusal"

if [[ $HIP_PLATFORM == nvidia ]]; then
  echo 'void test() {
    (void)wp::sum(ctx, wp::transformed(floats, [] __device__(float x) { return x; }), total);
  }' >case.cpp
  expect_failure "trailing return type" compile_as_cuda --extended-lambda -include "$header" -c case.cpp
else
  echo 'void test() { (void)wp::sum(ctx, floats, total, wp::reproducible); }' >>base.cpp
  expect_failure "cannot be reproducible" compile_for "${device_pass[@]}" -ffast-math base.cpp
fi
