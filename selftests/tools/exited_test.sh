#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --gpu t860 --icount
# shellcheck disable=SC2016,SC2317
#
# What the module remembers of exited processes, and of their earlier names.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module events=cycles,instructions:u
chmod 666 /dev/invpkg

# named NAME [COMMAND...]: $json gets the rows with that name, as the command's user sees them.
named() {
	name=$1
	shift
	"$@" invpkg ps --exited --json | jq --arg name "$name" '[.processes[] | select(.comm == $name)]' > "$json"
}

for name in first mine other inner; do
	ln -s "$(command -v loop)" "$scratch/$name"
done

"$scratch/first" 10000000
named first
check_json "an exited process keeps its counts" \
	'length == 1 and (.[0] | .exited and .exit_status == 0 and (user | near(10010000; 10000)))'
invpkg ps --json > "$json"
check_json "but only for --exited" 'all(.processes[]; .comm != "first")'
invpkg ps --exited --json > "$json"
check_json "and they leave the sum of the exited" \
	'.processes[] | select(.kind == "exited") | user == 0'
check_match "ps says how long ago it ended" ' [0-9.]+ m?s ago .* first$' "$(invpkg ps --exited)"
"$scratch/inner" 900000000
check_match "and so does top, the busiest first" '^Ended lately: inner [0-9.]+ m?s ago \([0-9.]+ m?s CPU\)' \
	"$(invpkg top -n 1 -I 100)"
gpu-jobs --frames 7 --quiet
named gpu-jobs
check_json "its GPU jobs stay too" '.[0].counts["gpu.jobs"].value == 7'

as_user 1000 "$scratch/mine" 2000000
as_user 1001 "$scratch/other" 2000000
named mine as_user 1000
check_json "a user sees its own, without their time as root" \
	'length == 1 and (.[0] | .withheld and (user | near(2010000; 10000)))'
named mine
check_json "root sees them once, and whole" 'length == 1 and (.[0] | user > 2050000)'
named other as_user 1000
check_json "nobody sees another user's" 'length == 0'
named first as_user 1000
check_json "nor root's" 'length == 0'
as_user 1000 stages undumpable
named stages as_user 1000
check_json "nor one that made itself undumpable" 'length == 0'

unshare --pid --fork sh -c '"$0" 1000; invpkg ps --exited --json' "$scratch/inner" > "$json"
check_json "a pid namespace sees only its own, by its numbers" \
	'[.processes[] | select(.exited) | [.comm, .pid, .ppid]] == [["inner", 2, 1]]'
unshare --pid --fork invpkg ps --exited --json > "$json"
check_json "and none of an earlier namespace" 'all(.processes[]; .exited | not)'

file=$scratch/invpkg.prom
instructions() {
	grep -F "invpkg_cpu_events_total{$1," "$file" | grep -F instructions:u | awk '{ printf "%.0f\n", $NF }'
}
# exported BY COMMAND...: the exporter takes no reading while the command runs.
exported() {
	rm -f "$file"
	start invpkg export --prometheus -o "$file" -I 600000 --by "$1"
	exporter=$!
	shift
	wait_until test -s "$file"
	"$@"
	kill "$exporter"
	wait "$exporter"
}

exported comm stages spin 3000000 name second spin 5000000 exec "$scratch/first" 7000000
check_between "counts stay with the name before a rename" 3000000 3300000 "$(instructions 'comm="stages"')"
check_between "and before an exec" 5000000 5050000 "$(instructions 'comm="second"')"
check_between "and the new program has only its own" 7000000 7020000 "$(instructions 'comm="first"')"

# At real-time priority these keep the module's worker from running until they have ended.
for cpus in 0 0,1; do
	exported comm chrt -f 1 taskset -c $cpus stages partner 3000000 name second partner 5000000 \
		name third partner 7000000
	check_between "on CPUs $cpus, another thread's counts stay with the old name" 3000000 3300000 \
		"$(instructions 'comm="stages"')"
	check_between "and the next name has only its own" 5000000 5050000 "$(instructions 'comm="second"')"
	check_between "and so has the last" 7000000 7050000 "$(instructions 'comm="third"')"
done
exported comm stages thread 3000000 name second thread 5000000 name third
check_between "a thread that has ended counts once" 5000000 5050000 "$(instructions 'comm="second"')"
exported comm chrt -f 1 gpu-jobs --quiet --frames 3 --us 100 --then --name second --frames 5 --us 100
check_equal "GPU jobs stay with their name" "3 5" \
	"$(awk '/^invpkg_gpu_jobs_total.*"gpu-jobs"/ { a = $NF } /^invpkg_gpu_jobs_total.*"second"/ { b = $NF }
		END { print a, b }' "$file")"

mkdir /sys/fs/cgroup/one /sys/fs/cgroup/two
# A new name ends the slice under the store's lock, and that is when the session loses the process.
exported comm as_user 1000 invpkg stat --json -o "$scratch/denied.json" -- stages undumpable name hidden
check_equal "a process can be denied and renamed in one slice" true \
	"$(jq '.processes[0].denied' "$scratch/denied.json")"

exported cgroup stages join /sys/fs/cgroup/one spin 3000000 join /sys/fs/cgroup/two spin 5000000
check_between "counts stay with the cgroup that made them" 3000000 3050000 "$(instructions 'cgroup="/one"')"
check_between "and the next has only its own" 5000000 5050000 "$(instructions 'cgroup="/two"')"
exported cgroup chrt -f 1 stages join /sys/fs/cgroup/one spin 3000000 moved /sys/fs/cgroup/two spin 5000000
check_between "so it is when another process moves a running one" 3000000 3100000 \
	"$(instructions 'cgroup="/one"')"
check_between "whose new cgroup has all that it counts there" 5000000 5050000 "$(instructions 'cgroup="/two"')"
rmdir /sys/fs/cgroup/one /sys/fs/cgroup/two

if [ -n "${INVPKG_TEST_FULL-}" ]; then
	stages name many children 4200
	invpkg ps --exited --csv > "$scratch/csv"
	# A kernel thread, whose parent is 2, may have ended meanwhile.
	check_equal "the last 4096 are kept" 4096 \
		"$(awk -F , '$9 == 1 && ($10 == "many" || $7 == 2)' "$scratch/csv" | wc -l)"
fi
finish
