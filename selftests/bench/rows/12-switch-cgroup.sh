# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# What "stat -G" adds to a switch between a process in the cgroup and one outside.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

name=invpkg-bench
# perf's own controller becomes active only once some other has been.
grep -q . /sys/fs/cgroup/cgroup.subtree_control || echo +pids > /sys/fs/cgroup/cgroup.subtree_control
mkdir -p /sys/fs/cgroup/$name
export BENCH_CGROUP_PROCS=/sys/fs/cgroup/$name/cgroup.procs

bare=$(switch-cost none)
theirs=$(added "$bare" perf stat -o "$scratch/perf" -a -e "{$four_events}" -G $name -- switch-cost none)
load
ours=$(added "$bare" invpkg stat -o "$scratch/ours" -e $four_events -G $name -- switch-cost none)
rmdir /sys/fs/cgroup/$name

# Both must have counted the process that joined.
grep -Eq "^ *[1-9][0-9,]* +instructions +$name" "$scratch/perf"
grep -Eq "^ *instructions +[1-9]" "$scratch/ours"
row "added to a switch into or out of a cgroup" $unit "$ours" "$theirs" 1/10
