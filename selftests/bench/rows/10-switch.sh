# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# What counting adds to a context switch.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# No PMU says that it lacks a code from 0x40 up.
other_four=cycles,instructions,r40,r41
five=cycles,instructions,r40,r41,r43,r50,r51
other_five=cycles,instructions,r52,r53,r70,r71,r73

bare=$(switch-cost none)
perf_pair=$(added "$bare" switch-cost perf $four_events)
perf_each=$(added "$bare" switch-cost perf $four_events $four_events)
perf_five=$(added "$bare" switch-cost perf $five $other_five)
row "context switch, nothing counting" $unit "$bare" -

load
row "added to a switch, base set" $unit "$(added "$bare" switch-cost none)" "$perf_pair" 1/4
row "added to a switch, both in one session" $unit \
	"$(added "$bare" switch-cost session $four_events)" "$perf_each" 1/20
row "added to a switch, a session each" $unit \
	"$(added "$bare" switch-cost session $four_events $four_events)" "$perf_each" 1/20
row "added to a switch, one session, events of its own" $unit \
	"$(added "$bare" switch-cost session $other_four)" "$perf_each" 1/20
row "added to a switch, two five-event sets" $unit \
	"$(added "$bare" switch-cost session $five $other_five)" "$perf_five" 1/4

load portable=1
row "added to a switch, base set, portable=1" $unit "$(added "$bare" switch-cost none)" \
	"$perf_pair" 1
