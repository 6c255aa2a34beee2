#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g31,dvfs=on
# board-all: --kernel 6.1 --icount --gpu g31,dvfs=on
# board-all: --kernel latest --icount --gpu g31,dvfs=on
# board-all: --kernel rt --icount --gpu g31,dvfs=on
# board-all: --kernel debug --icount --gpu g31,dvfs=on
#
# The GPU's mean clock while devfreq moves it. A job of "--us N" is 500 N cycles.
# shellcheck disable=SC2016 # The dollars are jq's, and the inner shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module
cd "$scratch" || exit 1

# "./clock LOW [HIGH]" gives the governor its range, in MHz.
cat > clock << 'EOF'
#!/bin/sh -e
cd /sys/class/devfreq/*.gpu
echo 0 > min_freq
echo $((${2:-$1} * 1000000)) > max_freq
echo $(($1 * 1000000)) > min_freq
EOF
chmod +x clock

# The microseconds that each client's chain took, by the model's log.
logged_us() {
	mali-model chains | sed -n 's/^owner=[1-9].* us=\([0-9]*\).*/\1/p' | xargs
}

# 20 ms at 500 MHz and 80 ms at 125 are a mean of 200. The rest at 250 must not count.
job='gpu-jobs --quiet --frames 1 --us 20000'
steps="./clock 500; $job; ./clock 125; $job; ./clock 250; sleep 0.2"
# Busy time also has what the driver takes to start and end a job, which is a millisecond or two
# on the debug kernel. That passed at one clock or the other, and so bounds the mean.
weighted='(.total.counts["gpu.busy_time"].value / 1e9) as $busy | ($busy - 0.1) as $extra |
	def is_weighted: $extra < 0.004 and . > (2e7 + 125e6 * $extra) / $busy - 1e5 and
		. < (2e7 + 500e6 * $extra) / $busy + 1e5;'

mali-model clear
stat_json -M gpu -- sh -c "$steps"
check_match "the model takes four times as long at a quarter of the clock" \
	'^20000 (79999|80000)$' "$(logged_us)"
check_json "for the same cycles" '.total.counts["gpu.gpu_active"].value == 2e7'
check_json "stat weights the clock by busy time" \
	"$weighted .clocks.gpu_hz, .total.metrics.gpu_clock.value | is_weighted"
check_json "each process has its own" '[.processes[] | select(.comm == "gpu-jobs") |
	.metrics.gpu_clock.value / 1e5 | round] == [5000, 1250]'
check_json "and one that had no job has none" '.processes[0].metrics.gpu_clock |
	.value == null and .reason != null'
check_match "the table gives it with any counter" 'at a mean of (199|20[01]) MHz while busy' \
	"$(invpkg stat -e gpu.js0_jobs -- sh -c "$steps" 2>&1 | tr '\n' ' ')"
stat_json -M gpu -- true
check_json "an idle GPU has no mean clock" '.clocks | has("gpu_hz") and .gpu_hz == null'

# The runs are at 500 and 125 MHz.
stat_json -r 2 -e gpu.js0_jobs -- sh -c "[ -e ran ] && ./clock 125 || ./clock 500; : > ran; $job"
check_json "repeats are weighted too" '.clocks.gpu_hz | near(200e6; 2e6)'

# An idle GPU is at 125 MHz, and the governor raises that within the job's 50 million cycles.
./clock 125
./clock 125 500
mali-model clear
stat_json -M gpu -- gpu-jobs --quiet --frames 1 --us 100000
check_between "the governor changes the clock under a job" 105000 350000 "$(logged_us)"
check_json "and the mean is the job's cycles over its time" \
	'.clocks.gpu_hz * $us / 1e6 | near(5e7; 2.5e5)' --argjson us "$(logged_us)"

check "record" invpkg record -o steps.db -- sh -c "$steps"
invpkg report --json -I 1 steps.db > "$json"
check_json "report weights the clock" "$weighted .total.metrics.gpu_clock.value | is_weighted"
check_json "and each interval has its own" '[.intervals[].metrics.gpu_clock.value | values / 1e6 |
	round] | unique == [125, 500]'

# Only while the GPU is idle does the clock differ between the first two.
invpkg record -o fast.db -- sh -c "./clock 500; $job; sleep 0.3"
invpkg record -o rests.db -- sh -c "./clock 500; $job; ./clock 125; sleep 0.3"
stat_json -M gpu -- sh -c "./clock 125; $job; ./clock 500"
mv "$json" slow.json
stat_json -M gpu -- sh -c "./clock 500; $job"
mv "$json" fast.json
clocks() {
	invpkg compare --json "$@" |
		jq -c '[.changes[] | select(.name == "GPU") | .a, .b | .value | round]'
}
check_equal "compare ignores the clock of an idle GPU" "[500000000,500000000]" "$(clocks fast.db rests.db)"
check_equal "and the clock at exit" "[500000000,125000000]" "$(clocks fast.json slow.json)"

./clock 250
start gpu-jobs --quiet --frames 0 --rate 50 --us 4000 --ready ready
wait_until test -e ready
invpkg top -n 2 -I 100 --json -M gpu --filter gpu-jobs > "$json"
check_json "top has it" '.[1].processes[0].metrics.gpu_clock.value | near(250e6; 1e5)' --slurp
stop_all

./clock 125 500
finish
