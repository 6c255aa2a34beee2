# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cache-model --cpus 1
# emulated-only
#
# System-register accesses and barriers, which cost more than other instructions.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

for BENCH_METER in sysregs barriers; do
	export BENCH_METER
	unload
	bare=$(switch-cost none)
	bare_vfork=$(low_pids vfork-cost none)
	pair=$(added "$bare" switch-cost perf $four_events)
	each=$(added "$bare" switch-cost perf $four_events $four_events)
	pages=$(read-cost perf-pages $four_events)
	group=$(read-cost perf-read $four_events)
	vfork=$(added "$bare_vfork" low_pids vfork-cost perf $four_events)

	load
	row "added to a switch, base set" $BENCH_METER "$(added "$bare" switch-cost none)" "$pair"
	row "added to a switch, a session each" $BENCH_METER \
		"$(added "$bare" switch-cost session $four_events $four_events)" "$each"
	row "added to vfork and exit, base set" $BENCH_METER \
		"$(added "$bare_vfork" low_pids vfork-cost none)" "$vfork"
	row "self-read, library" $BENCH_METER "$(read-cost library $four_events)" "$pages"
	row "self-read, ioctl" $BENCH_METER "$(read-cost ioctl $four_events)" "$group"
done
