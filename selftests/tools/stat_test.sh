#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --big-little
# board-all: --icount --idle --big-little
#
# invpkg stat. "loop N" executes exactly N instructions in user mode; a shell
# that forks it adds a few thousand before the exec.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

load_module && unload_module
output=$(invpkg stat -- true 2>&1)
check_match "loading says which counters that takes" "holds [24] counters.*cycles, instr" "$output"
check_match "and how to give them back" "rmmod invpkg" "$output"

stat_json -e instructions:u,DTLB_WALK -- taskset -c 2 loop 2000000
check_json "the JSON has its documented shape" '.format == 1 and .elapsed_ns > 0 and
	.repeats == 1 and (.runs | length) == 1 and .clocks.cpu_hz["cortex-a72"] > 0 and
	.total.core_types["cortex-a72"].metrics.ipc.estimate == false and
	.total.counts["instructions:u"].coverage == 1 and
	(.total.counts.DTLB_WALK | .value == null and (.reason | test("Cortex-A"))) and
	(.processes | length == 1 and (.[0] | .comm == "loop" and .exited and
	 .threads[0].tid == .pid and (.core_types["cortex-a72"] | user) >= 2000000))'

stat_json -M gpu -- true
check_json "with no GPU, its figures are absent and the CPU's are there" '.total.counts.cycles.value > 0
	and (.total.metrics.gpu_active | .value == null and (.reason | test("no Mali")))'

invpkg stat -e instructions:u -- sh -c 'echo out; loop 1200000' > "$scratch/out" 2> "$scratch/err"
check_equal "a table leaves standard output to the command" out "$(cat "$scratch/out")"
check_match "and lists the processes" "[ ~]1,20[0-9],[0-9]{3} .* loop" "$(cat "$scratch/err")"
invpkg stat --json -e instructions:u -- sh -c 'echo out; loop 1000000; loop 3000000; exit 7' \
	> "$json" 2> "$scratch/err"
check_equal "the exit status is the command's" 7 $?
check_equal "beside JSON, the command's output moves aside" out "$(cat "$scratch/err")"
check_json "processes come in order and sum to the total" '(.processes[1] | user | near(1e6; 1e4))
	and (.processes[2] | user | near(3e6; 1e4)) and .processes[0].exit_status == 7 and
	([.processes[] | user] | add) == (.total | user)'

# One perf event serves one kind of core.
tree='i=0; while [ $i -lt 500 ]; do loop 100000; i=$((i + 1)); done'
stat_json -e instructions:u -- taskset -c 2 perf stat -x, -o "$scratch/perf" \
	-e armv8_cortex_a72/inst_retired/u -- sh -c "$tree"
check_json "500 children and their shell sum to what perf stat counts" '.processes[1:] |
	map(user) | length == 501 and add >= 5e7 and (add | near($perf; $perf / 1000))' \
	--argjson perf "$(awk -F, '/inst_retired/ { print $1 }' "$scratch/perf")"

check_match "CSV has the total" '^total,,,,,,,,,,,50[0-2][0-9],1.0,' \
	"$(invpkg stat --csv -e instructions:u -- loop 5000)"

stat_json -- sh -c 'kill -KILL $$'
check_equal "a signal gives the shell's status" 137 $?
invpkg stat -- "$scratch/missing" 2> /dev/null
check_equal "so does a missing command" 127 $?
invpkg stat -- "$scratch" 2> /dev/null
check_equal "and one that cannot be run" 126 $?
check_fails "a mistyped event gets the nearest name" "instructions" invpkg stat -e instuctions true
check_fails "a failed write is an error" "No space left" invpkg stat -o /dev/full -- true
echo kept > "$scratch/kept"
check_fails "a missing process is named" "no process 999999" invpkg stat -p 999999 -o "$scratch/kept"
check_equal "and costs no file" kept "$(cat "$scratch/kept")"

