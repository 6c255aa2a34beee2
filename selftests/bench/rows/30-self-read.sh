# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# A thread reads its own counters.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

pages=$(read-cost perf-pages $four_events)
group=$(read-cost perf-read $four_events)

load
row "self-read, library" $unit "$(read-cost library $four_events)" "$pages" 2/5
row "self-read, ioctl" $unit "$(read-cost ioctl $four_events)" "$group" 1/2
row "an ioctl that does nothing" $unit "$(read-cost empty-ioctl $four_events)" "$group"
