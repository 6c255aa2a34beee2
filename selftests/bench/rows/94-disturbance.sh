# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --cache-model --icount --cpus 1
# emulated-only
#
# How much recording raises the modelled L1 misses of a target on the same CPU.
# Without --icount a millisecond is the host's, and holds a fraction of a millisecond's work.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# Which lines collide depends on addresses, so these must be the same in every run.
randomise=$(cat /proc/sys/kernel/randomize_va_space)
echo 0 > /proc/sys/kernel/randomize_va_space

# misses [RECORDER...]: the target's own misses, which a perf of its own counts. The first run
# is left out, as it reads its programs from the disk. The figure is the mean of the other four.
misses() {
	for _ in 0 1 2 3 4; do
		"$@" perf stat -x , -e r3:u -o "$scratch/misses" -- gzip -c /bin/bash > /dev/null 2>&1
		cat "$scratch/misses" && rm "$scratch/misses"
	done | awk -F , '$3 ~ /^r3/ && runs++ { sum += $1 } END { if (runs == 5) print sum / 4 }' OFMT=%.0f
}

rise() {
	calc "100 * ($(misses "$@") / $bare - 1)"
}

bare=$(misses)
perf=$(rise perf record -e cycles -c 250007 -o "$scratch/perf.data" --)
load
row "L1 misses added by record --no-samples" % \
	"$(rise invpkg record -f --no-samples -e $four_events -o "$scratch/run" --)" - 5
row "L1 misses added by record" % \
	"$(rise invpkg record -f -e cycles -c 250007 -o "$scratch/run" --)" "$perf" 1
echo "$randomise" > /proc/sys/kernel/randomize_va_space
