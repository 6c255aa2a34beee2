# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cache-model --cpus 1
# emulated-only
#
# What a top-down analysis adds to a program, start and report included.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

export BENCH_METER=work
# These are the report's events on the Cortex-A76. perf takes turns with them, as we do.
events=cycles,instructions,r23,r24,r1b,r10,r3,r17,r34,task-clock

for ms in 1 300; do
	set -- loop ${ms}000000
	unload
	bare=$(command-cost 1 "$@")
	perf=$(added "$bare" command-cost 3 perf stat -e "$events" -- "$@")
	load
	row "added by stat -M topdown to $ms ms" $unit \
		"$(added "$bare" command-cost 3 invpkg stat -M topdown -- "$@")" "$perf" 1/2
done
