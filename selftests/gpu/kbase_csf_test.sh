#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --kbase csf
# board-all: --icount --kbase csf
# board-all: --kernel 5.10 --icount --kbase csf
#
# Counts on kbase's CSF GPUs. A group that stays for N us injects 500 * N active
# cycles of one core, and for texture work half as many texture cycles.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/lib/kbase.sh
. "$(dirname "$0")/../lib/kbase.sh"

# The dummy GPU keeps only the last injection before a sample, so they are far apart.
load_module
stat_json -e "$units" -- kbase-jobs arithmetic 0 3 40000 0
check_gpu "one process is exact" '(.total, jobs[0] | core | exactly(60e6)) and
	.machine.gpu.name == "Mali-G710" and .whole_gpu == null'
check_gpu "as the dummy's clock stands still, the busy time and the clock are absent" '
	all(.total, jobs[0] | .counts["gpu.busy_time", "gpu.clock_cycles"];
	    .value == null and (.reason | test("clock"))) and .clocks.gpu_hz == null'
stat_json -M gpu -- kbase-jobs texture 0 3 40000 0
check_gpu "and the verdict does not take the GPU for idle" '.total.metrics |
	.gpu_busy.value == null and .bound.value == "fixed function"'

stat_json -e gpu.exec_core_active,gpu.gpu_active -- sh -c \
	'kbase-jobs arithmetic 0 2 40000 0; kbase-jobs arithmetic 0 1 60000 0'
check_gpu "groups that come and go are told apart" '[jobs[] | core.value] == [40e6, 30e6]'

start kbase-jobs arithmetic idle 1 100000000 0
resident=$!
wait_until has_device $resident
stat_json -M gpu -- kbase-jobs arithmetic 0 3 40000 0
check_gpu "beside a resident group nothing is the target's own" '
	.total | core | (.value // 0) == 0 and .shared == 60e6'
check_gpu "but the whole GPU's figures are given" '(.whole_gpu | core | exactly(60e6)) and
	(.whole_gpu.counts["gpu.busy_time"] | .value == null and (.reason | test("clock")))'
check_gpu "and who else was there" "noted(\"kbase-jobs .$resident.\")"
output=$(invpkg stat -M gpu -- kbase-jobs arithmetic 0 3 40000 0 2>&1)
check_match "the report has them under their heading" "^The whole GPU" "$output"
check_match "and no dash for them" "GPU active +60,000,000" "$output"

invpkg record --no-samples -o "$scratch/a.db" -M gpu -- kbase-jobs arithmetic 0 2 40000 0 2> /dev/null
invpkg record --no-samples -o "$scratch/b.db" -M gpu -- kbase-jobs arithmetic 0 1 40000 0 2> /dev/null
invpkg report --json -o "$json" "$scratch/a.db"
check_gpu "a recording has both too" "(.whole_gpu | core | exactly(40e6)) and
	noted(\"kbase-jobs .$resident.\")"
output=$(invpkg compare "$scratch/a.db" "$scratch/b.db" 2>&1)
check_match "compare takes the whole GPU's figures" "GPU active.*-50" "$output"
check_match "and says so" "whole GPU" "$output"

start kbase-jobs arithmetic 0 1000 40000 0
wait_until has_device $!
invpkg top --json -n 1 -I 400 -M gpu -o "$json" 2> /dev/null
check_gpu "top has a row for the whole GPU" '
	.processes[] | select(.name == "(whole GPU)") | core.value | near(200e6; 30e6)'
stop_all

start setpriv --reuid 1000 --regid 1000 --clear-groups kbase-jobs arithmetic idle 1 100000000 0
own=$!
wait_until has_device $own
rm -f "$json"
as_user 1000 invpkg stat --json -o "$json" -e "$units" -- kbase-jobs arithmetic 0 3 40000 0
check_gpu "without CAP_PERFMON no process is given a count, not even 0" '
	all(.total, .processes[]; core | .value == null and (.reason | test("CAP_PERFMON")))'
check_gpu "the whole GPU's are given, and marked for the power policy" '
	(.whole_gpu | core | .value == 60e6 and .coverage < 1) and noted("power policy")'
check_gpu "and the user's other processes are named" "noted(\"kbase-jobs .$own.\")"
check_fails "--gpu-exclusive is refused" "needs CAP_PERFMON" \
	as_user 1000 invpkg stat --gpu-exclusive -e "$units" -- true
finish
