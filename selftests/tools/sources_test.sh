#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --gpu g52 --icount --kernel 6.12
#
# Several back ends feed one source: -t opens a session for each thread that it
# names, and each session has a row for the threads' one process.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

tid_of() {
	grep -lx "$1" /proc/$pid/task/*/comm | cut -d/ -f5 | grep .
}

load_module
start ticker first second third
pid=$!
wait_until tid_of second > /dev/null
wait_until tid_of third > /dev/null
tids=$(tid_of second),$(tid_of third)

stat_json -e instructions:u -t "$tids" -- sleep 0.2
check_json "two threads of one process are listed under it" \
	'[.processes[] | .pid, [.threads[].tid]] == [$pid, $tids]' \
	--argjson pid $pid --argjson tids "[$tids]"
check_json "and its counts are their sum, as is the total" \
	'([.processes[0].threads[] | user] | add) as $sum |
	$sum >= 5e6 and (.processes[0] | user) == $sum and (.total | user) == $sum'

invpkg record --no-samples -e instructions:u -o "$scratch/run" -t "$tids" -- sleep 0.2
invpkg report --json --by thread "$scratch/run" > "$json"
check_json "a recording has the one process, and keeps its threads apart" \
	'[.processes[] | .pid, ([.threads[].tid] | sort)] == [$pid, ($tids | sort)]' \
	--argjson pid $pid --argjson tids "[$tids]"
finish
