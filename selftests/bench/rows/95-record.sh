# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Recording a timeline and samples, and reporting by function.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

cost() {
	BENCH_METER=work command-cost 1 "$@"
}

# What five more seconds of a command add leaves out the tool's start. The first run
# does not count, as it has to read the tool from the disk.
per_millisecond() {
	cost "$@" true > /dev/null
	calc "($(cost "$@" sleep 6) - $(cost "$@" sleep 1)) / 5000"
}

# A tool's start varies by a million instructions, which ten seconds spread thin.
per_busy_millisecond() {
	calc "($(cost "$@" loop 10100000000) - $(cost "$@" loop 100000000)) / 10000 - $bare"
}

bare=0
bare=$(per_busy_millisecond)
set -- perf stat -I 1 -e $four_events -o "$scratch/perf.txt" --
perf_idle=$(per_millisecond "$@")
perf_busy=$(per_busy_millisecond "$@")
load
set -- invpkg record -f --no-samples -e $four_events -o "$scratch/timeline" --
row "1 ms timeline of a sleeping program, per ms" $unit "$(per_millisecond "$@")" "$perf_idle" 1/50
row "1 ms timeline of a busy program, per ms" $unit "$(per_busy_millisecond "$@")" "$perf_busy" 1/10

# 8,000 samples of cycles in two seconds. perf keeps no timeline, so ours has the longest step.
# perf costs far more once a sample lies in the kernel, so that is not left to chance.
unload
set -- sh -c 'head -c 100M /dev/zero; exec loop 2000000000'
bare=$(cost "$@")
perf=$(calc "$(cost perf record -e cycles -c 250007 -o "$scratch/perf.data" -- "$@") - $bare")
perf_report=$(cost perf report --stdio --sort symbol -i "$scratch/perf.data")
load
for step in 100 1; do
	ours=$(cost invpkg record -f -I $step -e cycles -c 250007 -o "$scratch/samples" -- "$@")
	row "added by record, with a $step ms timeline" $unit "$(calc "$ours - $bare")" "$perf" 1
done
row "report by function" $unit "$(cost invpkg report --by function "$scratch/samples")" \
	"$perf_report" 1/2
