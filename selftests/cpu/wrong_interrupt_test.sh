#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --wrong-pmu-irq --icount --cpus 1
# board-all: --kernel 6.12 --no-pmu-irq --icount --cpus 1
# board-all: --kernel 6.12 --no-pmu --icount --cpus 1
#
# The command, where perf cannot sample because no overflow interrupt comes.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

cause="has no working overflow interrupt"
case "$INVPKG_BOARD " in
*"--no-pmu "*) cause="device tree has no PMU node.*drives the PMU itself" ;;
esac

check "the module loads" load_module
stat_json -e instructions:u -- loop 5000000000
check_json "stat counts past the wrap" '.total | user | near(5000000000; 20)'
check_match "doctor gives the cause" "^warning.*$cause" "$(invpkg doctor)"
check "and does not fail" invpkg doctor

invpkg record -o "$scratch/run" -- two-functions 2000000 2> "$scratch/said"
check_match "record says that it samples on a timer" "samples are of task-clock.*interrupt" \
	"$(cat "$scratch/said")"
invpkg report "$scratch/run" --by function --json > "$json"
check_json "and has samples" \
	'any(.functions[]; .name == "compute" and .counts["task-clock"].samples > 0)'
finish
