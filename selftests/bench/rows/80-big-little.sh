# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --big-little
# emulated-only
#
# Two core types: the cost of a switch on each, and the memory for a thread.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

threads=10000

kernel_bytes() {
	awk '/^(Slab|VmallocUsed|Percpu):/ { sum += $2 } END { print sum * 1024 }' /proc/meminfo
}

# Beside the threads, the script runs again to see how much a load takes.
if [ $# -gt 0 ]; then
	load
	unload
	sleep 2
	before=$(kernel_bytes)
	load
	sleep 2
	echo $(($(kernel_bytes) - before))
	exit
fi

export BENCH_METER=work
for BENCH_CPU in 1 2; do
	export BENCH_CPU
	unload
	bare=$(switch-cost none)
	load
	row "added to a switch, base set, big.LITTLE CPU $BENCH_CPU" $unit \
		"$(added "$bare" switch-cost none)" -
done

unload
fixed=$(sh "$0" load)
crowded=$(with-tasks threads $threads sh "$0" load)
row "memory for each thread, two core types" bytes "$(calc "($crowded - $fixed) / $threads")" - 512
crowded=$(with-tasks processes $threads sh "$0" load)
row "memory for each process of one thread" bytes "$(calc "($crowded - $fixed) / $threads")" -
