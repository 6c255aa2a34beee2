#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2317
#
# The history's files and queries, on a made-up machine whose counts synth-history states.
# Thousands of commits would each wait for a disk.
export TMPDIR=/dev/shm
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"

export TZ=UTC
synth=$(dirname "$(command -v invpkg)")/../../selftests/unit/synth-history
# 2020-01-02 00:00:00, which is the start of a week as the history counts them.
day=1577923200

fresh() {
	mkdir "$scratch/$1"
	file=$scratch/$1/h.db
}
record() { "$synth" "$file" "$@"; }
history() { invpkg history --file "$file" "$@"; }
query() { history --json "$@" > "$json"; }
# check_history NAME FILTER: the filter may use cycles(COMM).
check_history() {
	check_json "$1" 'def cycles($comm): [.processes[] | select(.comm == $comm) | .counts.cycles.value] | add;'"$2" \
		--argjson day $day
}
size() { cat "$file"* | wc -c; }

fresh plain
mkdir -p "$scratch/sys/class/thermal/thermal_zone0"
echo 42000 > "$scratch/sys/class/thermal/thermal_zone0/temp"
record date=$day seconds=120 sysfs="$scratch/sys"
record date=$((day + 120)) uptime=130 seconds=60 scale=3
query
check_history "a restart loses nothing" 'cycles("worker") == 120 * 1000 + 60 * 3000 and cycles("cc") == 180 * 7'
check_history "a process stays one across it, and short ones are each there" \
	'[.processes[] | .comm] | (map(select(. == "worker")) | length == 1) and length == 181'
check_history "with their command lines and their ends" \
	'.processes[0].command == "worker --fast" and (.processes[1] | .exited and .exit_status == 3)'
check_history "sensors are kept" '.sensors[0].mean == 42'
query --from '2020-01-02 00:00:30' --to 2020-01-02T00:00:40 --by comm
check_history "a window has its own seconds" \
	'cycles("worker") == 10000 and .history.from == $day + 30 and .history.to == $day + 40'
check_history "by name, busiest first" \
	'[.processes[] | [.comm, .nr_processes]] == [["worker", 1], ["cc", 10]]'
check_history "a steady time differs in nothing" '.history.changes == []'
query --from '2020-01-02 00:02' --by cgroup
check_history "by cgroup" '.processes | length == 1 and .[0].counts.cycles.value == 60 * 3007'
query --from '2020-01-02 00:02'
check_history "what changed is named, with both rates" \
	'any(.history.changes[]; .name == "worker" and .event == "task-clock" and
		(.before | near(250000000; 1)) and (.after | near(750000000; 1)))'
text=$(history --from '2020-01-02 00:02')
check_match "the text opens with who used the CPU" '^CPU +76.0% of a CPU +worker 99%, cc 1%' "$text"
check_match "and says what changed" '^worker +25.0% +75.0% +of a CPU' "$text"
check_lacks "a command line stays text" "$(printf '\033')" "$text$(history --by comm)"
check_match "there is a page" '<title>.*2020-01-02' "$(history --html)"
invpkg compare --json "$file@2020-01-02 00:01..2020-01-02 00:02" "$file@2020-01-02 00:02.." > "$json"
check_json "compare takes two windows" '[.. | numbers] | any(near(1007; 0.01)) and any(near(3007; 0.01))'
invpkg report --json --by comm "$file" > "$json"
check_history "each file is a recording" 'cycles("worker") == 180000'
check_equal "that only its owner can read" 600 "$(stat -c %a "$file"* | sort -u)"

check_fails "an empty window says what there is" 'runs from 2020-01-02 00:00:00 to 2020-01-02 00:03:00' \
	history --from -5m
for time in 5m -5 -5x 25:00 2020-02-30 -1e99d ''; do
	check_fails "'$time' is refused" 'is not a time' history --from "$time"
done
check_fails "and so is a window that runs backwards" 'must be after' history --from -5m --to -10m
check_fails "a missing history says how to keep one" 'history --record' invpkg history --file "$scratch/none"

