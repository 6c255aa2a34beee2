#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model --big-little
#
# record and report on two kinds of core, and the manual's "cache miss by function".
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit

# share EVENT FUNCTION: a filter for its share of the samples, in percent.
share() {
	echo "[.functions[] | { name, n: .counts[\"$1\"].samples }] |
		100 * (map(select(.name == \"$2\").n) | add) / (map(.n) | add)"
}

# Each turn has 128 misses in wander(), and 12,000 instructions in compute().
turns=12000
check "a recording with stacks" \
	invpkg record -g -e cache-misses:u,cycles:u -o misses -- taskset 1 two-functions $turns
# First on an A53, then two threads on an A72.
check "more events than counters" invpkg record -I 20 -M dcache:u -o dcache -- \
	sh -c "taskset 2 two-functions 3000; taskset 4 two-functions 1500 2"
invpkg record -o default -- true
check_equal "the default samples cycles and cache misses" "cycles cache-misses" \
	"$(sqlite3 default "SELECT group_concat(event, ' ') FROM slots WHERE plan = 1")"
# The board runs much faster with no counter on.
unload_module

invpkg report misses --by function --json > functions.json
check_between "the misses land on the function that has them" 98 100 \
	"$(jq "$(share cache-misses:u wander)" functions.json)"
check_between "while most cycles land on the other" 60 100 \
	"$(jq "$(share cycles:u compute)" functions.json)"
check_between "samples times period estimate the misses" $((turns * 128 * 95 / 100)) \
	$((turns * 128 * 105 / 100)) \
	"$(jq '.functions[] | select(.name == "wander").counts["cache-misses:u"].scaled' functions.json)"
check_match "the line is the load's" '^wander .*two-functions.c:25$' \
	"$(ask misses '.lines[0] | "\(.function) \(.name)"' --by line)"
check_match "the module is the program" '/two-functions$' "$(ask misses '.modules[0].name' --by module)"
check_match "stacks name the callers" 'main;alternate;compute;spin ' \
	"$(invpkg export --folded -e cycles:u misses)"

invpkg report dcache --by function --json > functions.json
for core in cortex-a53 cortex-a72; do
	check_equal "$core: every event that the core has is a column, with its coverage" true \
		"$(jq --arg core $core '.total.core_types[$core].counts as $counted |
		.functions[] | select(.name == "wander").core_types[$core].counts | to_entries |
		map(select(.key != "cycles" and $counted[.key].value != null).value |
			.coverage > 0 and .coverage < 1) |
		length >= 10 and all' functions.json)"
done
check_between "cycles take no turns" 0.99 1 \
	"$(sqlite3 dcache "SELECT 1.0 * sum(sampled_ns) / sum(run_ns) FROM exposures
		JOIN slots USING (slot) WHERE plan = 1 AND event = 'cycles'")"
check_equal "ratios of few samples are marked" true \
	"$(jq '[.functions[].metrics[] | select(.value != null) |
		.few_samples == (.samples < 30)] | length > 0 and all' functions.json)"
check_equal "threads sum to their processes" "4 true" "$(ask dcache '
	def count: .counts.instructions.value;
	"\([.processes[].threads[]] | length) \(all(.processes[];
		count == (.threads | map(count) | add)))"' --by thread)"

finish
