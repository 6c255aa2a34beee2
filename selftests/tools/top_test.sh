#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --cpus 1 --gpu g52
# shellcheck disable=SC2016,SC2317
#
# invpkg top, in a terminal and in batches. Here a cycle is an instruction.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/hostile.sh"
load_module

term() { tmux -u -S "$scratch/tmux" "$@"; }
# Looking costs more than waiting, on an emulator.
screen() { sleep 0.2; term capture-pane -p; }
has() { screen | grep -Eq -- "$1"; }
lacks() { ! has "$1"; }
first_row_has() { screen | grep -v "exited] tmux" | sed -n 5p | grep -Eq -- "$1"; }

# sees NAME CONDITION...
sees() {
	name=$1
	shift
	if wait_until "$@"; then pass "$name"; else fail "$name" "$(screen)"; fi
}

ipc='(1\.00|0\.9[0-9])'
mkdir /sys/fs/cgroup/games
start ticker slow
start ticker fast helper worker
fast=$!
echo "$fast" > /sys/fs/cgroup/games/cgroup.procs
start ticker "$hostile_comm"
hostile=$!

term new-session -d -x 100 -y 16 'LC_ALL=C.UTF-8 invpkg top -I 400; echo "status $?"; stty; cat'
sees "the busiest process is first, with its IPC" first_row_has "^ *$fast fast +[0-9.]+ +$ipc "
term send-keys / "$hostile" Enter
sees "a filter takes a pid" has '^invpkg top: 1 process,'
check "a hostile name is text" eval 'screen | grep -F -- "$hostile_comm_shown"'
term send-keys / FAST Enter
sees "a filter takes a name in any case" first_row_has ' fast '
check "and hides the rest" lacks ' slow '
term send-keys / Enter t
sees "threads have rows, the busiest first" first_row_has ' worker '
term send-keys c
sees "a cgroup has a row" has "^ +1 /games +[0-9.]+ +$ipc "
term send-keys p '<' '<'
sees "rows sort by pid" first_row_has '^ +1 '
term send-keys '>' r / s l Enter
sees "and by name, in reverse" has 'by name reversed'
term send-keys / l o o p Enter
start sh -c 'while loop 1000000; do sleep 0.2; done'
sees "a process that exited is shown" first_row_has "\[exited\] loop +[0-9.]*[1-9][0-9.]* +$ipc "
term send-keys / Enter
term resize-window -x 44 -y 8
sees "a narrow terminal hides columns" eval 'screen | sed -n 8p | grep -q "^q quit"'
term send-keys '>' '>' '>'
sees "the sorted column scrolls into sight" has 'name +mpki$'
term send-keys q
sees "q ends it with status 0" has '^status 0'
sees "and gives the terminal back" has 'baud'
check "in its usual mode" lacks '-icanon|-echo '
term kill-server

invpkg top -n 2 -I 500 --json -H > "$scratch/json"
check_equal "--json prints an object for each interval" 2 "$(jq -s length "$scratch/json")"
check_between "threads run in the proportion of their loops" 2.4 3.6 "$(jq -s '.[1].threads |
	map({ key: .comm, value: .counts.instructions.value }) | from_entries | .worker / .fast' "$scratch/json")"
check_equal "a hostile name survives JSON" '"=\"a,\\\n\u001b[7m<b>;"' \
	"$(jq -s --argjson pid "$hostile" '.[0].threads[] | select(.tid == $pid) | .comm[:-1]' "$scratch/json")"
invpkg top -n 2 -I 200 --csv > "$scratch/csv"
check_equal "CSV has one header" 1 "$(grep -c '^interval,pid,name,cpu%,ipc' "$scratch/csv")"
check_match "and no formula" "^1,$hostile,\"'=" "$(cat "$scratch/csv")"
check_lacks "a table has no escape sequence" "$(printf '\033')" "$(invpkg top -n 1 -I 200)"
check_equal "-p shows one process" fast "$(invpkg top -n 1 -I 200 -p "$fast" | awk 'NR > 1 { print $2 }')"
check_fails "an unknown column is named" "no column 'speed', only pid, name, cpu%" invpkg top -s speed
stop_all
rmdir /sys/fs/cgroup/games

start invpkg top --json -I 100 --filter loop -o "$scratch/exits"
wait_until test -s "$scratch/exits"
for _ in $(seq 20); do loop 10000000; done
exits() { jq -s '[.[].processes[] | select(.exited)] | length' "$scratch/exits" 2> /dev/null; }
wait_until eval '[ "$(exits)" = 20 ]'
check_equal "each short process is shown to exit once" 20 "$(exits)"
check_between "with all that it ran" 190000000 260000000 \
	"$(jq -s '[.[].processes[].counts.instructions.value] | add' "$scratch/exits")"
stop_all

start ticker secret
chmod a+rw /dev/invpkg
as_user 1000 invpkg top -n 1 -I 200 > "$scratch/own" 2>&1
check_match "a user is told what is left out" 'only your processes' "$(cat "$scratch/own")"
check_equal "and sees nobody else's" 0 "$(grep -c secret "$scratch/own")"
stop_all

start setpriv --reuid 1000 --regid 1000 --clear-groups invpkg top --json -I 100 --filter loop > "$scratch/exits"
wait_until test -s "$scratch/exits"
for _ in 1 2 3 4 5; do as_user 1000 loop 10000000; done
wait_until eval '[ "$(exits)" -ge 5 ]'
check_equal "but each of their own that exits, once" 5 "$(exits)"
check_between "with all that it ran" 50000000 70000000 \
	"$(jq -s '[.[].processes[].counts.instructions.value] | add' "$scratch/exits")"
stop_all

start gpu-jobs --frames 0 --rate 50 --us 4000 --core 100% --arithmetic 70% --texture 20% \
	--ready "$scratch/ready"
wait_until test -e "$scratch/ready"
cell() { awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } END { print $at[name] }'; }
check_between "GPU jobs a second" 48 52 "$(invpkg top -n 1 --csv --filter gpu-jobs | cell gpu.jobs/s)"
invpkg top -n 2 -I 400 --csv -M gpu --filter gpu-jobs > "$scratch/gpu"
check_between "-M gpu gives the arithmetic unit's use" 69 71 "$(cell arithmetic_utilisation < "$scratch/gpu")"
check_between "and the texture unit's" 19 21 "$(cell texture_utilisation < "$scratch/gpu")"
term new-session -d -x 200 -y 10 'invpkg top -M gpu -I 400 -s arithmetic_utilisation'
sees "and shows them in a terminal" first_row_has 'gpu-jobs .* arithmetic .* (69\.[0-9]|70\.[0-9]) '
term kill-server
stop_all
wait_until unload_module 2> /dev/null
finish