fresh strangers
echo notes > "$file"
check_fails "somebody's file is not taken over" 'is not an invpkg recording' record
cp "$(dirname "$0")/recording-v1.db" "$file"
check_fails "nor is a plain recording" 'not a history' record
mv "$file" "$file.000001"
record date=$day seconds=20000 max=2
check "nor one that only has a part's name" cmp "$(dirname "$0")/recording-v1.db" "$file.000001"
rm "$file.000001"
check_between "the size limit holds" 500000 2000000 "$(size)"
query --from '2020-01-02 05:33' --by comm
check_history "and the newest is what stays" 'cycles("worker") == 20000'

fresh crash
record date=$day seconds=75 crash=1
record date=$((day + 100)) boot=second seconds=20
query
check_history "a loss of power costs only the time since the last commit, and says so" \
	'cycles("worker") == 80000 and .history.recorded_ns == 80e9 and any(.notes[]; test("Nothing was recorded for 40 s"))'
: > "$file"
record date=$((day + 200)) boot=third seconds=20
truncate -s 20000 "$file"
record date=$((day + 300)) boot=fourth seconds=20
query
check_history "an empty file is replaced, and a torn one is named and left out" \
	'cycles("worker") == 80000 and any(.notes[]; test("000002 cannot be read"))'

fresh full
check_match "a full disk is told, and so is its end" 'too large.*will go on.*recorded again' \
	"$(record date=$day seconds=180 full=1 2>&1 | tr '\n' ' ')"
query
check_history "all that was recorded around it is right" \
	'.history.recorded_ns >= 115e9 and .history.recorded_ns <= 120e9 and .history.to == $day + 180 and
	 cycles("worker") == .history.recorded_ns / 1e6'

fresh clock
record date=1000 seconds=20
record date=1020 uptime=30 seconds=20 jump=$((day - 1000))
query
check_history "a date that is set late applies to the whole boot" \
	'.history.from == $day and .history.to == $day + 40 and cycles("worker") == 40000'
record date=$((day - 500)) boot=second seconds=10 scale=2
query --from '2020-01-01 23:51:40'
check_history "a date that went back over a reboot mixes no times" 'cycles("worker") == 20000'
fresh sleep
record date=$day seconds=20 sleep=3600
query --from '2020-01-02 01:00'
check_history "the time after a suspend has its true date" 'cycles("worker") == 10000'

fresh events
record date=$day seconds=30
record date=$((day + 30)) uptime=40 seconds=10 event=cache-references
query
check_history "an event that was counted for part of the time has that coverage" \
	'.total.counts | .cycles.value == 40 * 1007 and (.["cache-misses"].coverage | near(0.75; 1e-6))'

fresh thin
record date=$day seconds=7200
fine=$(size)
cp "$file.000001" "$scratch/merged-away"
record date=$((day + 10 * 3600)) boot=second seconds=1
check_between "after six hours, data is thinned to under a fifth" 1 $((fine / 5)) "$(size)"
cp "$scratch/merged-away" "$file.000001"
query --to '2020-01-02 09:00' --by comm
check_history "with every count, once, even if the recorder died before it removed the old parts" \
	'cycles("worker") == 7200000 and cycles("cc") == 7200 * 7 and .processes[1].nr_processes == 7200'
query --from '2020-01-02 01:10:05' --to '2020-01-02 01:10:10'
check_history "a short window then takes its whole step, and says so" \
	'cycles("worker") == 60000 and .history.from == $day + 4200 and any(.notes[]; test("steps of 60 s"))'
record date=$((day + 15 * 86400)) boot=third seconds=1
query --to '2020-01-03' --by comm
check_history "after a week it is thinned again, and keeps its gap" \
	'cycles("worker") == 7201000 and .history.recorded_ns == 7201e9 and any(.notes[]; test("steps of 15 min"))'
check_equal "in one part" 1 "$(find "$scratch/thin" -name 'h.db.0*' | wc -l)"
finish
