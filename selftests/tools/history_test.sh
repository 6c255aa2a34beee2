#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# shellcheck disable=SC2016,SC2317
#
# invpkg history on the module, against loops of known length.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module events=cycles,instructions:u

file=$scratch/h.db
query() { invpkg history --file "$file" --json "$@" > "$json"; }

# As the systemd unit runs it: root with one capability.
serve() {
	start setpriv --bounding-set -all,+perfmon invpkg history --record --file "$file"
	recorder=$!
	wait_until is_polling $recorder
}

serve
check_fails "one history has one recorder" 'already being recorded' invpkg history --record --file "$file"
for _ in 1 2 3 4 5; do
	loop 1000000
done
gpu-jobs --frames 7 --quiet
mkdir /sys/fs/cgroup/one
stages spin 3000000 join /sys/fs/cgroup/one name second spin 5000000 exec loop 7000000
query --from -1m
check_json "it is read while it is written, with each short process and its command line" \
	'[.processes[] | select(.command == "loop 1000000" and .exited and (user | near(1000000; 100)))] | length == 5'
check_json "and the GPU's jobs" 'any(.processes[]; .comm == "gpu-jobs" and .counts["gpu.jobs"].value == 7)'
check_json "counts go to the name and cgroup that made them" \
	'any(.processes[]; .comm == "stages" and .cgroup_path == "/" and (user | near(3150000; 150000))) and
	 any(.processes[]; .comm == "second" and .cgroup_path == "/one" and (user | near(5025000; 25000))) and
	 any(.processes[]; .command == "loop 7000000" and .cgroup_path == "/one" and (user | near(7000000; 100)))'
rmdir /sys/fs/cgroup/one

# shellcheck disable=SC2046
stages $(seq -f 'name brief%g spin 100000' 40) name last
query --from -1m
check_json "even through 40 names in a few milliseconds" \
	'[.processes[] | select((.comm | test("^brief[0-9]")) and (user | near(102000; 2000)))] | length == 40'

# The socket holds a few hundred rows, as the recorder may not raise its limit.
kill -STOP $recorder
stages name burst children 1000
stages name early spin 3000000 name late spin 5000000
kill -CONT $recorder
query --from -1m
check_json "a change of name gets through a socket that exits have filled" \
	'any(.processes[]; .comm == "early" and (user | near(3025000; 25000)))'
check_json "a recorder that is held up misses none of 1,000 exits" \
	'[.processes[] | select(.comm == "burst" and .exited)] | length == 1001'

# The recorder first hears of each cgroup when it is gone. The second has too long a path to keep.
kill -STOP $recorder
for job in brief "$(printf %0250d 0)"; do
	mkdir "/sys/fs/cgroup/$job"
	stages join "/sys/fs/cgroup/$job" spin 4000000
	rmdir "/sys/fs/cgroup/$job"
done
kill -CONT $recorder
query --by cgroup
check_json "a cgroup that is removed at once keeps its path, or has none" \
	'[.processes[] | select(user | near(4025000; 25000)).cgroup] | sort == ["(unknown)", "/brief"]'

kill -KILL $recorder
wait $recorder
serve
loop 2000000
kill $recorder
check "a signal ends it with status 0" wait $recorder
query --by comm
check_json "what was read survives SIGKILL, and a restart adds to it" \
	'.processes[] | select(.comm == "loop") | .nr_processes == 7 and (user | near(14000000; 700))'
check_fails "only root can read it" 'no permission' as_user 1000 invpkg history --file "$file"

invpkg record --no-samples -o "$scratch/build" -- sh -c 'loop 1000000; loop 3000000; loop 2000000; :' 2> /dev/null
invpkg report --json --by comm "$scratch/build" > "$json"
check_json "report sums a recording by name too, with the busiest command line" \
	'any(.processes[]; .comm == "loop" and .nr_processes == 3 and .command == "loop 3000000")'
invpkg report --json --by cgroup "$scratch/build" > "$json"
check_json "and by cgroup" '[.processes[] | [.cgroup, .nr_processes]] == [["/", 4]]'

mkdir "$scratch/disk"
mount -t tmpfs -o size=4m none "$scratch/disk"
file=$scratch/disk/h.db
serve 2> "$scratch/errors"
loop 3000000
query
cat /dev/zero > "$scratch/disk/filler" 2> /dev/null
query
check_json "with the disk full, the history is still read" 'any(.processes[]; .command == "loop 3000000")'
rm "$scratch/disk/filler"
check "and the recorder goes on once there is room" wait_until grep -q 'recorded again' "$scratch/errors"
loop 4000000
query
check_json "with both sides of the gap" '[.processes[] | select(.comm == "loop")] | length == 2'
stop_all
umount "$scratch/disk"
finish
