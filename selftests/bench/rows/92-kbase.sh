# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1 --kbase jm
# emulated-only
#
# What counting on kbase costs, the driver's part of a sample included.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# elapsed_us STAT-ARGUMENT...
elapsed_us() {
	invpkg stat --json -o "$scratch/json" "$@"
	jq '.elapsed_ns / 1000' "$scratch/json"
}

# The nanoseconds that a process's threads have run, which are instructions here.
run_ns() {
	awk '{ sum += $1 } END { printf "%.0f\n", sum }' "/proc/$1"/task/*/schedstat
}

# uncovered [OPTION]
uncovered() {
	invpkg stat --json -o "$scratch/json" -M gpu "$@" -- kbase-jobs arithmetic 0 60 8000 16667
	jq '100 - 100 * .total.counts["gpu.exec_core_active"].coverage' "$scratch/json"
}

load
one='kbase-jobs arithmetic 0 2000 1000 0'
# shellcheck disable=SC2086
row "kbase, one process, a job at a time" us "$(elapsed_us -M gpu -- $one)" \
	"$(elapsed_us -e task-clock -- $one)" 1.01

kbase-jobs texture 1 100000 1000 15300 &
compositor=$!
row "kbase, 8 ms game beside a compositor, not covered" % "$(uncovered)" - 25
row "  the same, exclusive" % "$(uncovered --gpu-exclusive)" - 5

# With two processes on the GPU there are 2,000 samples a second.
invpkg stat -M gpu -o /dev/null -- kbase-jobs arithmetic 0 120 8000 16667 &
sleep 0.5
before=$(run_ns $!)
sleep 1
after=$(run_ns $!)
wait $!
kill $compositor
row "kbase, a sample, with its booking" instructions "$(calc "($after - $before) / 2000")" - 40000
