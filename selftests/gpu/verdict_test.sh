#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --kernel 6.12 --icount --gpu g31
# board-all: --kernel 6.12 --icount --gpu g57
#
# The verdict at each level, on jobs whose limit is known, and the ranking by GPU use.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/reports.sh"
load_module
cd "$scratch" || exit

measure -M gpu -- gpu-jobs --frames 10 --slot 1 --us 10000 --core 10% --arithmetic 8% --tiler 98% \
	--pass --slot 0 --us 500 --core 90% --texture 80%
expect_text "geometry" bound 'tiler *'
expect_text "geometry" busiest_queue 'non-fragment *'

measure -M gpu -- gpu-jobs --frames 5 --rate 10 --us 500 --core 90% --texture 80%
expect_text "a resting GPU" bound 'not the GPU *'
expect "a resting GPU" 10 << EOF
gpu_busy	100 * 5 * 500000 / $(jq .elapsed_ns stat.json)
EOF

# shellcheck disable=SC2016
measure -M gpu -- sh -c 'gpu-jobs --frames 5; i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done'
expect_text "a busy thread" bound 'CPU *'
expect "a busy thread" 0.1 << EOF
busiest_thread	$(jq '100 * ([.processes[].counts["task-clock"].value] | max) / .elapsed_ns' stat.json)
EOF

measure -M gpu -- gpu-jobs --frames 10 --us 4000 --core 100% --texture 20% --read-bytes 640000 \
	--starved 70% --read-stalls 30% --write-stalls 5% --latency 300
expect_text "a full bus" bound 'stalled *'
expect_text "a full bus" stall_cause 'bandwidth *'
expect "a full bus" 0.1 << EOF
core_starvation	70
read_stalls	30
write_stalls	5
slow_reads	100
read_latency	288
EOF

# Twenty processes each take more CPU time than the GPU's only client, which comes last.
# shellcheck disable=SC2016
crowd='for n in $(seq 20); do sh -c "i=0; while [ \$i -lt 300 ]; do i=\$((i + 1)); done"; done
	gpu-jobs --quiet --frames 1'
# The row ends with the name and the command line.
first_process() { awk 'seen { print; exit } $1 == "PID" { seen = 1 }' "$1"; }
invpkg stat -M gpu -o table -- sh -c "$crowd"
check_match "stat lists the GPU's client first" ' gpu-jobs +gpu-jobs --quiet --frames 1$' "$(first_process table)"
invpkg record -M gpu -o crowd.db -- sh -c "$crowd" 2> /dev/null
invpkg report --json crowd.db > crowd.json
check_equal "and so does report" gpu-jobs "$(jq -r '.processes[0].comm' crowd.json)"
check_equal "although others ran for longer" true \
	"$(jq '[.processes[].counts["task-clock"].value] | .[0] < .[15]' crowd.json)"
check_equal "report has the busiest thread" true "$(jq '.total.metrics.busiest_thread.value > 0' crowd.json)"

gpu-jobs --quiet --frames 0 --rate 50 --us 4000 &
client=$!
check_match "top ranks by GPU use" 'gpu-jobs' "$(invpkg top -M gpu -n 1 -I 200 --csv | sed -n 2p)"
kill $client
finish
