#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2317,SC3045
#
# invpkg compare on results of stat that are large, or whose runs went wrong.
. "$(dirname "$0")/../lib/ktap.sh"
cp "$(dirname "$0")/stat-result.json" "$scratch/base.json"
cd "$scratch" || exit

# edit FILTER: b.json is base.json with half the instructions, and then FILTER.
edit() { jq -c ".runs[0].cells[1][1][0] /= 2 | $1" base.json > b.json; }
says() { invpkg compare "$@" | tr '\n' ' '; }
verdicts() { invpkg compare --json "$@" | jq -r '[.changes[] | .because // .verdict] | unique | join(",")'; }

# went_wrong NAME PATTERN FILTER
went_wrong() {
	edit "$3"
	check_match "$1 is named" "B: .*$2" "$(says base.json b.json)"
	check_equal "and leaves no verdict" "failed run" "$(verdicts b.json base.json)"
}

# is_sound NAME FILTER
is_sound() {
	edit "$2"
	check_equal "$1" fell,rose,same "$(verdicts base.json b.json)"
}

is_sound "a sound run has verdicts" .
went_wrong "a failed repeat" '2 of 3 runs went wrong\. In run 2, it broke\.' \
	'.runs += .runs + .runs | .runs[1, 2].failure = "it broke"'
went_wrong "a killed command" 'failed with status 137 \(signal 9, Killed\)' '.exit_status = 137'
went_wrong "a child's crash" 'cc1 \(pid 7\) crashed with signal 11' '.processes = [{pid: 7, comm: "cc1", signal: 11}]'
went_wrong "a denied child" 'su \(pid 7\) gained privileges' '.processes = [{pid: 7, comm: "su", denied: true}]'
went_wrong "an earlier repeat of version 0.1" 'At least one of 2 runs .* gained privileges' \
	'.runs += .runs | .notes = ["The counts are too low: a process gained privileges and was not counted after that."]'
check_equal "--ignore-failure gives the verdicts" fell,rose,same "$(verdicts --ignore-failure base.json b.json)"
check_match "and still names the failure" 'gained privileges' "$(says --ignore-failure base.json b.json)"
is_sound "a child's status and a broken pipe are no failure" '.processes = [{exit_status: 1}, {signal: 13}]'
is_sound "nor is a run that was left out" \
	'.exit_status = 130 | .notes = ["Run 2 was interrupted, and is left out of the mean."]'
is_sound "members may come in any order" 'to_entries | reverse | from_entries'
is_sound "a target may be a long script" '.target = "\u0001" * 131072'

# A recording of version 0.1 has the command's status only in its process: 768 is an exit with 3.
"$SELFTESTS/unit/synth-game" old.db copies
sqlite3 old.db 'UPDATE tasks SET exit_status = 768, end_ns = 1200000000'
check_match "an older recording's failure is found" 'A: .*failed with status 3' "$(says old.db old.db)"
sqlite3 old.db "INSERT INTO meta VALUES ('cut_short', 'It was cut short by signal 2.')"
check_equal "but not if the user stopped it" absent,same "$(verdicts old.db old.db)"

# As json-c objects, each of the 40,000 threads of one process would take 17 KB.
large() {
	sed 's/}$/,"processes":[{"threads":[/' base.json
	yes '{"counts":[{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}]},' | head -n 40000
	echo '{}]},'
	yes '{"pid":1,"comm":"sh"},' | head -n 15000
	echo '{"pid":2,"comm":"last","signal":6}]}'
}
small_compare() (ulimit -d 200000 && says "$@")
large > large.json
check_match "a large result is read to its end in 200 MB" 'B: .*last \(pid 2\) crashed' \
	"$(small_compare base.json large.json)"
sed '30000s/:/;/' large.json > b.json
check_fails "a fault deep inside has its line" 'line 30000: bad JSON' invpkg compare base.json b.json
sed '50000s/,$//' large.json > b.json
check_fails "and so has one between the pieces" 'line 50001: bad JSON: a comma' invpkg compare base.json b.json
head -n 20000 large.json > b.json
check_fails "it may be cut between them" 'cut short' invpkg compare base.json b.json

# runs COUNT SLOTS: a result of that many runs, each with that many slots on two core types.
runs() {
	jq -c --argjson n "$2" '.slots = [range($n) | {key: "cycles", group: .}] | del(.runs)' base.json |
		sed 's/}$/,"runs":[/'
	yes "$(jq -nc --argjson n "$2" '{elapsed_ns: 1, cells: [range($n) | [[0,0,0,0],[1,1,1,0]]]}')," |
		head -n "$1" | sed '$s/,$/]}/'
}
runs 10000 50 > b.json
check_match "two results at both limits fit in 200 MB" 'mean of 10000 runs' "$(small_compare b.json b.json)"
runs 10001 1 > b.json
check_fails "one run more" 'limit of 10000 runs' invpkg compare b.json b.json
runs 10000 51 > b.json
check_fails "one slot more" 'limit of 1000000 counts' invpkg compare b.json b.json
edit '.machine.junk = [range(50000)]'
check_fails "a member that is too large" '"machine" is over the limit of 128 KB' invpkg compare base.json b.json
finish
