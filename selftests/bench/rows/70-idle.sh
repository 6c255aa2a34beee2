# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Whether the module wakes an idle machine.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

tracing=/sys/kernel/debug/tracing/instances/invpkg-bench
seconds=30

# Timers and work of the module's own, and perf's timer for rotating events.
wake_ups() {
	mkdir $tracing
	for event in timer/timer_expire_entry timer/hrtimer_expire_entry \
		workqueue/workqueue_execute_start; do
		echo 1 > $tracing/events/$event/enable
	done
	sleep $((seconds + 2))
	cat $tracing/trace > "$scratch/trace"
	rmdir $tracing
	# The sleep's own timer shows that the trace works.
	grep -q hrtimer_wakeup "$scratch/trace" || return
	# In the first and last second, this script's own processes come and go.
	awk -v seconds=$seconds 'match($0, / [0-9]+\.[0-9]+: /) {
		now = substr($0, RSTART, RLENGTH) + 0
		if (!start)
			start = now + 1
		count += now > start && now < start + seconds && /\[invpkg\]|perf_mux_hrtimer/
	} END { print count + 0 }' "$scratch/trace"
}

load
sleep 2
row "timers and work run in $seconds idle seconds" wake-ups "$(wake_ups)" - 0
