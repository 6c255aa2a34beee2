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

# misses [RECORDER...]: the target's own misses, which a perf of its own counts.
misses() {
	"$@" perf stat -x , -e r3:u -o "$scratch/misses" -- gzip -c /bin/bash > /dev/null 2>&1
	awk -F , '$3 ~ /^r3/ { print $1 }' "$scratch/misses"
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
