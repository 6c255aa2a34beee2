#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# Cycles above the CPU's highest clock are marked in every format.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module
cd "$scratch" || exit

# with_clock KHZ COMMAND...: cpufreq seems to have that highest clock. The board runs at 1 GHz.
with_clock() {
	mkdir -p cpufreq/policy0 cpufreq/policy1
	echo 100000 > cpufreq/policy0/cpuinfo_max_freq
	echo "$1" > cpufreq/policy1/cpuinfo_max_freq
	shift
	unshare -m sh -c 'mount --bind cpufreq /sys/devices/system/cpu/cpufreq && exec "$@"' sh "$@"
}

with_clock 1000000 invpkg stat --json -o "$json" -- sh -c 'loop 5000000; /bin/true'
check_json "cycles at the clock are not marked" \
	'.machine.cpu_max_hz == 1e9 and .total.counts.cycles.value > 5e6 and
	 ([.. | .impossible? | values] == [])'
mv "$json" sound.json

why="cannot be true: the cycles are above what the CPU's highest clock allows"
# The loop is in user mode for well over half of its time, so cycles:u passes this clock too.
slow() { with_clock 400000 invpkg "$@" 2>&1 | tr -s '\n ' ' '; }
slow stat --json -o "$json" -e cycles,cycles:u -- loop 5000000
# shellcheck disable=SC2016
check_json "cycles above it are, with any filter, and other counts are not" \
	'.total.counts | [.cycles, .["cycles:u"], .instructions | .impossible] == [$why, $why, null]' \
	--arg why "$why"
check_match "in the table" "[0-9]! .*$why" "$(slow stat -- loop 5000000)"
check_match "in CSV" "cycles: $why" "$(slow stat --csv -- loop 5000000)"
check_match "in ps" '[0-9kMG]!' "$(slow ps)"
check_match "and in compare, from the stored clock" 'no verdict: cannot be true' \
	"$(invpkg compare --csv sound.json "$json" 2> /dev/null | grep ',cycles,\|^cycles,')"
slow record --no-samples -o run -- loop 5000000 > /dev/null
check_equal "a recording keeps the clock" "$why" \
	"$(invpkg report --json run | jq -r .total.counts.cycles.impossible)"
check_match "for its page too" 'title="cannot be true: the cycles' "$(invpkg report --html run)"
finish
