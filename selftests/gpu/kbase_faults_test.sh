#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --kbase jm
# board-all: --icount --kbase jm
#
# What kbase can do wrong lowers coverage or is refused, with the cause. Only the
# stand-in has these faults, and the log of the truth that the counts are held against.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/lib/kbase.sh
. "$(dirname "$0")/../lib/kbase.sh"

debug=/sys/kernel/debug/mali0

# check_truth NAME FILTER: as check_gpu, with truth as a process's texture cycles in the log.
check_truth() {
	check_gpu "$1" "def truth: \$log[.pid | tostring]; $2" --argjson log \
		"{$(awk '{ printf "%s\"%s\":%s", (NR > 1 ? "," : ""), $1, $5 }' $debug/truth)}"
}

# during COMMAND: runs it while two processes work, of which one has no texture work.
during() {
	stat_json -e "$units" -- sh -c 'kbase-jobs texture 0 100 4000 9000 &
		kbase-jobs arithmetic 1 100 2000 9700 & sleep 0.1; '"$1"'; wait'
}

# check_loss NAME CAUSE
check_loss() {
	check_truth "$1" "noted(\"uncounted: $2\") and
		(jobs | length == 2 and all((texture.value // 0) <= truth)) and
		(.total | texture | .value > 0 and .value + .shared < 200e6 and .coverage < 1)"
}

load_module
echo 300 > $standin/dump_us
during true
echo 0 > $standin/dump_us
check_truth "a dump that comes long after its time credits nobody with another's work" '
	([jobs[] | truth] | sort) == [0, 200e6] and all(jobs[]; truth as $n | texture | bounds($n)) and
	(.total | texture.value + texture.shared == 200e6)'

during "echo 1 > $standin/drop_packet"
check_loss "a lost packet" "packets of kbase's timeline"
during "echo 1 > $standin/bad_packet"
check_loss "a malformed packet" "packets of kbase's timeline"
during "for i in 1 2 3 4 5; do echo 1 > $standin/failed_sample; sleep 0.002; done"
check_loss "a failed sample" "kbase gave a failed or malformed sample"
during "for i in 1 2 3 4 5; do echo 1 > $standin/bad_sample; sleep 0.002; done"
check_loss "a sample that points outside the ring" "kbase gave a failed or malformed sample"
during "for i in 1 2 3 4 5; do echo 1 > $debug/quirks_sc; sleep 0.002; done"
check_loss "a reset" "the GPU was reset"

start invpkg stat -e "$units" -a -o /dev/null
wait_until is_set power_policy always_on
stat_json -e "$units" -- kbase-jobs texture 0 10 1000 0
check_gpu "a second reader is given the whole GPU, with the cause" '(.total | core.value == null) and
	(.whole_gpu | core.value == 10e6) and noted("another program is reading")'
stop_all
wait_until is_set power_policy coarse_demand

rm -f "$json"
as_user 1000 invpkg stat --json -o "$json" -e "$units" -- kbase-jobs texture 0 10 1000 3000
check_gpu "counts that the power policy has cut are marked" '
	(.whole_gpu | core | .value < 10e6 and .value > 9e6 and .coverage < 1) and noted("too low")'

stat_json -e "$units" -- unshare --pid --fork kbase-jobs texture 0 10 1000 0
check_gpu "a process in a pid namespace is found" 'jobs[0] | core | exactly(10e6)'
unshare --pid --fork --mount-proc invpkg stat --json -o "$json" -e "$units" -- \
	kbase-jobs texture 0 10 4000 0
check_gpu "and so it is from within one, where kbase's pids mean nothing" 'jobs[0] | core | exactly(40e6)'

unload_module
as_on_a_phone invpkg stat --json -o "$json" -e "$units" -- \
	sh -c 'kill -STOP $PPID; kbase-jobs texture 0 10 1000 0; kill -CONT $PPID'
check_gpu "the work of a process that was never seen alive is shared, and not 0" '
	(.total | core | .value == null and .shared == 10e6) and noted("before it could be identified") and
	(.processes[] | select(.comm == "sh") | core.value == null)'

# A refusal takes three such samples, and one comes every 10 ms. Fewer only lose their counts.
echo 1 > $standin/stale
check_fails "stale samples are refused, even of a GPU that is never idle" "samples are stale" \
	as_on_a_phone invpkg stat -e "$units" -- kbase-jobs texture 0 100 1000 0
check_fails "and of one that is" "samples are stale" \
	as_on_a_phone invpkg stat -e "$units" -- kbase-jobs texture 0 20 1000 30000
echo 0 > $standin/stale
echo 1 > $standin/frozen
check_fails "and samples that never show a job" "samples are stale" \
	as_on_a_phone invpkg stat -e "$units" -- kbase-jobs texture 0 5 1000 30000
echo 0 > $standin/frozen
echo 1 > $standin/incoherent
check_fails "r50p0 on a GPU that is not coherent is refused by name" "r50p0 gives stale counts" \
	as_on_a_phone invpkg stat -e "$units" -- true
echo 0 > $standin/incoherent
echo 1 > $standin/bad_list
check_fails "a malformed list of blocks is refused" "description of the GPU is malformed" \
	as_on_a_phone invpkg stat -e "$units" -- true
echo 1 > $standin/old
check_fails "and an old kbase, by name" "kbase r32p1 is too old" as_on_a_phone invpkg stat -e "$units" -- true
echo 0 > $standin/old
wait_until is_set power_policy coarse_demand
finish
