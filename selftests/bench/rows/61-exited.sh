# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Having the final counts of processes: as each one exits, and afterwards.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

bare=$(low_pids vfork-cost none)
# This is how perf keeps each task's counts without sampling.
perf=$(added "$bare" low_pids perf record -q -s -n -e $four_events -o "$scratch/perf.data" -- \
	vfork-cost none)
load
row "added to vfork and exit, with watch --csv" $unit \
	"$(added "$bare" low_pids invpkg watch --csv -o "$scratch/watch" -- vfork-cost none)" "$perf" 1

# per_exited COMMAND...: what each exited process adds to the command.
per_exited() {
	load
	before=$(command-cost 3 "$@")
	stages children "$count"
	calc "$(added "$before" command-cost 3 "$@") / $count"
}

export BENCH_METER=work
for count in 300 4000; do
	row "each of $count exited processes, ps --exited" $unit "$(per_exited invpkg ps --exited)" -
	row "each of $count exited processes, library" $unit "$(per_exited read-rows device exited)" -
done
