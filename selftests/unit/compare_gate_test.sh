#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
#
# invpkg compare as a gate in continuous integration, on edited results.
. "$(dirname "$0")/../lib/ktap.sh"
cp "$(dirname "$0")/stat-result.json" "$scratch/base.json"
cd "$scratch" || exit

# runs FILE CYCLES...: slot 0 is cycles, and core type 1 is the one that ran.
runs() {
	file=$1
	shift
	jq '.runs[0] as $run | .runs = [$ARGS.positional[] as $n | $run | .cells[0][1][0] = $n]' \
		base.json --jsonargs "$@" > "$file"
}

# gate NAME STATUS PATTERN ARGUMENT...
gate() {
	name=$1 status=$2 pattern=$3
	shift 3
	invpkg compare "$@" > out 2>&1
	check_match "$name" "^$status .*$pattern" "$? $(tr '\n' ' ' < out)"
}

runs one.json 1000000
runs more.json 1100000
gate "a rise past the limit fails" 3 'FAILED: cycles rose by 10\.0% \(1 M to 1\.10 M\); it may rise by 9\.9%' \
	--fail-above cycles=9.9 one.json more.json
gate "one at the limit passes" 0 'Passed: cycles rose by 10\.0%' --fail-above CYCLES=10% one.json more.json
gate "a fall is no rise" 0 'Passed: cycles fell by 9\.1%' --fail-above cycles=0 more.json one.json
gate "a metric's fall fails" 3 'FAILED: ipc fell by 9\.1%' --fail-below ipc=9 one.json more.json
gate "with either sign" 0 'Passed: ipc fell' --fail-below ipc=-9.2 one.json more.json
gate "one limit among several is enough" 3 'Passed: instructions did not move.*FAILED: cycles' \
	--fail-above instructions=1 --fail-above cycles=1 one.json more.json

# Each side's deviation is 10,000, so the margin is 4.30 * 10,000 * sqrt(2 / 3) = 3.51% of A.
runs steady.json 990000 1000000 1010000
runs higher.json 1090000 1100000 1110000
gate "the spread is allowed for" 0 'within the spread' --fail-above cycles=6.6 steady.json higher.json
gate "and no more than that" 3 'FAILED: cycles' --fail-above cycles=6.4 steady.json higher.json

jq '.exit_status = 139' one.json > crashed.json
gate "a failed run fails" 3 'cycles cannot be judged: a run went wrong' --fail-above cycles=50 one.json crashed.json
gate "unless that was meant" 0 Passed --ignore-failure --fail-above cycles=50 one.json crashed.json
jq '.runs[].cells[3][1] = [0, 0, 2000000, 0]' one.json > hole.json
gate "an absent figure fails" 3 'cache-misses cannot be judged' --fail-above cache-misses=50 one.json hole.json
gate "and so does a misspelt one" 3 "cycels is not in both.*'cycles'" --fail-above cycels=50 one.json one.json
for bad in cycles cycles= =5 cycles=5x cycles=nan cycles=-5; do
	gate "--fail-above $bad is refused" 2 'fail-above' --fail-above "$bad" one.json one.json
done

"$SELFTESTS/unit/synth-game" whole.db copies
"$SELFTESTS/unit/synth-game" partial.db copies coverage=90
gate "less GPU coverage is no fall in work" 0 'Passed: pixels per frame' --fail-below pixels=1 whole.db partial.db

jq 'del(.slots[4], .runs[].cells[4])' more.json > fewer.json
gate "the events that both sides have are compared" 3 'FAILED: cycles.*only one\.json has branch-misses' \
	--fail-above cycles=5 one.json fewer.json
gate "one that a side lacks fails the gate" 3 'branch-misses is not in both' \
	--fail-above branch-misses=5 one.json fewer.json

invpkg compare --json --fail-above cycles=5 one.json more.json > out 2> err
check_equal "JSON has the checks" '3 [false]' "$? $(jq -c '[.checks[].passed]' out)"
check_match "and standard error names the figure" 'cycles rose by 10\.0%' "$(cat err)"

jq '.target = "<b>a|b</b> `c` [d](e) @f\n# g"' more.json > hostile.json
invpkg compare --markdown --fail-above cycles=5 one.json hostile.json > out 2> err
check_equal "Markdown opens with the outcome" '3 ### invpkg compare: failed' "$? $(head -n 1 out)"
check "it has a row for each figure" grep -Fx '| cycles | 1 M | 1.10 M | +10.0% | rose |' out
check "and names stay text" grep -F '\<b\>a\|b\</b\> \`c\` \[d\](e) @&#8288;f\\x0a\# g' out
finish
