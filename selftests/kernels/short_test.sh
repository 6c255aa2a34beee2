#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A short pass over each path that differs from kernel to kernel.
#
# board-all: --kernel 5.10 --icount --gpu t860
# board-all: --kernel 6.1 --icount --gpu g52 --idle
# board-all: --kernel 6.12 --icount --gpu g52 --idle
# board-all: --kernel latest --icount --gpu g52 --idle
# board-all: --kernel rt --icount --gpu g52 --idle
# board-all: --kernel 6.12 --armhf --icount --gpu g52 --idle
# board-all: --kernel armv7 --icount --gpu t860

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# total EVENT [OPTION...] -- COMMAND...
total() {
	invpkg stat --json -e "$@" | jq --arg event "$1" '.total.counts[$event].value'
}

check "the module loads" load_module
check_match "the device lists init" '^ *1 ' "$(cat /dev/invpkg)"
check_equal "so does netlink" 1 \
	"$(invpkg ps --netlink --json | jq '[.processes[] | select(.pid == 1)] | length')"

start loop 1000000000000
start loop 1000000000000
check_near "a loop is exact beside others" 100000000 "$(total instructions:u -- loop 100000000)" 20
stop_all
check_near "a loop is exact alone" 1000000 "$(total instructions:u -- loop 1000000)" 20
check "a program reads its own counters" "$SELFTESTS/examples/self"
case $(uname -r) in
5.*)
	# gpu-jobs does not run on this panfrost, even without the module.
	check_match "the GPU's units need a later kernel" 'need Linux 5.18' "$(invpkg doctor)"
	;;
*)
	check_equal "the GPU counts a process's jobs" 10 \
		"$(total gpu.js0_jobs --gpu-exclusive -- gpu-jobs --frames 10 --slot 0 --us 500)"
	;;
esac
invpkg record -o "$scratch/db" -g -e instructions:u -- loop 300000000 2>&1 | note
check_match "a recording names the function that ran" '_start' \
	"$(invpkg report "$scratch/db" --by function)"

check "the portable path loads" load_module portable=1 events=instructions:u
check_near "and is exact" 1000000 "$(total instructions:u -- loop 1000000)" 20
check "the module unloads" unload_module
finish
