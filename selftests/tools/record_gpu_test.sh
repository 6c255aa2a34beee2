#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# The GPU in a default recording.
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit

check "a recording of ten frames, and a rest" invpkg record -o frames -- \
	sh -c 'gpu-jobs --frames 10 --rate 60 --slot 0 --us 4000 --read-bytes 640000; sleep 0.3'
invpkg report frames --json -I 1 > report.json
check_equal "it has the base set, and the jobs' bytes" "true 6400000" \
	"$(jq -r '.total.metrics | "\(has("branch_mpki")) \(.external_read_bytes.value | round)"' report.json)"
check_equal "the intervals sum to them" 6400000 \
	"$(jq '[.intervals[].metrics.external_read_bytes.value] | add' report.json)"
# A job reads 160 bytes a microsecond. The module sees it from its admission to its interrupt, which
# is some microseconds longer than it runs, so a sixth interval may get a sliver.
check_between "each job spans four or five intervals" 36 52 \
	"$(jq '[.intervals[].metrics.external_read_bytes.value | select(. > 20 * 160)] | length' report.json)"
check_between "the slivers hold less than 20 microseconds a job" 0 $((10 * 20 * 160)) \
	"$(jq '[0, (.intervals[].metrics.external_read_bytes.value | select(. <= 20 * 160))] | add' report.json)"
check_between "the busiest interval has the job's rate" 159 161 \
	"$(jq '[.intervals[] | .metrics.external_read_bytes.value * 1000 / (.end_ns - .start_ns)] | max' report.json)"
check_equal "the GPU's clock is there" 500000000 \
	"$(jq '.sensors[] | select(.kind == "gpu_frequency").max | round' report.json)"
check_between "and so is the time that it was powered off" 100 1000 \
	"$(sqlite3 frames 'SELECT sum(end_ns - start_ns) / 1e6 FROM gaps WHERE kind = 3')"
check_equal "the kernel's functions have names" true "$(ask frames '
	[.functions[] | select(.module == "[kernel]").name] | length > 0 and all(. != "[unknown]")
	' --by function)"

finish
