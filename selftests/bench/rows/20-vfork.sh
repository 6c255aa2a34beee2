# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# What counting adds to the whole life of a process.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

bare=$(low_pids vfork-cost none)
perf=$(added "$bare" low_pids vfork-cost perf $four_events)
row "vfork, exit and wait, nothing counting" $unit "$bare" -

load
row "added to vfork and exit, base set" $unit "$(added "$bare" low_pids vfork-cost none)" "$perf" 1/15
row "added to vfork and exit, in a session" $unit \
	"$(added "$bare" low_pids vfork-cost session $four_events)" "$perf"
