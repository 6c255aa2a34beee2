#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# A recording ends with its command, although the recorder may be reading symbols then. The
# first sample in a kernel module costs it 0.2 s, and some of these commands end within that.
# shellcheck disable=SC2016
. "$(dirname "$0")/../lib/ktap.sh"
load_module
cd "$scratch" || exit

# The command prints its own length in milliseconds, and its switches run the module's code.
for rounds in 2000 4000 8000; do
	own=$(invpkg record -f -F 10000 -o run.db -- bash -c 'began=${EPOCHREALTIME/./}
		perf bench sched pipe -l $0 > /dev/null
		echo $(((${EPOCHREALTIME/./} - began) / 1000))' $rounds 2> /dev/null)
	check_between "after $rounds round trips, the recording is as long as the command" "$own" $((own + 20)) \
		"$(invpkg report --json run.db | jq '.recording.duration_ns / 1e6 | floor')"
done

# strace holds the recorder's first thread for 0.3 s whenever it goes to wait. That may
# also put off the command's start, so the length is taken from the command's first interval.
strace -o /dev/null -e trace=ppoll -e inject=ppoll:delay_enter=300000 \
	invpkg record -f --no-samples -o run.db -- sleep 0.05 2> /dev/null
check_between "and so it is if the recorder is held up" 50 70 \
	"$(invpkg report --json -I 1 run.db | jq '(.recording.duration_ns -
		first(.intervals[] | select(.counts["task-clock"].value > 0)).start_ns) / 1e6 | floor')"
finish
