# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --kernel armv7 --icount --cpus 1
# emulated-only
#
# What counting adds to a context switch on a 32-bit kernel.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# ARMv7's driver lets perf count cycles only once.
four_events=cycles,instructions,instructions:k,instructions:u

bare=$(switch-cost none)
perf_pair=$(added "$bare" switch-cost perf $four_events)

load
row "ARMv7: added to a switch, base set" $unit "$(added "$bare" switch-cost none)" "$perf_pair" 1/2
load portable=1
row "ARMv7: added to a switch, base set, portable=1" $unit "$(added "$bare" switch-cost none)" \
	"$perf_pair"
