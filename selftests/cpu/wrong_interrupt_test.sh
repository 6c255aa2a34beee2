#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --wrong-pmu-irq --cpus 1
#
# Counters whose overflow interrupt never comes would wrap, so they are not used.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

check "the module loads" load_module
stat_json -- true
check_json "stat has time, and says why it has no cycles" '.total.counts |
	.["task-clock"].value > 0 and .cycles.value == null and (.cycles.reason | test("interrupt"))'
check_fails "doctor names the fix" "fix:.*interrupts.*device tree" invpkg doctor
finish
