#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --kbase csf
# board-all: --icount --kbase csf
#
# Busy time on a CSF GPU whose cycle counter runs, which only the stand-in's can. It is
# the active cycles at 500 MHz, and a group that stays for N us injects 500 * N of them.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/lib/kbase.sh
. "$(dirname "$0")/../lib/kbase.sh"

load_module
echo 1 > $standin/csf_clock
stat_json -M gpu -- kbase-jobs arithmetic 0 3 40000 0
check_gpu "one process has its busy time and the clock" '.clocks.gpu_hz == 500e6 and
	(.total.counts["gpu.busy_time"] | .coverage == 1 and (.value | near(120e6; 1e6)))'

start kbase-jobs arithmetic idle 1 100000000 0
wait_until has_device $!
stat_json -M gpu -- kbase-jobs arithmetic 0 3 40000 0
check_gpu "beside a resident group the whole GPU has them" '
	.whole_gpu.counts["gpu.busy_time"].value | near(120e6; 1e6)'

start kbase-jobs arithmetic 0 1000 40000 0
wait_until has_device $!
invpkg top --json -n 1 -I 400 -M gpu -o "$json" 2> /dev/null
check_gpu "and so has its row in top" '.processes[] | select(.name == "(whole GPU)") |
	.counts["gpu.busy_time"].value / core.value | near(2; 0.01)'
stop_all
echo 0 > $standin/csf_clock
finish
