#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# invpkg export --trace and --folded, on synthetic recordings.
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/hostile.sh"
cd "$scratch" || exit

# ask FILTER: of the events in the trace. area() is a counter's integral, in value x seconds.
ask() {
	jq -cr 'def track($chart; $key): map(select(.ph == "C" and (.name | startswith($chart)) and .args[$key]) |
			{ts, value: .args[$key]});
		def area: [range(1; length) as $i | (.[$i].ts - .[$i - 1].ts) * .[$i - 1].value] | add / 1e6 | round;
		.traceEvents | '"$1" trace
}

# What the Trace Event Format asks of each kind of event that we write.
conforms='all(.[]; ([.pid, .tid, .ts] | all(type == "number" and . >= 0)) and (.name | length > 0) and
	if .ph == "C" then (.args | length > 0 and all(type == "number"))
	elif .ph == "X" then .dur >= 0
	elif .ph == "M" then (.args.name | length > 0)
	else (.ph == "b" or .ph == "e") and .cat and .id2.local end) and
	(map(select(.id2)) | group_by(.id2) | all(map(.ph) == ["b", "e"] and .[0].ts <= .[1].ts))'

"$SELFTESTS/unit/synth-game" game.db stalls
invpkg export --trace game.db -o trace
check_equal "the trace follows the format" true "$(ask "$conforms")"
check_equal "the core's track adds up to its cycles" 287000000 "$(ask 'track("GPU: "; "Execution core active") | area')"
check_equal "the CPU's track adds up to 3 ms a frame" 18 "$(ask 'track("CPU time"; "cortex-a76") | area')"
check_equal "a ratio follows each millisecond" '[{"ts":0,"value":2},{"ts":1000,"value":0.5},{"ts":3000,"value":0}]' \
	"$(ask 'track("Instructions per cycle"; "cortex-a76")[:3]')"
check_equal "regions are slices" '[60,1200000]' "$(ask 'map(select(.name == "frame").dur) | [length, add]')"
check_equal "sensors have tracks" 1.5 "$(ask 'track("Power"; "vdd_gpu")[0].value')"
invpkg export --trace --from 400ms --to 800ms -I 20 game.db -o trace
check_equal "a window with a coarser step keeps the sum" 147000000 "$(ask 'track("GPU: "; "Execution core active") | area')"

"$SELFTESTS/unit/synth-game" gaps.db gaps
invpkg export --trace gaps.db -o trace 2> /dev/null
check_equal "shared, lost and powered-off times are marked" \
	'{"GPU not counted":[200,202],"GPU powered off":[310,320],"GPU shared":[100,103],"samples lost":[500,501]}' \
	"$(ask 'map(select(.id2)) | group_by(.name) | map({ (.[0].name): map(.ts / 1000) }) | add')"

"$SELFTESTS/unit/synth-recording" cpu.db 1 2 "$hostile_name"
invpkg export --trace cpu.db -o trace
check_equal "hostile names leave the format whole" true "$(ask "$conforms")"
check_equal "each process has its own tracks" '[100,101]' "$(ask 'map(select(.name | startswith("CPU time")).pid) | unique')"
# Events take turns of 4 ms there. Wherever a slice says "not counted", its track must read 0.
check_equal "a counter that waits for its turn reads 0, under a slice" true "$(ask '
	map(select(.pid == 100)) | (map(select(.ph == "C") | { "\(.ts) not counted: \(.name) \(.args | keys[0])": .args[] }) | add) as $set |
	map(select(.ph == "b" and .ts > 0 and (.name | startswith("not counted"))) | $set["\(.ts) \(.name)"]) |
	map(values) | length > 50 and all(. == 0)')"
check_equal "no name holds a control character" false "$(ask 'any(.. | strings, (objects | keys[]); explode | any(. < 32))')"

invpkg export --folded cpu.db > folded
check_equal "every folded line is frames and a count" 0 "$(LC_ALL=C grep -cvE '^[ -~]+;[ -~]+ [0-9]+$' folded)"
# Two CPUs run 2,000,000 cycles in each of 1000 ms.
check_equal "the weights add up to the count of cycles" 4000000000 \
	"$(awk '{ sum += $NF } END { printf "%.0f\n", sum }' folded)"
# Stack n is location n called from stack (n - 1) / 2, so functions 0 and 1 are outermost.
check_equal "stacks start at the outermost frame" "0 1" \
	"$(grep -v '^.not sampled' folded | cut -d';' -f2 | sed 's/ [0-9]*$//; s/.*_//' | sort -u | xargs)"

"$SELFTESTS/unit/synth-game" draws.db copies draws=3
check_equal "places in one function make one line" 'game;draw 180000 game;update 600000' \
	"$(invpkg export --folded draws.db | sort | xargs)"

check_fails "an event that was not sampled" "no samples of 'nonesuch', only of .*cycles" invpkg export --folded -e nonesuch cpu.db
check_fails "a recording with no samples" 'has no samples' invpkg export --folded game.db
check_fails "a foreign file" 'folded' invpkg export --trace folded
check_fails "no format" 'choose --trace' invpkg export game.db
check_fails "the recording is not overwritten" 'which is to be read' invpkg export --trace game.db -o game.db
check_fails "a full disk" 'No space' invpkg export --trace game.db -o /dev/full
finish
