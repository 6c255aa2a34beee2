#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Ctrl-C at a terminal ends a shell's loop, once the results are written.
#
# board: --kernel 6.12 --icount --cpus 1 --gpu g52
# shellcheck disable=SC2016,SC2317

. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"

term() {
	tmux -S "$scratch/tmux" "$@"
}

is_waiting() {
	[ -s "$scratch/pid" ] && has_name "$(cat "$scratch/pid")" invpkg &&
		is_polling "$(cat "$scratch/pid")"
}

# interrupt ARGUMENTS [FILE]: presses Ctrl-C in a loop of one pass, when FILE exists.
# Leaves "went on" or "ended", and the status, in $outcome.
interrupt() {
	rm -f "$scratch/pid" "$scratch/outcome"
	echo "echo \$\$ > pid; exec invpkg $1" > "$scratch/command"
	term send 'way=ended; for i in 1; do sh command; status=$?; way="went on"; done' Enter
	wait_until is_waiting
	wait_until test -e "$scratch/${2:-pid}"
	term send C-c
	wait_until test ! -e "/proc/$(cat "$scratch/pid")"
	term send 'echo "$way ${status:-$?}" > outcome; status=' Enter
	wait_until test -s "$scratch/outcome"
	outcome=$(cat "$scratch/outcome")
}

check "the module loads" load_module
term new -d -c "$scratch" 'env --default-signal=INT bash --norc'

for arguments in "stat --json -o $json -- sleep 1000" "stat -r 3 -- sleep 1000" "stat -p 1" \
	"record -I 100 -o command.db -- sleep 1000" "record -I 100 -o running.db -p 1" "watch" "top" \
	"export --prometheus -o metrics"; do
	interrupt "$arguments"
	check_equal "Ctrl-C ends a loop over ${arguments%% -o /*}" "ended 130" "$outcome"
done
check_json "the counts were written first" '.processes[0].signal == 2'
check "and so was the recording" invpkg report "$scratch/command.db"

interrupt "stat -- sh -c 'trap \"exit 7\" INT; : > trapped; while :; do sleep 1; done'" trapped
check_equal "a command that answers Ctrl-C keeps its status" "went on 7" "$outcome"
term kill-server
finish
