# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# The gate of "compare", on results with few and with many processes.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

export BENCH_METER=work

# gate CHILDREN
gate() {
	for side in a b; do
		invpkg stat -r 3 --json -e $four_events -o "$scratch/$side" -- stages children "$1"
	done
	command-cost 1 invpkg compare --markdown --fail-above instructions=50 "$scratch/a" "$scratch/b"
}

load
row "gate, one process" $unit "$(gate 0)" -
some=$(gate 50)
row "gate, 500 processes against 50" $unit "$(gate 500)" "$some" 10
