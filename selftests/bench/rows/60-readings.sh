# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# One reading of every thread. A process for each makes the most rows.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# Without arguments, the script starts the tasks and then runs again beside them.
if [ $# -eq 0 ]; then
	for count in 100 1000 10000; do
		with-tasks processes $count sh "$0" $count processes
	done
	with-tasks threads 3000 sh "$0" 3000 threads
	exit
fi

export BENCH_METER=work
true=$(which true)
count=$1
crowd="$1 $2"
# This brings perf into the page cache.
perf stat -o /dev/null -- "$true"
# It needs a descriptor for each event of each thread.
perf=$(prlimit --nofile=$((8 * count + 4096)) \
	command-cost 1 perf stat -a --per-thread -e $four_events -- "$true")

# reading NAME AIM ROUNDS COMMAND...
reading() {
	name=$1 aim=$2
	shift 2
	row "reading $crowd, $name" $unit "$(command-cost "$@")" "$perf" "$aim"
}

exporter() {
	command-cost 1 timeout --preserve-status "$1" \
		invpkg export --prometheus -I 1000 -o "$scratch/invpkg.prom"
}

load
reading ps 1/2 3 invpkg ps
reading "ps -T" 1/2 1 invpkg ps -T
reading "ps --csv" 1/2 1 invpkg ps --csv
reading "ps --json" "$([ "$count" -lt 10000 ] && echo 1/2 || echo 1/4)" 1 invpkg ps --json
reading cat 1/10 3 cat /dev/invpkg
reading "library, with threads" 1/10 3 read-rows device threads
reading netlink 1/10 3 read-rows netlink
reading "netlink, with threads" 1/10 3 read-rows netlink threads
once=$(command-cost 3 invpkg top -n 1 -I 10)
row "reading $crowd, a refresh of top" $unit \
	"$(calc "$(added "$once" command-cost 1 invpkg top -n 4 -I 10) / 3")" "$perf" 1/10
row "reading $crowd, a turn of the exporter" $unit \
	"$(calc "$(added "$(exporter 1.5)" exporter 4.5) / 3")" "$perf" 1/10
