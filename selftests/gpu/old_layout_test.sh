#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --gpu t720,erratum-8186=1
#
# A GPU with the v4 layout is refused by name, and still has its jobs counted.
. "$(dirname "$0")/../lib/ktap.sh"
mali-model status | grep -qx model=t720 || { skip "the v4 layout" "no modelled T720"; finish; }
load_module

invpkg stat --json -o "$scratch/out" -M gpu -- gpu-jobs --quiet --frames 7
check_match "the units are absent, and the GPU is named" '^null .*T720' \
	"$(jq -r '.total.metrics.gpu_active | "\(.value) \(.reason)"' "$scratch/out")"
check_equal "jobs are counted" 7 "$(jq '.total.metrics.gpu_jobs.value | floor' "$scratch/out")"

# panfrost times a job from its submission to its interrupt, so never for less than it took.
echo 1 > /sys/bus/platform/devices/b000000.gpu/profiling
invpkg stat --json -o "$scratch/out" -M gpu -- gpu-jobs --quiet --frames 7 --us 10000
check_between "with panfrost's profiling on, it has busy time" 70000000 \
	"$(jq .elapsed_ns "$scratch/out")" "$(jq '.total.counts["gpu.busy_time"].value' "$scratch/out")"
echo 0 > /sys/bus/platform/devices/b000000.gpu/profiling

check_fails "doctor names it too" T720 invpkg doctor --gpu
check_match "nothing was dumped" '^dumps=0$' "$(mali-model status)"
finish
