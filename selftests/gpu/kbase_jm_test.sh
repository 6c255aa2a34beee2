#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --kbase jm
# board-all: --icount --kbase jm
# board-all: --kernel 5.10 --icount --kbase jm
#
# Counts on kbase's job manager. A job of N us on the two cores of a G52 is 1000 * N
# active cycles, and a texture job also 500 * N texture cycles.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/lib/kbase.sh
. "$(dirname "$0")/../lib/kbase.sh"

load_module
policy=$(setting power_policy)
check_match "doctor finds the GPU usable" "can be counted for each process" "$(invpkg doctor --gpu)"
stat_json -I 5 -e "$units,gpu.js0_jobs,instructions" -- kbase-jobs texture 0 20 1000 3000
check_gpu "one process is exact, with pauses between its jobs" '
	(.total, jobs[0] | (core | exactly(20e6)) and (texture | exactly(10e6)) and
	 (.counts["gpu.js0_jobs"] | exactly(20)) and .counts.instructions.value > 0)'
check_gpu "its intervals add up to that" '([.intervals[] | core.value] | add) == 20e6'
# kbase reads the time and the cycles up to 4 us apart, so after T the rate is known to 4 us / T.
check_gpu "its clock is known ever more closely" '(.clocks.gpu_hz | near(500e6; 2e5)) and
	([.intervals[] | select(.start_ns >= 20e6 and core.value >= 1e6) | .end_ns as $t | .counts |
	  .["gpu.clock_cycles"].value / .["gpu.busy_time"].value | near(0.5; 0.5 * 4.5e3 / ($t - 5e6))] |
	 length >= 6 and all)'
check_equal "the power policy is put back" "$policy" "$(setting power_policy)"

start kbase-jobs texture 1 100000 1000 15300
compositor=$!
wait_until has_device $compositor
stat_json --gpu-exclusive -e "$units" -- kbase-jobs arithmetic 0 5 8000 16667
check_gpu "with --gpu-exclusive a game has none of a compositor's work" '.total |
	(core | .value > 0 and bounds(40e6)) and texture.value == 0'
check "and serialize_jobs is put back too" is_set scheduling/serialize_jobs none
stat_json -e "$units" -- sh -c 'kbase-jobs arithmetic 0 1 200000 0 & kbase-jobs arithmetic 1 20 2000 0; wait'
check_gpu "a total is marked where two of the target's overlap with a third" '
	.total.counts["gpu.busy_time"] | .coverage < 1 and (.reason | test("at once"))'
stat_json -e "$units" -- sleep 0.1
check_gpu "a command that does not use the GPU is given none of it" '.total | core | exactly(0)'
stat_json -e "$units" -p $compositor -- sleep 0.1
check_gpu "a running process can be counted" '.total | core.value > 4e6 and
	(2 * texture.value - core.value | near(0; 100))'
stop_all

