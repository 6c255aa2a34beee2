# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: host
# emulated-only
#
# Reports on a synthetic recording of eight busy CPUs. Ten minutes of it hold
# 4.8 million points and 38 million samples, spread evenly over 20,000 lines.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

top=${0%/*}/../../..
out=$(realpath "${O:-$top/build}")
make -s -C "$top/selftests" O="$out" "$out/selftests/unit/synth-recording" >&2
"$out/selftests/unit/synth-recording" "$scratch/1" 60 8
"$out/selftests/unit/synth-recording" "$scratch/10" 600 8

# measure MINUTES OPTION...: sets $ms of CPU time, which other load disturbs least, and $mb.
measure() {
	measure_file=$scratch/$1
	shift
	command time -f '%U %S %M' -o "$scratch/time" \
		"$out/tools/bin/invpkg" report "$measure_file" "$@" > /dev/null
	ms=$(awk '{ print 1000 * ($1 + $2) }' "$scratch/time")
	mb=$(awk '{ print $3 / 1024 }' "$scratch/time")
}

for by in process thread region function line; do
	measure 10 --by $by
	row "report by $by, ten minutes" ms "$ms" - 2000
	row "report by $by, ten minutes" MB "$mb" - 200
done
long=$ms
measure 1 --by line
row "report by line, ten minutes against one" ms "$long" "$ms" 10
