#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --big-little
#
# perf's options and event names. Its columns are checked against the guest's own perf.
# shellcheck disable=SC2016
. "$(dirname "$0")/../lib/ktap.sh"
cd "$scratch" || exit

little() { taskset -c 0 "$@"; }
big() { taskset -c 2 "$@"; }
# shape: each line with its numbers replaced by N, up to the columns of the metric.
shape() { grep -v '^#\|^$' | cut -d, -f"1-$1" | sed -E 's/^ +//; s/[0-9]+(\.[0-9]+)?/N/g' | sort -u; }
events=task-clock,page-faults

for options in '' '-r 2' '-I 5'; do
	# shellcheck disable=SC2086
	perf stat -x, $options -e $events -o "perf$options" -- loop 20000000
done
perf stat -j -e page-faults -o perf.json -- loop 1000
load_module

for options in '' '-r 2' '-I 5'; do
	columns=$((${#options} ? 6 : 5))
	# shellcheck disable=SC2086
	invpkg stat -x, $options -e $events -- loop 20000000 2> ours
	check_same "-x, $options has perf's columns" "$(grep -v '<not' "perf$options" | shape $columns)" \
		"$(shape $columns < ours)"
	check_same "and as many" "$(grep -m1 page-faults "perf$options" | tr -cd ,)" "$(head -n 1 ours | tr -cd ,)"
done

big invpkg stat -x';' -e instructions:u,dtlb_walk -- loop 1000000 2> ours
check_near "the first column is the count" 1000000 "$(sed -n '1s/;.*//p' ours)" 20
check_match "an event that the core lacks is not supported" '^<not supported>;;dtlb_walk;' "$(cat ours)"

big invpkg stat -j -e instructions:u -o ours -- loop 1000000
check_near "-j has the count" 1000000 "$(jq -r '.["counter-value"]' ours)" 20
check_same "under perf's keys" \
	"$(grep '^{' perf.json | jq -c 'del(.["metric-value", "metric-unit"]) | map_values(type)')" \
	"$(jq -c 'map_values(type)' ours)"

cp "$(command -v loop)" a,b
invpkg stat -x, --per-thread -e page-faults -- ./a,b 1000 2> ours
check_match "a thread's name adds no column" '^a_b-[0-9]+,[0-9]+,,page-faults,' "$(cat ours)"

check_equal "-d adds perf's four events" 'L1-dcache-loads L1-dcache-load-misses LLC-loads LLC-load-misses' \
	"$(big invpkg stat -x, -d -e cycles -- true 2>&1 | sed 1d | cut -d, -f3 | xargs)"

count() { "$1" invpkg stat --json -e "$2" -- loop 1000000 | jq ".total.counts[\"$2\"].value"; }
check_near "a PMU's event by its code" 1000000 "$(count big armv8_pmuv3_0/event=0x8/u)" 20
check_near "and by its name" 1000000 "$(count big armv8_cortex_a72/inst_retired/u)" 20
check_equal "is not counted on the other PMU" null "$(count little armv8_cortex_a72/cycles/)"
check_between "cpu-clock is the time on a CPU" 1000000 3000000 "$(count big cpu-clock)"
check_fails "an unknown PMU names those there are" 'armv8_cortex_a53, armv8_cortex_a72' \
	invpkg stat -e arm_spe_0/cycles/ -- true
check_fails "more terms name the way to give them" 'as rNNN' invpkg stat -e cpu/event=0x3c,umask=1/,cycles -- true
finish
