#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# A sum of busy times on panfrost has an overlap once, or else is marked.
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module
chmod 777 "$scratch"
cd "$scratch" || exit

# A job of 100 ms begins and ends within one of 200 ms, on the other queue.
long='gpu-jobs --quiet --frames 1 --slot 0 --us 200000'
short='gpu-jobs --quiet --frames 1 --slot 1 --us 100000'
nested="$long & sleep 0.03; $short; wait"
busy='def busy: .counts["gpu.busy_time"];
	def exact($n): busy | .coverage == 1 and (.value | near($n; 2e6));
	def marked($n): (busy | (.reason | test("at once")) and (.value | near($n; 2e6))) and
		.metrics.gpu_busy.estimate;'

stat_json -M gpu -a -- sh -c "$nested"
check_json "the whole system's is exact" "$busy"'(.total | exact(200e6)) and
	([.processes[] | busy.value] | add | near(300e6; 2e6)) and .clocks.gpu_hz == 500e6'
stat_json -M gpu -- sh -c "$nested"
check_json "a command's has the overlap once, but might not beside another session" \
	"$busy .total | marked(200e6)"
stat_json -M gpu -- sh -c "$long; $short"
check_json "processes that follow each other add up" "$busy .total | exact(300e6)"

invpkg record --no-samples -M gpu -a -o all.db -- sh -c "$nested" 2> /dev/null
invpkg report --json -o "$json" all.db
check_json "a recording's is exact too" "$busy .total | exact(200e6)"
invpkg report --json --by comm -o "$json" all.db
check_json "and a sum by name is marked" \
	"$busy"'[.. | objects | select(.comm == "gpu-jobs" or .name == "gpu-jobs")][0] | marked(300e6)'

start invpkg stat -M gpu -a -o /dev/null
wait_until is_polling $!
$long &
stat_json -M gpu -- sh -c "exec $short"
wait $!
check_json "another session's process is no part of a total" "$busy .total | exact(100e6)"
stop_all

mode=$(stat -c '%a' /dev/dri/renderD128)
chmod 666 /dev/invpkg /dev/dri/renderD128
rm "$json"
as_user 1000 invpkg stat --json -o "$json" -M gpu -- sh -c "$nested"
check_json "without privilege it is the sum, marked" "$busy .total | marked(300e6)"
chmod "$mode" /dev/dri/renderD128
finish
