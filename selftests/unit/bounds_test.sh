#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
#
# A figure that cannot be true keeps its value, and is marked in every format.
. "$(dirname "$0")/../lib/ktap.sh"
cp "$(dirname "$0")/stat-result.json" "$scratch/base.json"
cd "$scratch" || exit

game() { "$SELFTESTS/unit/synth-game" "$@" || exit; }
verdicts() {
	filter=$1
	shift
	invpkg compare --json "$@" | jq -cr "def row(\$name): .changes[] | select(.name == \$name); $filter"
}

# The GPU is busy for 9 ms of each frame, at 500 MHz, and its core for all of that time.
game sound.db copies max_hz=500000000
for format in "" --json --csv; do
	check_equal "a figure at its bound is not marked by report $format" 0 \
		"$(invpkg report -I 1 $format sound.db | grep -c 'cannot be true\|[0-9]!')"
done
check_equal "nor in a trace" 0 "$(invpkg export --trace sound.db | grep -c 'cannot be true')"
invpkg report --html sound.db > page
check_equal "nor in a page" 0 "$(grep -c 'cannot be true: \|<figcaption>Figures out' page)"
check_match "which shows an exact count as covered in full" '>100\.0%' "$(cat page)"
check_equal "and never as 99.9%" 0 "$(grep -c '>99\.9%' page)"

game part.db copies core_percent=150
why='cannot be true: execution_core_cycles is above gpu_active'
invpkg report part.db > table
check_match "a part above its whole is marked in the table" \
	"Execution core active +405,000,000! .* 150\.0!% .*$why" "$(cat table)"
check_match "with the verdict that rests on it" 'Bound by +[a-z]+! ' "$(cat table)"
check_match "and per frame" "6,750,000 +cycles +execution_core_cycles +$why" "$(cat table)"
check_match "a row's mark is explained" "marks what $why" "$(tr '\n' ' ' < table)"
invpkg report --json part.db > json
check_equal "JSON keeps the value and gives the cause" "[150,\"$why\"]" \
	"$(jq -c '.total.metrics.execution_core_utilisation | [.value, .impossible]' json)"
check_equal "for the raw count too" "$why" "$(jq -r '.total.counts["gpu.exec_core_active"].impossible' json)"
check_equal "and leaves other figures alone" '[null,null]' \
	"$(jq -c '.total.metrics | [.gpu_active.impossible, .pixels.impossible]' json)"
check_match "CSV has it in its notes" "^total,.*execution_core_utilisation: $why" "$(invpkg report --csv part.db)"
invpkg report --html part.db > page
check_match "the page marks the bar" '>150\.0%!<' "$(cat page)"
check_match "and the cell" "title=\"$why\">405,000,000!" "$(cat page)"
check_equal "compare draws no verdict from it, and no stall" '["no verdict","cannot be true","no verdict","same",[]]' \
	"$(verdicts '[(row("execution_core_cycles") | .verdict, .because), .core_rise.verdict,
		row("pixels").verdict, .moved_most]' sound.db part.db)"
check_match "its table marks it" '6\.75 M! .*no verdict: cannot be true' "$(invpkg compare sound.db part.db)"
check_match "and so do its CSV" 'execution_core_cycles,.*,no verdict: cannot be true$' \
	"$(invpkg compare --csv sound.db part.db 2> /dev/null)"
check_match "and its page" "title=\"$why\">6\.75 M!" "$(invpkg compare --html sound.db part.db)"

# 60 frames have 9 busy milliseconds each. The whole run is within the lower clock.
game slow.db copies max_hz=400000000
check_equal "cycles above the clock are marked in each such interval, and their ratios are not" '[540,540,0,null]' \
	"$(invpkg report -I 1 --json slow.db | jq -c 'def marked(f): [.intervals[] | f | select(.impossible)] | length;
		[marked(.counts["gpu.gpu_active"]), marked(.metrics.execution_core_cycles),
		 marked(.metrics.arithmetic_utilisation), .total.metrics.gpu_active.impossible]')"
check_equal "a trace has a slice over each" 540000 \
	"$(invpkg export --trace slow.db | jq '[.traceEvents[] | select(.name | test("^cannot be true: .*: GPU active$")) |
		if .ph == "e" then .ts else -.ts end] | add')"
check_match "and the page a lane" '>(x{9}\.{11}){60}<' "$(invpkg report --html slow.db)"

# Slot 1 is instructions, of which there are 1,000,000, and slot 3 is cache-misses.
cat > mine.report << 'EOF'
metric hits
	least 0
	formula instructions - cache-misses
metric twice
	formula 2 * hits
metric misses
	most 1000000
	formula cache-misses
EOF
jq '.runs += .runs + .runs | .runs[1].cells[3][1][0] = 1200000' base.json > odd.json
check_equal "a user's bounds hold for what is derived, and for one run of three" \
	'["hits is below 0","hits is below 0","misses is above 1000000"]' \
	"$(verdicts '[row("hits", "twice", "misses") | select(.verdict == "no verdict").b.impossible[16:]]' \
		-M ./mine.report base.json odd.json)"
printf 'metric a\nformula cycles\nmost a\n' > bad.report
check_fails "a bound that names nothing earlier" "bad\.report:3: 'most' takes" invpkg explain ./bad.report
finish
