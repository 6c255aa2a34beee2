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
# perf needs a descriptor for each event of each thread.
set -- "$1" prlimit --nofile=$((8 * $1 + 4096)) perf stat -a --per-thread -e $four_events -- "$true"
count=$1
shift
"$@" 2> /dev/null
perf=$(command-cost 1 "$@")

load
row "reading $count threads, ps" $unit "$(command-cost 3 invpkg ps)" "$perf" 1/10
row "reading $count threads, cat" $unit "$(command-cost 3 cat /dev/invpkg)" "$perf" 1/10
row "reading $count threads, netlink" $unit "$(command-cost 3 netlink-dump)" "$perf" 1/10
