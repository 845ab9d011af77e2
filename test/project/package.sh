#!/usr/bin/env bash
# An installed waveprim, moved elsewhere, serves a consumer through find_package.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

build_consumer "$here/consumer"
for place in "${places[@]}"; do
  expect_equal "$(on "$place" build/consumer)" "500 even numbers add up to 250500" "$place"
done

# shellcheck disable=SC2016 # The backquotes are Markdown's.
expect_equal "$(sed -n '/^```cpp/,/^```$/{/^```/!p}' "$root/README.md")" \
  "$(tail -n +2 "$here/consumer/main.cpp")" "the README's example"
