# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cache-model --cpus 1
# emulated-only
#
# The data cache lines that counting adds to a context switch, with none of them in the cache.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

export BENCH_METER=lines

# lines loaded|unloaded ARGUMENT...: what switch-cost prints with these arguments.
# A structure spans more or fewer lines by where it was allocated, so this is a mean.
lines() {
	module=$1
	shift
	for _ in 1 2 3 4 5 6 7 8; do
		[ "$module" != loaded ] || load
		switch-cost "$@"
	done | awk '{ sum += $1 } END { if (NR == 8) print sum / NR }'
}

bare=$(lines unloaded none)
pair=$(added "$bare" lines unloaded perf $four_events)
each=$(added "$bare" lines unloaded perf $four_events $four_events)
row "added to a cold switch, base set" $BENCH_METER "$(added "$bare" lines loaded none)" "$pair" 1/3
row "added to a cold switch, a session each" $BENCH_METER \
	"$(added "$bare" lines loaded session $four_events $four_events)" "$each" 1/3