stat_json -- sh -c 'sleep 1000 & echo $! > $0' "$scratch/orphan"
kill "$(cat "$scratch/orphan")"
check_json "an orphan does not hold stat up, and is pointed out" \
	'[.processes[].exited] == [true, false] and (.notes[0] | test("still running"))'
stat_json -i -- sh -c 'loop 1000; loop 1000'
check_json "-i leaves out the children" '.processes | length == 1'
check_equal "--user runs the command as that user" "1000 1000 user" \
	"$(stat_json --user user -- sh -c 'echo $(id -u) $(id -G) $USER')"
check_fails "who must exist" "no user 'nobody2'" invpkg stat --user nobody2 -- true

# On one CPU, as under --icount a busy CPU can keep the others from running.
taskset -c 0 invpkg stat --json -o "$json" -I 1 -e instructions:u -- loop 200000000
check_json "intervals join, and sum exactly to the total" '.intervals as $all |
	($all | length) > 2 and $all[0].start_ns == 0 and $all[-1].end_ns == .elapsed_ns and
	all(range(1; $all | length); $all[.].start_ns == $all[. - 1].end_ns) and
	([$all[] | user] | add) == (.total | user) and (.total | user | near(200000000; 20))'

# The command goes on once an interval has been printed, which is after the delay.
stat_json -D 50 -I 50 -e instructions:u -- sh -c 'until grep -q end_ns "$0"; do sleep 0.05; done
	exec loop 7000000' "$json"
check_json "-D counts what comes after the delay" '(.total | user) >= 7000000 and
	([.processes[] | user] | add) == (.total | user)'
stat_json -D 1000000 -e instructions:u -- loop 7000000
check_json "and nothing before it" '(.total | user) == 0 and .processes == [] and .notes != []'

# Three runs of 1, 2 and 3 million: a mean of 2 and a deviation of 1.
echo 1 > "$scratch/n"
stat_json -r 3 -e instructions:u -- sh -c 'read n < $0; echo $((n + 1)) > $0
	exec loop ${n}00000000' "$scratch/n"
check_json "-r gives the mean and the spread" '.repeats == 3 and (.total | user | near(2e8; 1e6))
	and (.total.counts["instructions:u"].stddev | near(1e8; 1e4))'

# A target that waits at a gate, so that all of its loop falls within the count.
mkfifo "$scratch/gate"
for option in -p -t; do
	start sh -c 'read go < $0; exec loop 50000000' "$scratch/gate"
	target=$!
	start invpkg stat --json -o "$json" -e instructions:u $option $target
	wait_until is_polling $!
	echo > "$scratch/gate"
	wait $!
	check_json "$option follows a running target to its end" '.processes[0].pid == $pid and
		.processes[0].exited and (.total | user | near(5.1e7; 1e6))' --argjson pid $target
done

start invpkg stat --json -o "$json" -p 1,$$
wait_until is_polling $!
kill -INT $!
wait $!
check_equal "SIGINT ends a count of running processes" 0 $?
check_json "with a row for each" '[.processes[].pid] | contains([1, $pid])' --argjson pid $$
start invpkg stat --json -o "$json" -- sleep 1000
wait_until is_polling $!
kill -TERM $!
wait $!
check_equal "SIGTERM is passed on to a command" 143 $?
check_json "whose counts are still printed" '.processes[0].signal == 15'

stat_json -a -e instructions:u -- loop 3000000
check_json "-a has every process, and idle" 'any(.processes[]; .kind == "idle") and
	any(.processes[]; .comm == "loop" and user >= 3000000) and
	([.processes[] | user] | add) == (.total | user)'

chmod 666 /dev/invpkg
check_match "a user counts their own command" '^total,,,,,,,,,,,50[0-2][0-9],1.0,' \
	"$(as_user 1000 invpkg stat --csv -e instructions:u -- loop 5000)"
check_fails "but not root's" "no permission to count process 1" as_user 1000 invpkg stat -p 1
check_fails "nor everything" "CAP_PERFMON" as_user 1000 invpkg stat -a -- true
finish
