#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --kbase jm
# board: --kernel 6.12 --icount --big-little
# board-all: --kernel debug --icount --idle
#
# kbase and fdinfo keep no timeline. Still no interval of theirs holds more than its
# length allows, each that spans several steps says so, and they add up.
# shellcheck disable=SC2016 # The dollars are jq's, and the inner shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
. "$(dirname "$0")/../lib/kbase.sh"
load_module
cd "$scratch" || exit

# The command stops its parent, which is the recorder, for half a second of its work.
held_up='"$@" & sleep 0.15; kill -STOP $PPID; sleep 0.5; kill -CONT $PPID; wait'
defs='def length_ns: .end_ns - .start_ns;
	def is_long: length_ns >= 2e6 * $step;
	def busy: .counts["gpu.busy_time"].value;'

# record STEP COMMAND...: leaves the intervals in $json, and the merged ones' bounds in "merged".
record() {
	step=$1
	shift
	invpkg record -f -o run -I "$step" --no-samples -M gpu -- sh -c "$held_up" sh "$@"
	invpkg report run --json -I "$step" > "$json"
	sqlite3 -json run 'SELECT start_ns, end_ns FROM gaps' > merged
}

check_intervals() { check_json "$1" "$defs .intervals | $2" --argjson step "$step" --slurpfile gaps merged; }

case $INVPKG_BOARD in
*--kbase*)
	# The GPU is never idle for long, and its clock is 500 MHz.
	at_the_clock='.[:-1] | map(.counts["gpu.gpu_active"].value / length_ns) | max | near(0.5; 0.005)'
	record 1 kbase-jobs arithmetic 0 40 20000 0
	check_intervals "on kbase, no interval has more cycles than the clock gives it" "$at_the_clock"
	check_intervals "they sum to the jobs' work" 'map(.counts["gpu.exec_core_active"].value) | add == 8e8'
	check_intervals "most steps outside the stop are kept" 'length >= 200'
	# The GPU goes on between a sample's timestamp and its dump, here for a varying time.
	start sh -c 'while :; do for us in 100 0; do echo $us > "$0"; sleep 0.005; done; done' "$standin/dump_us"
	record 1 kbase-jobs arithmetic 0 40 20000 0
	stop_all
	echo 0 > "$standin/dump_us"
	check_intervals "no interval has too many when some dumps are slow" "$at_the_clock"
	# This now and then holds the recorder up between its readings of the CPU and of the GPU.
	mkfifo silent
	for cpu in 0 1; do
		start taskset -c $cpu chrt -f 5 bash -c 'while :; do read -rt 0.0003 <> silent; done'
	done
	record 1 kbase-jobs arithmetic 0 40 20000 0
	stop_all
	check_intervals "nor has one beside real-time threads" "$at_the_clock"
	;;
*)
	modprobe drm-sim shape=panthor
	echo 3 > /sys/class/drm/renderD128/device/profiling
	# The debug kernel takes over a millisecond for a reading.
	record 5 sim-jobs open 0:30:30000 wait sleep=200
	check_intervals "on fdinfo, no interval is busy for longer than it lasts" \
		'map(busy / length_ns) | max | near(1; 0.01)'
	check_intervals "they sum to the jobs' time" 'map(busy) | add == 9e8'
	check_intervals "none between two jobs passes for idle" \
		'map(busy > 0) | .[index(true):rindex(true) + 1] | length >= 2 and all'
	check_intervals "with the GPU idle, the steps are kept" \
		'map(select(.start_ns > 9e8 and busy == 0 and (is_long | not))) | length >= 30'
	rmmod drm_sim
	;;
esac
check_intervals "the merged ones say so" 'map(select(is_long)) | (map(length_ns) | max >= 5e8) and
	all(. as $i | any($gaps[0][]; .start_ns < $i.end_ns and .end_ns > $i.start_ns))'
finish
