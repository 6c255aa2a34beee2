#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board-all: --icount --idle
# shellcheck disable=SC2016,SC2317
#
# The history keeps every known loop, once, while processes, names and cgroups churn, the
# date jumps, the disk fills, and the recorder is stopped, killed and restarted.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module events=cycles,instructions:u

rounds=12 date=$(date +%s)
mkdir "$scratch/disk"
mount -t tmpfs -o size=16m none "$scratch/disk"
file=$scratch/disk/h.db
query() { invpkg history --file "$file" --json "$@" > "$json"; }

serve() {
	start invpkg history --record --file "$file" 2>> "$scratch/errors"
	recorder=$!
	wait_until is_polling $recorder
}

# job N: a loop of N million instructions, in a cgroup that lasts no longer than it does.
job() {
	mkdir "/sys/fs/cgroup/job$1"
	stages children 40 join "/sys/fs/cgroup/job$1" name "job$1" spin "${1}000000" name churn children 40
	rmdir "/sys/fs/cgroup/job$1"
}

has_recovered() { [ "$(grep -c 'recorded again' "$scratch/errors")" = "$1" ]; }

serve
fills=0
for round in $(seq $rounds); do
	[ $((round % 4)) != 0 ] || kill -STOP $recorder
	job "$round"
	kill -CONT $recorder
	sleep 1.3
	# A reader has the recorder commit, so what follows can lose nothing of the job.
	query --from -2s
	case $((round % 4)) in
	1)
		kill -KILL $recorder
		wait $recorder 2> /dev/null
		serve
		;;
	2) date -s "@$((date + (round % 8 - 4) * 40000))" > /dev/null ;;
	3)
		cat /dev/zero > "$scratch/disk/filler" 2> /dev/null
		stages children 100
		query --from -2s
		rm "$scratch/disk/filler"
		fills=$((fills + 1))
		check "the recorder goes on after a full disk" wait_until has_recovered $fills
		;;
	esac
done
kill $recorder
check "it ends well" wait $recorder

query
check_json "each job is there once, with its name, its cgroup and its count" '
	[.processes[] | select(.comm | startswith("job"))] | length == $rounds and
	all((.comm[3:] | tonumber) as $n | .cgroup_path == "/job\($n)" and (user | near($n * 1e6 + 1000; 1000)))' \
	--argjson rounds $rounds
check_json "and so are its children" '[.processes[] | select(.comm == "churn")] | length == 41 * $rounds' \
	--argjson rounds $rounds
check_json "no part is damaged" 'all(.notes[]; test("cannot be read") | not)'
date -s "@$date" > /dev/null
umount "$scratch/disk"
finish
