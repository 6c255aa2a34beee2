#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model --icount
#
# Each subcommand plans around three counters that perf has pinned.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/tools/mix.sh
. "$(dirname "$0")/mix.sh"

# Each group needs many turns.
turns=$((turns * 8))

beside_perf() {
	perf stat -a -e r73:D,r74:D,r75:D -o /dev/null -- "$@"
}

has_ratios='(.["l1_miss_rate:u"].value | near(100 * 2 / 3; 7)) and
	(.["l2_miss_rate:u"].value | near(100 / 2; 5))'

check "the module loads" load_module
beside_perf invpkg stat --json -o "$json" -M dcache:u -- mix "$turns"
check_json "stat" ".total.metrics | $has_ratios"

beside_perf invpkg record -M dcache:u -o "$scratch/run" -- mix "$turns" 2> /dev/null
invpkg report "$scratch/run" --json > "$json"
check_json "record" ".total.metrics | $has_ratios"

mix $((turns * 100)) &
busy=$!
beside_perf invpkg top --json -n 1 -I 50 -M dcache:u -p "$busy" > "$json"
kill "$busy"
check_json "top" ".processes[0].metrics | $has_ratios"

# Here perf's events come with the task, and are flexible.
perf stat -x, -e '{r73:u,r74:u}' -o "$scratch/perf" -- \
	invpkg stat --json -o "$json" -M dcache:u -- mix "$turns"
check_json "stat under perf" ".total.metrics | $has_ratios"
check_between "and perf has its counters" 99 100 "$(awk -F, '/r73/ { print $5 }' "$scratch/perf")"

# record's own sampling wants more counters than it has, and must not get the session's.
for target in "" -a; do
	invpkg record $target -e r70,r71,r72,cycles,instructions -o "$scratch/five$target" -- \
		mix "$turns" 2> /dev/null
	invpkg report "$scratch/five$target" --json > "$json"
	check_json "record${target:+ $target} counts beside its samples" \
		'.total.counts.r70.coverage == 1'
done
finish
