#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# With no PMU at all, time and switches are counted and the rest says why not.
#
# board: --kernel x86-64

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

count() {
	jq -r --arg event "$1" ".total.counts[\$event].$2" "$scratch/counts"
}

check "the module loads" load_module
# shellcheck disable=SC2016
check "a command is counted" invpkg stat --json -o "$scratch/counts" \
	-e task-clock,context-switches,cycles,instructions -- \
	sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do sleep 0.05; done; timeout 1 sha1sum /dev/zero || :'
check_between "it ran for some of the time that it took" 1000000 \
	"$(($(jq .elapsed_ns "$scratch/counts") * $(nproc)))" "$(count task-clock value)"
check_between "each sleep was a switch" 10 100000 "$(count context-switches value)"
for event in cycles instructions; do
	check_equal "$event is absent" null "$(count $event value)"
	check_match "for want of a PMU" 'PMU' "$(count $event reason)"
done
check "the module unloads" unload_module
finish
