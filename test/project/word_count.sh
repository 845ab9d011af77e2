#!/usr/bin/env bash
# The demo's example counts as wc does, and lists words as sort and uniq do.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
program=$BINARIES/examples/word_count
export LC_ALL=C

: >empty
printf 'no newline' >unended
printf ' \t\n\v\f\r\n' >blank
printf 'one\r\n\r\n  two\tthree one\r\n' >windows
cat "$root"/library/include/waveprim/*/*.hpp >sources
# Words that differ only past their first seven bytes, or only in length.
for number in {1..900}; do
  echo "internationalisation$((number % 23)) interna internat intern$((number % 2))"
done >alike
# Longer than one read.
{ head -c $((1024 * 1024 - 2)) /dev/zero | tr '\0' '\n' && echo 'across the edge'; } >long
printf '\0\0 a\0b \xff\xfe\n\x01 a a\0 a\0' >binary
printf '1 lines, 5 words, 19 bytes\n%7d a\0\n%7d \xff\xfe\n%7d a\0b\n%7d a\n' 2 1 1 1 >binary.expected

for place in "${places[@]}"; do
  for file in empty unended blank windows sources alike long; do
    read -r lines words bytes < <(wc <"$file")
    expected=$(
      echo "$lines lines, $words words, $bytes bytes"
      tr -s '[:space:]' '\n' <"$file" | sed '/^$/d' | sort | uniq -c | sort -rn | sed -n 1,10p
    )
    expect_equal "$(on "$place" "$program" "$file")" "$expected" "$file"
  done
  on "$place" "$program" - <binary | cmp - binary.expected
done
expect_failure "No such file" on "${places[0]}" "$program" missing
expect_failure "Is a directory" on "${places[0]}" "$program" .
