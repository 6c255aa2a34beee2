#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --big-little
#
# -C, -A and --per-core. The columns of -x and the keys of -j are checked against the guest's perf.
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit
taskset -pc 0 $$ > /dev/null

cp "$(command -v loop)" first
cp first third
work='taskset -c 1 ./first 10000000; taskset -c 3 ./third 30000000'

# What taskset runs after it has moved is some thousands of instructions.
stat_json -C 2-3 -e instructions:u -- sh -c "$work"
check_json "-C counts everything on its CPUs, and nothing else" \
	'(.total | user | near(30010000; 10000)) and .target == "the whole system on CPUs 2-3"'
for options in -A '-A -r 2' '-A --rerun -M tlb' '-A -C 1,3'; do
	# shellcheck disable=SC2086
	stat_json $options -e instructions:u -- sh -c "$work"
	check_json "$options has a row for each CPU" '(.cpus | map({(.name): user}) | add) |
		(.CPU1 | near(10010000; 10000)) and (.CPU3 | near(30010000; 10000)) and (.CPU2 // 0) == 0'
done
check_json "and with -C only for those" '[.cpus[].cpu] == [1, 3]'
stat_json --per-core -I 10 -e instructions:u -- sh -c "$work"
check_json "a core's intervals add up to its row" '(.cores | length) == 4 and .cores[3].name as $name |
	([.intervals[] | select(.name == $name) | user] | length > 3 and (add | near(30010000; 10000)))'
stat_json -A -e sw_incr,sw_incr:u,sw_incr:k,cycles:u,cycles:k,instructions:k,instructions:u -- \
	taskset -c 3 loop 30000000
check_json "events that take turns have their coverage on a CPU" '.cpus[3].counts["instructions:u"] |
	.coverage > 0.1 and .coverage < 1 and (.value / .coverage | near(30000000; 1500000))'
check_match "people get a table" '^ .* CPU3$' "$(invpkg stat -A -a -- true 2>&1)"

# shape: the lines, with their numbers as N and without their metrics or perf's name for the PMU.
shape() {
	grep page-faults | sed -E 's/^ +| \[software\]//g; s/,[^,]*,[^,]*$//; s/[0-9]+(\.[0-9]+)?/N/g' | sort -u
}
keys() { grep '^{' | jq -c 'del(.["metric-value", "metric-unit"]) | map_values(type)' | sort -u; }
for options in -A --per-core '-A -I 1000' '--per-core -r 2'; do
	# shellcheck disable=SC2086
	check_same "-x, $options has perf's columns" \
		"$(perf stat -x, -C 0-1 $options -e page-faults -- true 2>&1 | shape)" \
		"$(invpkg stat -x, -C 0-1 $options -e page-faults -- true 2>&1 | shape)"
done
for option in -A --per-core; do
	check_same "-j $option has perf's keys" "$(perf stat -j -C 0 $option -e page-faults -- true 2>&1 | keys)" \
		"$(invpkg stat -j -C 0 $option -e page-faults -- true 2>&1 | keys)"
done

invpkg record -C 3 -e instructions:u -c 200000 -o cpu.db -- sh -c "$work"
ask cpu.db '[.modules[] | {(.name | sub(".*/"; "")): .counts["instructions:u"]}] | add' --by module > "$json"
check_json "record samples only there" '(.third.samples | near(150; 2)) and
	(.third.scaled | near(30000000; 600000)) and .first == null'

start taskset -c 1 ./first 100000000000
start taskset -c 3 ./third 100000000000
wait_until has_name $! third
invpkg top -C 3 -n 1 -I 10 --json > "$json"
check_json "top has only what runs there" '[.processes[].comm] | index("third") and (index("first") | not)'
stat_json -C 1 -p $! -- true
check_json "-C narrows -p too" '.total.counts["task-clock"].value == 0'
stop_all

for list in '' 1- 3-1 1,,2 x -1 99999; do
	check_fails "-C '$list' is refused" 'as in 0,2-3' invpkg stat -C "$list" -- true
done
check_fails "so is a CPU that is not there" 'no CPU 4 is online' invpkg stat -C 3-4 -- true
check_fails "and the GPU" 'belongs to no CPU' invpkg stat -C 0 -e gpu.jobs -- true
finish
