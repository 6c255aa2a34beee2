#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# The GPU in stat, ps, watch and doctor. Each frame of gpu-jobs is one job.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

load_module
check "doctor --gpu passes" invpkg doctor --gpu --json -o "$json"
check_json "and names the GPU and each step" 'any(.checks[]; .cause | test("Mali-G52.*2 cores")) and
	([.checks[] | select(.subject == "gpu-check" and .status == "ok")] | length > 3)'

stat_json -I 1 -e gpu.JS0_JOBS,gpu.gpu_active,gpu.jobs -- gpu-jobs --frames 3 --slot 0 --us 5000 \
	> /dev/null
check_json "a process's jobs are counted" '.total.counts | .["gpu.JS0_JOBS"].value == 3 and
	.["gpu.JS0_JOBS"].coverage == 1 and .["gpu.jobs"].value == 3'
check_json "intervals fall inside a job, and sum to the total" '.clocks.gpu_hz > 0 and
	([.intervals[].counts["gpu.gpu_active"].value | select(. > 0)] as $busy |
	 ($busy | length) > 10 and ($busy | add) == .total.counts["gpu.gpu_active"].value)'

pair='gpu-jobs --frames 4 --slot 0 --us 20000 & gpu-jobs --frames 6 --slot 1 --us 15000; wait'
stat_json --gpu-exclusive -e gpu.js0_jobs,gpu.js1_jobs -- sh -c "$pair" > /dev/null
check_json "--gpu-exclusive keeps two processes apart" '.gpu.held_jobs > 0 and
	([.processes[].counts | [.["gpu.js0_jobs", "gpu.js1_jobs"].value]] | sort) ==
	[[0, 0], [0, 6], [4, 0]]'
stat_json -e gpu.js0_jobs,gpu.js1_jobs -- sh -c "$pair" > /dev/null
check_json "by default, own and shared make up the truth" '.total.counts |
	[.["gpu.js0_jobs", "gpu.js1_jobs"] | .value + .shared] == [4, 6] and
	.["gpu.js0_jobs"].coverage < 1'

output=$(invpkg stat -M gpu -- gpu-jobs --frames 3 --slot 0 --us 2000 2>&1)
check_match "the report labels what it shows" "GPU active .* cycles .*something was running" "$output"
check_match "and says how long the gate held jobs" "gate held back" "$output"

invpkg watch --json -o "$json" -- gpu-jobs --frames 5 --slot 0 --us 100 > /dev/null
check_json "watch has jobs with no session" \
	'any(.[]; .comm == "gpu-jobs" and .counts["gpu.jobs"].value == 5)' --slurp
check_match "ps has a column for them" "gpu.jobs" "$(invpkg ps)"
finish
