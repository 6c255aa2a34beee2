#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --kbase jm
#
# The results on kbase that rest on the kernel's speed. A job keeps its slot until its
# interrupt, and coverage needs quick samples. On the debug kernel both take over 0.1 ms.
# shellcheck disable=SC2086

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/lib/kbase.sh
. "$(dirname "$0")/../lib/kbase.sh"

load_module
stat_json -e "$units" -- kbase-jobs texture 0 20 1000 3000
check_gpu "short jobs' busy time is close to their length" '
	.total.counts["gpu.busy_time"].value | near(20.5e6; 0.5e6)'

# The game's 8 ms frames and the compositor's 1 ms jobs drift through each other.
start kbase-jobs texture 1 100000 1000 15300
wait_until has_device $!
game='kbase-jobs arithmetic 0 30 8000 16667'
stat_json -e "$units" -- $game
check_gpu "a game beside a compositor has 75% coverage, and none of its work" '.total |
	(core | bounds(240e6) and .coverage >= 0.75 and .coverage < 1) and texture.value == 0'
stat_json --gpu-exclusive -e "$units" -- $game
check_gpu "and 95% with --gpu-exclusive" '.total |
	(core | bounds(240e6) and .coverage >= 0.95) and texture.value == 0'
invpkg record -o "$scratch/beside.db" -e "$units,cycles" -- $game 2> /dev/null
invpkg report --json -o "$json" "$scratch/beside.db"
check_gpu "a recorder that stops to read symbols has the coverage too" '.total |
	core | bounds(240e6) and .coverage >= 0.75'
finish
