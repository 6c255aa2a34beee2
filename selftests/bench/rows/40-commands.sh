# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Counting a command that does nothing, as a whole and in intervals.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

true=$(which true)
perf=$(BENCH_METER=work command-cost 3 perf stat -e $four_events -- "$true")
load
row "stat -- true" $unit \
	"$(BENCH_METER=work command-cost 3 invpkg stat -e $four_events -- "$true")" "$perf" 2/5

# A longer run less a shorter one leaves the intervals alone.
per_interval() {
	short=$(BENCH_METER=work command-cost 1 "$@" stat -I 1 -e $four_events -- sleep 0.2)
	calc "$(added "$short" env BENCH_METER=work \
		command-cost 1 "$@" stat -I 1 -e $four_events -- sleep 0.5) / 300"
}
ours=$(per_interval invpkg)
unload
row "stat -I 1, each millisecond" $unit "$ours" "$(per_interval perf)" 1/2
