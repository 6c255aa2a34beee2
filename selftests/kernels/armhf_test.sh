#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A 32-bit command knows its cores, and has the reports that a 64-bit one has.
#
# board-all: --kernel 6.12 --armhf --cache-model
# board-all: --kernel armv7 --icount
# board-all: --kernel armv7 --icount --core a7

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# What each core lacks is from Arm's lists of its events.
case $INVPKG_BOARD in
*--armhf*) core=Cortex-A76 absent='branches_not_taken branches_taken taken_rate' ;;
*"--core a7"*) core=Cortex-A7 absent='tlb_cost tlb_walks_pki' ;;
*) core=Cortex-A15 absent='branches_not_taken branches_taken taken_rate tlb_cost tlb_walks_pki' ;;
esac

check_equal "the command is a 32-bit program" 1 "$(od -An -j4 -N1 -tu1 "$(command -v invpkg)" | xargs)"
check_match "it knows the core without the module" "$core\$" "$(invpkg doctor | head -n 1)"

load_module
invpkg stat --json -o "$scratch/json" --rerun -M dcache,tlb,branch -- ls -R /usr/lib >/dev/null
check_equal "only what the core cannot count is absent" "$absent" \
	"$(jq -r '.total.metrics | to_entries |
		map(select(.value.reason // "" | test("has no|no formula|more counters")).key |
		    select(test("stall|l1_reach") | not)) | sort | join(" ")' "$scratch/json")"
check_between "the L1 cache has a figure" 0 1000 "$(jq .total.metrics.l1_mpki.value "$scratch/json")"

# The counters have 32 bits. Only --icount counts 32-bit instructions.
case $INVPKG_BOARD in
*--icount*)
	check_near "a count past 2^33 is exact" 8589946937 \
		"$(invpkg stat --json -e instructions:u -- loop 8589946937 |
			jq '.total.counts["instructions:u"].value')" 20
	;;
esac

mkdir -p "$scratch/cgroup"
mount -t cgroup2 none "$scratch/cgroup"
mkdir "$scratch/cgroup/narrow"
start sh -c "echo 0 >$scratch/cgroup/narrow/cgroup.procs; while :; do :; done"
check_match "a cgroup is found by its id" /narrow "$(invpkg top --cgroups --csv -n 2 -I 50)"
stop_all
rmdir "$scratch/cgroup/narrow"
umount "$scratch/cgroup"

load_module events=cycles,instructions
check "perf can count cycles beside the module" switch-cost perf cycles
unload_module
finish
