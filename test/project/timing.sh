#!/usr/bin/env bash
# The path that times cases on a GPU, rehearsed on the simulator with a made-up clock. A case that
# fails in any way costs only its own row.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

place=${places[0]}
quietly gcc -shared -fPIC "$root/benchmark/rehearsal_clock.c" -o clock.so
runner=("$root/scripts/wavesim" --arch "$place" env "LD_PRELOAD=$work/clock.so")

# time_cases OPTION...: prints the exit status.
time_cases() {
  python3 "$root/benchmark/run_cases.py" time "$BINARIES/test/project/compare_planted" --arch "$place" \
    --sizes 16 --rows rows.json --log cases.log --seconds 100 "${runner[@]/#/--runner=}" "$@" \
    >summary.txt && echo 0 || echo $?
}

# each EXPRESSION: prints it for every `row`.
each() { python3 -c "import json; print(*(($1) for row in json.load(open('rows.json'))), sep='; ')"; }

expect_equal "$(time_cases --filter sound/)" 0 "the status of sound cases"
expect_equal "$(each 'row["match"], row["same_operation"], row["ours"]["waits_for_gpu"]')" \
  "(True, True, False); (True, False, False); (True, False, True)" "the sound cases"
expect_equal "$(each '{round(row["ours"][kind + "microseconds"]) for kind in ("", "cold_", "copy_")}')" \
  "{5}; {5}; {5}" "the times"
grep -q 'the geometric mean of 1 cases' summary.txt || fail "a stand-in is in the mean: $(<summary.txt)"

expect_equal "$(time_cases --filter faulty/)" 1 "the status of faulty cases"
expect_equal "$(each 'row["match"], bool(row["ours"]), bool(row["error"]), bool(row["peer_error"])')" \
  "(None, True, False, True); (None, False, True, False); (False, True, False, False)" "the faulty cases"
expect_equal "$(tail -n 1 summary.txt)" \
  "0 right, 2 failed, 1 unchecked since the peer failed, 0 not reached in time." "their summary"

expect_equal "$(time_cases --filter fatal/ --patience 3)" 1 "the status of fatal cases"
expect_equal "$(each 'row["error"]')" "the program ended with status 9; no answer in 3 s" "the fatal cases"

expect_equal "$(time_cases --filter fatal/hangs --sizes 1,2,3 --seconds 2)" 1 "the status at a deadline"
expect_equal "$(each 'row["items"]')" 1 "the rows that were written before the deadline"
grep -q '2 not reached in time' summary.txt || fail "the deadline is not reported: $(<summary.txt)"
