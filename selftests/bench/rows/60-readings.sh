# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# One reading of every thread. Each is a process, which makes the most rows.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# Without arguments, the script starts the tasks and then runs again beside them.
if [ $# -eq 0 ]; then
	for count in 100 1000 10000; do
		with-tasks processes $count sh "$0" $count
	done
	exit
fi

export BENCH_METER=work
true=$(which true)
count=$1
# This brings perf into the page cache.
perf stat -o /dev/null -- "$true"
# It needs a descriptor for each event of each thread.
perf=$(prlimit --nofile=$((8 * count + 4096)) \
	command-cost 1 perf stat -a --per-thread -e $four_events -- "$true")

load
row "reading $count threads, ps" $unit "$(command-cost 3 invpkg ps)" "$perf" 1/2
for option in -T --csv --json; do
	row "reading $count threads, ps $option" $unit "$(command-cost 1 invpkg ps $option)" "$perf" 1/2
done
row "reading $count threads, cat" $unit "$(command-cost 3 cat /dev/invpkg)" "$perf" 1/10
row "reading $count threads, netlink" $unit "$(command-cost 3 netlink-dump)" "$perf" 1/10
row "reading $count threads, netlink, two messages each" $unit \
	"$(command-cost 3 netlink-dump threads)" "$perf" 1/10
once=$(command-cost 3 invpkg top -n 1 -I 10)
row "reading $count threads, a refresh of top" $unit \
	"$(calc "$(added "$once" command-cost 1 invpkg top -n 4 -I 10) / 3")" "$perf" 1/10
