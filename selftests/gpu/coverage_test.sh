#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# Each GPU counter has its own coverage, and what was not measured is never 0.
# The model counts 500 cycles in a microsecond.
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module
chmod 777 "$scratch"
cd "$scratch" || exit

uses_gpu() {
	mali-model counts | grep -q "^$1 "
}

# A client that was killed would leave its jobs to the next test.
end_client() {
	kill "$client"
	wait "$client"
}

# csv_field FILE COLUMN: of the total, in which only the notes can hold a comma.
csv_field() {
	awk -F , -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
		$1 == "total" && column { print "[" $column "]"; exit }' "$1"
}

# The game's vertex jobs overlap the neighbour's long jobs, and its fragment jobs wait for them.
game="gpu-jobs --quiet --frames 6 --slot 1 --us 5000 --pass --slot 0 --us 3000"
events=gpu.js1_active,gpu.tiler_active,gpu.js0_active,gpu.frag_active,gpu.gpu_active
by_queue='.total.counts | def whole($n): .value == null or (.value / .coverage | near($n; $n / 10));
	(.["gpu.js0_active"] | .value == 9000000 and .coverage == 1 and .reason == null) and
	.["gpu.frag_active"].coverage == 1 and
	(.["gpu.js1_active"] | whole(15000000) and (.coverage // 0) < 0.3 and (.reason | test("shared"))) and
	.["gpu.tiler_active"].coverage == .["gpu.js1_active"].coverage and
	(.["gpu.gpu_active"] | .value != null and whole(24000000))'
start gpu-jobs --quiet --frames 0 --slot 0 --us 30000
client=$!
wait_until uses_gpu $client
stat_json -e $events -- sh -c "exec $game"
check_json "each counter has the coverage of its queue" "$by_queue"
check_json "root sees what was shared" '.total.counts["gpu.js1_active"].shared >= 12000000'
output=$(invpkg stat -M gpu -- sh -c "exec $game" 2>&1)
check_match "and so has each line of the table" "GPU active .*coverage 3[0-9]\.[0-9]%" "$output"
check_match "in which the fragment queue is exact" "Fragment queue active +9,000,000 " "$output"
invpkg record -o by-root -e $events -- sh -c "exec $game" 2> /dev/null
invpkg report by-root --json > "$json"
check_json "a recording has the same" "($by_queue)"' and .total.counts["gpu.js1_active"].shared > 0'

modes=$(stat -c '%a' /dev/dri/renderD128)
chmod 666 /dev/invpkg /dev/dri/renderD128
withheld='[.total, .processes[] | .counts["gpu.js1_active"] |
	has("shared") and .shared == null and (.shared_reason | test("CAP_PERFMON"))] | all'
rm "$json"
as_user 1000 invpkg stat --json -o "$json" -e $events -- sh -c "exec $game"
check_json "a member's shared amount is null, with the reason" "$withheld"
check "and compare reads that file" invpkg compare "$json" "$json"
as_user 1000 invpkg stat --csv -o member.csv -e $events -- sh -c "exec $game" 2> /dev/null
check_equal "it is empty in CSV" "[]" "$(csv_field member.csv 'gpu.js1_active shared')"
check_match "with the reason" "js1_active shared: .*CAP_PERFMON" "$(cat member.csv)"
as_user 1000 invpkg record -o by-member -e $events -- sh -c "exec $game" 2> /dev/null
invpkg report by-member --json > "$json"
check_json "and null in a member's recording" "$withheld"
# Release 0.1 gave a member's recording no task for the GPU's overlaps.
sqlite3 by-member "DELETE FROM meta WHERE key = 'gpu_shared_withheld'; UPDATE tasks SET kind = 4 WHERE kind = 5"
invpkg report by-member --json > "$json"
check_json "even in one that does not say who made it" "$withheld"
end_client

install -m 4755 "$(command -v gpu-jobs)" setuid-jobs
rm "$json"
as_user 1000 invpkg stat --json -o "$json" -M gpu -- ./setuid-jobs --quiet --frames 5
check_json "a denied process's GPU work is absent, and not idle" '.processes[0].denied and
	([.total, .processes[0] | .counts["gpu.gpu_active", "gpu.js0_active", "gpu.jobs"], .metrics.bound |
	  .value == null and (.reason | test("privileges"))] | all)'
as_user 1000 invpkg stat --json -o denied.json -e gpu.gpu_active -- \
	sh -c 'gpu-jobs --quiet --frames 10; ./setuid-jobs --quiet --frames 90'
cp denied.json "$json"
check_json "a total that lacks nine tenths of the work claims no more than a tenth" \
	'.total.counts["gpu.gpu_active"] | .value == 5000000 and .coverage <= 0.1'
chmod "$modes" /dev/dri/renderD128

start gpu-jobs --quiet --frames 0 --depth 3 --us 150000
client=$!
wait_until uses_gpu $client
stat_json -M gpu -p $client -- sleep 0.3
check_json "attaching to a busy client counts its queued jobs" '(.elapsed_ns / 2) as $cycles |
	.total | (.counts["gpu.gpu_active"] | .coverage > 0.4 and (.value / .coverage | near($cycles; $cycles / 20)))
	and .metrics.bound.value == "arithmetic"'
end_client
finish
