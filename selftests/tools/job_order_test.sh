#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --gpu g52
# board-all: --kernel debug --gpu g52
#
# A recording opens, whole, when the GPU's scheduler frees jobs late.
#
# The scheduler then rewrites a job's start to the previous job's end, which is before the
# job was queued. A real-time submitter of very short jobs keeps the scheduler's worker behind.
. "$(dirname "$0")/../lib/ktap.sh"
load_module
cd "$scratch" || exit

for depth in 1 2 3; do
	check "a recording of short jobs, $depth at a time" invpkg record -o "jobs$depth" --no-samples -- \
		chrt -f 1 gpu-jobs --frames 1000 --depth $depth --us 1 --quiet
	check_equal "its trace has the start and end of each" 2000 \
		"$(invpkg export --trace "jobs$depth" | jq '[.traceEvents[] | select(.name == "GPU queue 0: job")] | length')"
done

finish
