#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# What record samples, and how often. On this board a cycle is an instruction and a nanosecond.
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit
taskset -pc 0 $$ > /dev/null

# of FILE FUNCTION FILTER [OPTION...]: puts the filter to the function's counts.
of() {
	of_file=$1 of_filter=".functions[] | select(.name == \"$2\").counts$3"
	shift 3
	ask "$of_file" "$of_filter" --by function "$@"
}

# compute() runs 12,000 instructions in each turn. The 512 KiB of data are 128 pages.
invpkg record -e task-clock,page-faults -F 8000 -o software -- two-functions 5000
check_near "task-clock gives a function's time" 60000000 \
	"$(of software compute '["task-clock"].scaled | round')" 3000000
check_near "at the frequency asked for" 480 "$(of software compute '["task-clock"].samples')" 24
check_equal "and it has no page faults" 0 "$(of software compute '["page-faults"].samples')"
check_between "those come from the C library's memset()" 110 220 "$(ask software '
	.modules[] | select(.name | test("/libc")).counts["page-faults"].scaled' --by module)"

invpkg record -e cycles:u -F 1000 -o often -- loop 100000000
check_near "-F holds for cycles" 100 "$(ask often .recording.samples)" 3

invpkg record -e cycles:u,r11:u,instructions:u --rerun -o rerun -- \
	sh -c 'echo >> runs; exec two-functions 5000'
check_equal "--rerun runs the command again for a third event" 2 "$(wc -l < runs)"
check_near "which is sampled for one whole run" 60000000 \
	"$(of rerun compute '["instructions:u"].value')" 3000000
check_near "and the total is that of one run" 65000000 \
	"$(ask rerun '.total.counts["instructions:u"].value')" 4000000
check_match "a window has only the first run's samples" '^true .*later run' \
	"$(of rerun compute ' | "\(.["cycles:u"].samples > 0) \(.["instructions:u"].reason)"' --from 10ms)"

check_fails "--rerun needs a command" 'records a command' invpkg record --rerun -a -o none -- true
check_fails "-F and -c contradict each other" 'one of -F and -c' invpkg record -F 9 -c 9 -o none -- true

finish
