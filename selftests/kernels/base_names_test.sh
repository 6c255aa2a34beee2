#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A base event is named after the code that the kernel programmed for it.
# Linux 5.10 and 6.1 give "branches" only the taken ones, which the A72 lacks.
# "l1-dcache-loads" gets the event that the name means to us, and so keeps it.
#
# board-all: --kernel 5.10 --cache-model --big-little
# board-all: --kernel 6.1 --cache-model --big-little

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# The keys of the events that have a count on this core type
counted_on() {
	jq -r --arg core "$1" '.total.core_types[$core].counts | to_entries |
		map(select(.value.value > 0).key | select(test("l1|branch|pc_"))) | sort | join(" ")' \
		"$scratch/ps"
}

load_module events=branches,l1-dcache-loads
taskset -c 0 ls / >/dev/null
taskset -c 2 ls / >/dev/null
invpkg ps --json >"$scratch/ps"
check_equal "the A53 counts taken branches, and all accesses" \
	"l1-dcache-loads pc_write_retired" "$(counted_on cortex-a53)"
check_equal "the A72 counts no branches" "l1-dcache-loads" "$(counted_on cortex-a72)"
unload_module
finish
