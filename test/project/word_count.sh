#!/usr/bin/env bash
# The demo's example counts as wc does.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
program=$BINARIES/examples/word_count

: >empty
printf 'no newline' >unended
printf ' \t\n\v\f\r\n' >blank
printf 'one\r\n\r\n  two\tthree\r\n' >windows
cat "$root"/library/include/waveprim/*/*.hpp >sources
# A word lies across the end of the first 16 MiB piece.
{ head -c $((16 * 1024 * 1024 - 2)) /dev/zero | tr '\0' '\n' && echo 'across the edge'; } >pieces
printf '\0\0 a\0b \xff\xfe\n\x01 caf\xc3\xa9' >binary

for place in "${places[@]}"; do
  for file in empty unended blank windows sources pieces; do
    read -r lines words bytes < <(LC_ALL=C wc <"$file")
    expect_equal "$(on "$place" "$program" "$file")" "$lines lines, $words words, $bytes bytes" "$file"
  done
  expect_equal "$(on "$place" "$program" - <binary)" "1 lines, 3 words, 17 bytes" binary
done
expect_failure "No such file" on "${places[0]}" "$program" missing
expect_failure "Is a directory" on "${places[0]}" "$program" .
