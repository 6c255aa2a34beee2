#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# record and stat -I lose no interval while they are stopped, on the CPU or the GPU.
# shellcheck disable=SC2016 # The dollars are jq's, and the inner shell's.
. "$(dirname "$0")/../lib/ktap.sh"
load_module
cd "$scratch" || exit

# The command stops its parent, which is the tool, for as long as it works.
stopped='kill -STOP $PPID; "$@"; kill -CONT $PPID'
lengths='[.intervals[:-1][] | .end_ns - .start_ns] | unique'

# The emulator runs one CPU at a time. While the second works, the first stands still for
# a whole step, which no real CPU does, and the module rightly merges those intervals.
online=/sys/devices/system/cpu/cpu1/online
echo 0 > $online

invpkg stat --json -I 1 -e task-clock,instructions -- sh -c "$stopped" sh loop 50000000 > stat.json
check_equal "a stopped stat has every interval" "[1000000]" "$(jq -c "$lengths" stat.json)"
check_between "the loop's 50 million instructions fill 50 of them" 48 56 \
	"$(jq '[.intervals[] | select(.counts.instructions.value > 900000)] | length' stat.json)"
check_equal "they sum to the total" true "$(jq '
	([.intervals[].counts.instructions.value] | add) == .total.counts.instructions.value' stat.json)"

# The first thread's counts are its process's for 300 ms, and then there is a second.
invpkg record -o two --no-samples -e instructions:u -- stages spin 300000000 thread 20000000 spin 30000000
# millions OPTION...: the instructions of the process, and then of each thread.
millions() {
	invpkg report two --json "$@" 2> /dev/null |
		jq -c '[.processes[0] | ., .threads[] | .counts["instructions:u"].value / 1e6 | round]'
}
check_equal "each thread has its own loops, and the process both's" "[350,330,20]" "$(millions)"
check_match "a sole thread has its process's part of a window" '^\[(9[89]|100),\1\]$' \
	"$(millions --from 110ms --to 210ms)"

# The GPU's clock is 500 MHz, and 30 jobs of 4 ms take half of the time.
check "a stopped recorder" invpkg record -o gpu --no-samples -M gpu -- sh -c "$stopped" sh \
	gpu-jobs --frames 30 --rate 125 --slot 0 --us 4000 --read-bytes 640000 --quiet
invpkg report gpu --json -I 1 > gpu.json
check_equal "has every interval" "[1000000]" "$(jq -c "$lengths" gpu.json)"
check_between "the busiest has the cycles of 1 ms" 499000 501000 \
	"$(jq '[.intervals[].counts["gpu.gpu_active"].value] | max' gpu.json)"
check_between "each job fills three of them or four" 90 120 \
	"$(jq '[.intervals[] | select(.counts["gpu.gpu_active"].value > 499000)] | length' gpu.json)"
check_equal "they sum to the jobs' bytes" 19200000 \
	"$(jq '[.intervals[].metrics.external_read_bytes.value] | add' gpu.json)"

invpkg export --trace gpu > trace.json
jobs='[.traceEvents[] | select(.name == "GPU queue 0: job").ts] | [range(0; length; 2) as $i | .[$i + 1] - .[$i]]'
check_equal "the trace has a slice of 4 ms for each job" "30 true" \
	"$(jq -r "$jobs"' | "\(length) \(all(. > 3900 and . < 4200))"' trace.json)"
check_match "and the page a lane of them" '>[.w]*j{3,5}[.w]+k{3,5}' \
	"$(invpkg report gpu --html | grep -a -A1 'GPU jobs of gpu-jobs')"

echo 1 > $online
invpkg stat -a --json -I 1 -e task-clock -- sh -c "echo 0 > $online; sleep 0.3; echo 1 > $online" > all.json
check_between "no interval holds more than the two CPUs' time, though one goes offline" 1.99 2.01 \
	"$(jq '[.intervals[:-1][] | .counts["task-clock"].value / (.end_ns - .start_ns)] | max' all.json)"

invpkg record -o rest --no-samples -- sleep 2
check_between "the recorder wakes at most 20 times a second" 1 40 \
	"$(invpkg report rest --json | jq .recording.recorder_wakeups)"
check_equal "and a sleeping program has every interval" "[1000000] true" \
	"$(invpkg report rest --json -I 1 | jq -jc "($lengths), \" \", (.intervals | length > 2000)")"
invpkg record -o sampled -- loop 1000000000
check_between "so it does with samples of a busy program, even in its first second" 1 20 \
	"$(invpkg report sampled --json | jq .recording.recorder_wakeups)"
check_match "the report has its share" "The recorder took" "$(invpkg report rest)"

echo +memory > /sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/timeline
check_between "the buffer of 4 MB is charged to the user's cgroup" 4194304 5000000 "$(stages \
	join /sys/fs/cgroup/timeline exec invpkg stat -I 1 -o /dev/null -- \
	awk '$1 == "vmalloc" { print $2 }' /sys/fs/cgroup/timeline/memory.stat)"
rmdir /sys/fs/cgroup/timeline
echo -memory > /sys/fs/cgroup/cgroup.subtree_control

# The recording ends while the first thread, whose name is the process's, is asleep.
mkfifo spinning
invpkg record -o asleep --no-samples -- sh -c 'python3 -c "$0" > spinning & read -r _ < spinning
	sleep 0.15; echo $! > pid' 'import threading
def spin():
    print(flush=True)
    while True: pass
threading.Thread(target=spin).start()'
kill "$(cat pid)"
check_equal "a process keeps its name while only other threads run" python3 \
	"$(invpkg report asleep --json | jq -r ".processes[] | select(.pid == $(cat pid)).comm")"

finish
