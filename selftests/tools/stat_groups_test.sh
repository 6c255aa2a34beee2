#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model --big-little
#
# invpkg stat with more events than counters.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

load_module
five=instructions:u,r03:u,r04:u,r05:u,r10:u
eleven=$five,r12:u,r13:u,r16:u,r17:u,r03:k,r04:k
# Each run goes to another core type than the one before.
stat_json --rerun -e $eleven -- sh -c 'echo >> $0; exec taskset -c $(($(wc -l < $0) % 2 * 2)) true' \
	"$scratch/passes"
check_equal "--rerun runs eleven events as three groups" 3 "$(wc -l < "$scratch/passes")"
check_json "each of them exact" '[.total, .processes[0]] |
	[.[].core_types[].counts[].coverage] | unique == [1]'

# perf pins two counters of each CPU, which leaves three for five events.
events=
for pmu in armv8_cortex_a53 armv8_cortex_a72; do
	events="$events -e $pmu/event=0x05/D -e $pmu/event=0x12/D"
done
# shellcheck disable=SC2086
perf stat -a $events -o /dev/null -- invpkg stat --json -o "$json" --rerun -e $five -- loop 1000000
check_json "groups shrink to the counters that perf leaves" '(.total | user) == 1000000 and
	([.slots[].group] | max) > 1 and ([.total.core_types[].counts[].coverage] | unique == [1])'
finish
