#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --big-little
# board-all: --kernel debug --icount --idle
# shellcheck disable=SC2016
#
# Busy time and cycles from fdinfo, on drm-sim. It reports each job's stated time
# and 800 cycles a microsecond, so every figure here is arithmetic.
. "$(dirname "$0")/../lib/ktap.sh"
modprobe drm-sim shape=panthor || { skip "fdinfo" "no drm-sim"; finish; }
load_module
cd "$scratch" || exit 1
switch=/sys/class/drm/renderD128/device/profiling

# Each count as its value, with "@" and its coverage if it is partial, or as "none".
show='def show: if .value == null then "none" elif .coverage == 1 then "\(.value)"
		else "\(.value)@\(.coverage * 100 | round)" end;
      def both: .counts | "\(.["gpu.busy_time"] | show) \(.["gpu.clock_cycles"] | show)";'
query() { jq -r "$show $1" out | xargs -d '\n'; }
total() { query '.total | both'; }
each() { query '.processes[] | select(.comm == "sim-jobs") | both'; }
reason() { query ".total.counts[\"gpu.$1\"] | .reason // .note"; }
measure() { invpkg stat --json -o out -M gpu "$@"; }

measure -- sim-jobs open 0:5:10000 wait
check_equal "with profiling off there are no figures" "none none" "$(total)"
check_match "and the reason says what switches it on" "echo 3 > $switch" "$(reason busy_time)"
check_match "as does the table" "$switch" "$(invpkg stat -M gpu -- true 2>&1)"
echo 2 > $switch
measure -- sim-jobs open 0:5:10000 wait
check_equal "time alone can be on" "50000000 none" "$(total)"

echo 3 > $switch
measure -- sh -c 'sim-jobs open 0:5:10000 wait & sim-jobs open 1:3:40000 dup wait close sleep=300; wait'
check_equal "each process is exact, whether it exits at once or closes first" \
	"50000000 40000000 120000000 96000000" "$(each)"
check_equal "and the total is their sum, marked" "170000000@100 136000000@100" "$(total)"
check_match "as they may have overlapped" 'at once' "$(reason busy_time)"
check_equal "their ratio is the clock" 800000000 "$(query '.total.metrics.gpu_clock.value | round')"
check_equal "the units stay absent" null "$(query .total.metrics.gpu_active.value)"
check "compare reads the result" invpkg compare out out

measure -- sim-jobs open 0:1:20000 wait fork 0:1:30000 wait join
check_equal "two that work through one file get no figure" "none none none none" "$(each)"
measure -- sim-jobs open sleep=50 fork 0:2:30000 wait join
check_equal "but one that only holds it is not charged" "0 0 60000000 48000000" "$(each)"

measure -- sh -c 'kill -STOP $PPID; sim-jobs open 0:1:10000 wait; kill -CONT $PPID'
check_equal "a client that came and went unseen is absent, not 0" "none none" "$(total)"

start sim-jobs open 0:7:10000 wait touch=ready await=go 0:2:50000 wait touch=done await=never
pid=$!
wait_until test -e ready
measure -p $pid -- sh -c 'touch go; until [ -e done ]; do sleep 0.05; done'
check_equal "-p leaves out what came before" "100000000 80000000" "$(total)"
measure -t $pid -- true
check_match "-t says that threads have none" 'not threads' "$(reason busy_time)"
measure -- sim-jobs open 1:1:10000 wait
check_equal "a command leaves out other processes" "10000000 8000000" "$(total)"
measure -a -- sim-jobs open 1:2:10000 wait
check_equal "-a takes all, from its start" "20000000 16000000" "$(total)"
stop_all

chmod 666 /dev/invpkg /dev/dri/renderD128
rm out
as_user 1000 invpkg stat --json -o out -M gpu -- sim-jobs open 0:5:10000 wait
check_equal "it needs no privilege" "50000000 40000000" "$(total)"
chmod 600 /dev/invpkg

invpkg record -M gpu -o run.db -- sim-jobs open 0:2:30000 wait 2> /dev/null
invpkg report --json run.db > out
check_equal "a recording has the same" "60000000 48000000" "$(each)"

rm out
start sim-jobs open await=began 0:4:50000 wait await=never
invpkg top -M gpu --json -n 5 -I 300 > out &
wait_until test -s out
touch began
wait $!
check_equal "and so has top" 200000000 \
	"$(jq -s '[.[].processes[].counts["gpu.busy_time"].value] | add' out)"
stop_all

# The driver cannot be unloaded while any file of it is open.
invpkg stat -o out -M gpu -- sh -c 'sim-jobs open 0:1:10000 wait; sleep 0.5; rmmod drm_sim'
check_equal "we let go of a client soon after its process has" 0 $?

modprobe drm-sim shape=v3d
load_module
# Until it has seen a job, the module cannot tell this driver from one without drm_sched.
measure -- true
check_equal "a command that does not open the GPU has no time on it" "0 0" "$(total)"
measure -- sh -c 'kill -STOP $PPID; sim-jobs open; kill -CONT $PPID'
check_equal "with no count of jobs, one that may have been missed is absent" "none none none none" \
	"$(total) $(each)"

measure -- sim-jobs open 1:4:20000 2:1:50000 wait
check_equal "v3d needs no switch, has no cycles, and its CPU jobs are left out" \
	"80000000 none" "$(total)"
check_match "which the reason says" 'v3d reports no cycles' "$(reason clock_cycles)"
measure -- sim-jobs open 0:2:10000 1:4:20000 wait
check_equal "engines that overlap are not added" "80000000@80 none" "$(total)"
rmmod drm_sim
finish
