#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --kernel 6.1 --icount --gpu g52
# board-all: --kernel latest --icount --gpu g52
#
# What record does with each kind of target, and when things go wrong.
# shellcheck disable=SC2016 # The dollars are jq's or another shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit

record() {
	invpkg record -e instructions:u "$@"
}

# has_recorded FILE: something has been committed.
# shellcheck disable=SC2317 # wait_until calls it.
has_recorded() {
	[ "$(sqlite3 -cmd '.timeout 5000' "$1" 'SELECT count(*) > 0 FROM samples' 2> /dev/null)" = 1 ]
}

# Under --icount a CPU's timers wait while another CPU has its turn.
taskset -pc 0 $$ > /dev/null

record -o exact -- loop 30000000
check_near "the total is exact" 30000000 "$(ask exact '.total.counts["instructions:u"].value')" 20
check_near "and so is the table for SQL" 30000000 "$(sqlite3 exact "SELECT sum(value) FROM totals
	JOIN slots USING (slot) WHERE plan = 0 AND event = 'instructions:u'")" 20
check_between "intervals last a millisecond" 990000 1010000 \
	"$(ask exact '[.intervals[] | .end_ns - .start_ns] | sort | .[length / 2 | floor]' -I 1)"
check_equal "the intervals sum to the total" true "$(ask exact '
	. as $report | [.total.counts | keys[] | . as $key | $report |
		.total.counts[$key].value == ([.intervals[].counts[$key].value] | add)] | unique == [true]' -I 1)"
check_fails "a file is not replaced unasked" 'exact exists' record -o exact -- true
record --force -o exact -- sh -c 'exit 7'
check_equal "the exit status is the command's" 7 $?
record -o nothing -- /no/such/program 2> /dev/null
check_equal "a command that cannot run leaves no file" "127 " "$? $(ls nothing* 2> /dev/null)"

cp "$(command -v two-functions)" brief
record -o short -- sh -c 'for i in 1 2 3; do ./brief 80; done'
rm brief
check_between "programs that lived a millisecond have names" 2 6 \
	"$(ask short '.functions[] | select(.name == "compute").samples' --by function)"

record -o regions -- frames 50 kill
invpkg report regions --by region --json > regions.json
check_between "a killed program's regions are exact" 50000000 50020000 \
	"$(jq '.regions[] | select(.name == "physics").counts["instructions:u"].value' regions.json)"
check_between "and its samples fall in them" 76 86 \
	"$(jq '.regions[] | select(.name == "physics").sampled.counts[].samples' regions.json)"
check_equal "the region that it died in is there" 1 \
	"$(jq '.regions[] | select(.name == "shutdown").calls' regions.json)"
check_between "the median frame" 4000000 5000000 "$(jq .frames.median_ns regions.json)"
check_between "the 99th percentile frame" 16000000 20000000 "$(jq .frames.p99_ns regions.json)"
# 4,240,000, and under 1% for the regions' own cost. Counts come in whole intervals, so the
# figure lacks the one in which the first frame began, which is long if the recorder was late.
began=$(sqlite3 regions 'SELECT min(first_ns) FROM spans')
lacking=$(ask regions "[.intervals[] | select(.start_ns < $began and .end_ns > $began) |
	.counts[\"instructions:u\"].value] | add // 0" -I 1)
check_between "instructions per frame" $((4240000 - lacking / 50 - 1)) 4282400 \
	"$(jq '.frames.per_frame["instructions:u"].value' regions.json)"

start two-functions 1000000000 2
busy=$!
record -p $busy -o attached -- sleep 0.05
check_equal "a running process has its threads and its symbols" "2 compute" \
	"$(ask attached '.processes[0].threads | length') $(ask attached '.functions[0].name' --by function)"
record -a -o all -- sleep 0.05
check_equal "and so it has among everything" compute \
	"$(ask all '.functions[0].name' --by function -p $busy)"
# The ring holds 5 ms of samples, and the recorder is stopped for twenty times as long.
record -p $busy -m 1 -c 50021 -o lossy -- sh -c 'kill -STOP $PPID; sleep 0.1; kill -CONT $PPID'
check_between "lost samples are counted, and allowed for" 0.9 1.1 "$(ask lossy '
	select(.recording.lost_samples > .recording.samples and any(.notes[]; test("samples were lost"))) |
	([.functions[].counts[].scaled] | add) / .total.counts["instructions:u"].value' --by function)"

for signal in KILL TERM; do
	start invpkg record -e instructions:u -p $busy -o $signal
	wait_until test -s $signal
	wait_until has_recorded $signal
	kill -$signal $!
	wait $! 2> /dev/null
	check_match "after SIG$signal it opens, says so and has lines" \
		'cut short.*(killed|signal 15).* compute .*spin.h' \
		"$(ask $signal '"\(.recording.cut_short) \(.lines[0].function) \(.lines[0].file)"' --by line)"
done
stop_all

mkdir small
mount -t tmpfs -o size=200k none small
check_fails "a full disk is an error, after the command has run" 'disk is full' \
	record -c 50021 -o small/full -- sh -c 'loop 1500000000 && touch survived'
check "the command was not disturbed" test -e survived
check_match "the recording opens and says why it ends" 'disk was full true' \
	"$(ask small/full '"\(.recording.cut_short | rtrimstr(".")) \(.recording.duration_ns > 0)"')"
umount small

chmod 666 /dev/invpkg
as_user 1000 invpkg record -e instructions:u -o forbidden -- loop 1000000 2> /dev/null
check_match "where sampling is forbidden, the rest is recorded" '^10000[01]. .*perf_event_paranoid' \
	"$(ask forbidden '"\(.total.counts["instructions:u"].value) \(.recording.no_samples)"')"
paranoid=$(sysctl -n kernel.perf_event_paranoid)
sysctl -q kernel.perf_event_paranoid=2
as_user 1000 invpkg record -e cycles -o unprivileged -- two-functions 1000
sysctl -q kernel.perf_event_paranoid="$paranoid"
check_equal "where only the kernel is forbidden, the program is sampled" "compute true" "$(ask unprivileged '
	"\(.functions[0].name) \(any(.notes[]; test("leave out the kernel")))"' --by function)"
record --user user -o dropped -- frames 2
check_equal "regions arrive from another user" 2 "$(ask dropped .frames.count)"

finish
