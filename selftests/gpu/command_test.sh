#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --icount --gpu t860
# board-all: --icount --gpu g52
# board-all: --icount --gpu g57
#
# The command's GPU counts against the model's log.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
model=$(mali-model status | sed -n 's/^model=//p')
[ -n "$model" ] || { skip "GPU counts" "no Mali model"; finish; }
load_module
cd "$scratch" || exit 1

invpkg list --gpu "$model" --json > counters
every_counter=$(jq -r '[.counters[] | "gpu." + .name] | join(",")' counters)

# Both print lines of "PID BLOCK INDEX COUNT", for the named counters that are not 0.
counted() {
	jq -r --slurpfile list counters '.processes[] | . as $p | $list[0].counters[] |
		$p.counts["gpu." + .name].value as $n | select($n != 0) |
		"\($p.pid) \(.block) \(.index) \($n)"' "$1" | sort
}

logged() {
	jq -r '.counters[] | "\(.block) \(.index)"' counters > named
	mali-model counts | awk 'NR == FNR { named[$0]; next }
		$1 + 0 > 0 && ($2 " " $3) in named { print $1, $2, $3, $4 }' named - | sort
}

# equals_log NAME PROCESSES SCRIPT
equals_log() {
	mali-model clear
	check "$1: run" stat_json --gpu-exclusive -e "$every_counter" -- sh -c "$3"
	counted "$json" > ours
	logged > truth
	check_equal "$1: each used the GPU" "$2" "$(cut -d ' ' -f 1 truth | uniq | wc -l)"
	check "$1: every counter equals the log" diff truth ours
}

# shellcheck disable=SC2016
equals_log "twelve processes" 12 'for i in $(seq 12); do
	gpu-jobs --frames 8 --depth 2 --us $((500 + 40 * i)) --pass --slot 1 --chain 3 &
done; wait'
if [ -n "${INVPKG_TEST_FULL-}" ]; then
	equals_log "two Mesa programs" 2 'gpu-gl --ready a --wait b --width 320 &
		gpu-gl --ready b --wait a --draws 9; wait'
fi

stat_json -I 1 -e gpu.js0_active -- gpu-jobs --quiet --frames 1 --us 100000
jq '[.intervals[].counts["gpu.js0_active"].value]' "$json" > steps
check_equal "1 ms intervals sum to a 100 ms job" 50000000 "$(jq add steps)"
# The debug kernel takes over a millisecond for some readings.
least=90
[ ! -e /sys/kernel/debug/kmemleak ] || least=40
check_between "and about 100 of them fall inside it" $least 102 "$(jq 'map(select(. > 0)) | length' steps)"

start gpu-jobs --quiet --frames 0 --slot 1 --us 30000
stat_json -e gpu.js0_jobs,gpu.js1_active -- gpu-jobs --quiet --frames 10 --us 8000
stop_all
# A count that was all shared is absent, and must then say so.
all_shared='def all_shared: .value == null and (.reason // "" | test("shared the GPU"));'
check_json "a neighbour's work is not ours" "$all_shared"'
	.total.counts["gpu.js1_active"] | (.value == 0 or all_shared) and .shared > 0'
check_json "the overlap lowers coverage, and no job is missing" "$all_shared"'
	.total.counts["gpu.js0_jobs"] | .value + .shared == 10 and
	(all_shared or (.coverage > 0 and .coverage < 1))'
check_json "and the gate's delay is reported" '.gpu.held_ns > 0'

stat_json -e gpu.js0_active -- gpu-jobs --quiet --frames 1 --hang
check_match "a reset is given as the reason" reset \
	"$(jq -r '.total.counts["gpu.js0_active"].reason' "$json")"

check "doctor passes the self-check" invpkg doctor --gpu
mali-model dump-clears=0
check_fails "and names the step that a GPU fails" 'failed.*clearing' invpkg doctor --gpu
mali-model defaults
finish