for slots in "0 1" "1 1"; do
	stat_json -e "$units" -- sh -c "kbase-jobs arithmetic ${slots% *} 20 3000 5000 &
		kbase-jobs texture ${slots#* } 30 2000 4100; wait"
	check_gpu "two processes on slots $slots: own and shared make up the truth" '
		(.total | core.value + core.shared == 120e6 and texture.value + texture.shared == 30e6) and
		(jobs | length == 2 and all(core | bounds(60e6) and .shared > 0)) and
		([jobs[] | texture.value // 0] | min == 0)'
done

# A job of 100 ms begins and ends within one of 300 ms, on the other slot.
nested='kbase-jobs arithmetic 0 1 300000 0 & sleep 0.03; kbase-jobs texture 1 1 100000 0; wait'
once='(.total.counts["gpu.busy_time"] | .coverage == 1 and (.value | near(300e6; 1e6))) and
	(.total.metrics.gpu_clock.value | near(500e6; 1e5)) and
	([jobs[].counts["gpu.busy_time"].value] | add | near(400e6; 1e6))'
stat_json -M gpu -- sh -c "$nested"
check_gpu "a total's busy time has an overlap once" "$once"
invpkg record -o "$scratch/nested.db" -M gpu -- sh -c "$nested" 2> /dev/null
invpkg report --json -o "$json" "$scratch/nested.db"
check_gpu "and so has a recording's" "$once"

# The stream does not tell of a job that is older than itself.
start kbase-jobs texture 0 1 400000 0
wait_until has_device $!
stat_json -e "$units" -- kbase-jobs arithmetic 1 5 2000 0
check_gpu "a job from before the start is not credited to the target" '.total |
	(texture.value // 0) == 0 and texture.shared > 0 and (core | bounds(10e6))'
stop_all

# While nobody reads, these jobs' messages overrun kbase's ring of 512 KiB.
stat_json -e "$units" -- sh -c 'kbase-jobs texture 0 4000 10 0 & sleep 0.01; kill -STOP $PPID
	wait; kill -CONT $PPID; sleep 0.6; kbase-jobs texture 0 5 1000 0'
check_gpu "an overrun of the stream lowers coverage, and counting goes on" '
	noted("uncounted: packets") and (.total | core.coverage < 1) and (jobs[1] | core | exactly(5e6))'

start invpkg stat --gpu-exclusive -e "$units" -a -o /dev/null
wait_until is_set scheduling/serialize_jobs full
check "always_on is held while counting" is_set power_policy always_on
check_fails "a second reader cannot have --gpu-exclusive" "another program is reading" \
	invpkg stat --gpu-exclusive -e "$units" -- true
stop_all
check "after SIGKILL the power policy is put back" wait_until is_set power_policy "$policy"
check "and so is serialize_jobs" wait_until is_set scheduling/serialize_jobs none

service=/sys/fs/cgroup/service
mkdir $service
start sh -c "echo 0 > $service/cgroup.procs; exec invpkg stat -e $units -a -o /dev/null"
wait_until is_set power_policy always_on
# Linux 5.10 has no cgroup.kill. The youngest goes first, so a keeper that was here could not act.
sort -nr $service/cgroup.procs | xargs kill -KILL
check "as it is when a whole cgroup is killed" wait_until is_set power_policy "$policy"
stop_all
rmdir $service

recording=$scratch/game.db
invpkg record -o "$recording" -M gpu -- kbase-jobs texture 0 10 4000 0 2> /dev/null
invpkg report --json -o "$json" "$recording"
check_gpu "a recording has the same counts" '.total | (core | exactly(40e6)) and (texture | exactly(20e6))'
check_lacks "and no kernel address of kbase's" 'ffff[0-9a-f]{12}' \
	"$(invpkg record -f --no-samples -o "$recording" -M gpu -- kbase-jobs texture 0 10 4000 0 2> /dev/null
	   sqlite3 "$recording" .dump | grep -v '^CREATE')"
invpkg record --no-samples -o "$scratch/less.db" -M gpu -- kbase-jobs texture 0 10 2000 0 2> /dev/null
check_match "compare sees half the work" '[Tt]exture.*-50' "$(invpkg compare "$recording" "$scratch/less.db")"

start kbase-jobs texture 0 100000 1000 4000
wait_until has_device $!
invpkg top --json -n 1 -I 200 -e "$units" -o "$json" 2> /dev/null
check_gpu "top has the process" 'jobs[0] | core.value | near(50e6; 3e6)'
stop_all

unload_module
as_on_a_phone invpkg stat --json -o "$json" -M gpu -- sh -c '(kbase-jobs texture 0 10 4000 0 &); sleep 0.2'
check_gpu "with no module and no debugfs, even an orphan is exact" '
	(.total, jobs[0] | core | exactly(40e6))'
check_gpu "and the CPU's counts are absent, with the reason" '
	(.total, jobs[0] | .counts.cycles | .value == null and (.reason | test("module is not loaded")))'
as_on_a_phone invpkg record -f -o "$recording" -- kbase-jobs texture 0 10 4000 0 2> /dev/null
invpkg report --json -o "$json" "$recording"
check_gpu "record works there too" '.total | (core | exactly(40e6)) and .counts.cycles.value == null'
check_fails "there, counting only the CPU is refused" "add -M gpu" as_on_a_phone invpkg stat -- true
finish
