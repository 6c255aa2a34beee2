#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# invpkg compare, on the recordings of synth-game.c and on edited results.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/hostile.sh"
cp "$(dirname "$0")/stat-result.json" "$scratch/base.json"
cd "$scratch" || exit

game() { "$SELFTESTS/unit/synth-game" "$@"; }
says() { invpkg compare "$@" | tr '\n' ' '; }

# ask FILTER A B...: row(NAME) is that figure's change.
ask() {
	filter=$1
	shift
	invpkg compare --json "$@" | jq -cr "def row(\$name): .changes[] | select(.name == \$name); $filter"
}

for scene in copies stalls heavy; do game $scene.db $scene; done
text=$(says copies.db stalls.db)
check_match "less work and more cycles" \
	"The work fell .*Pixels -66\.7%.* cycles rose from 4\.50 M to 4\.78 M per frame \(\+6\.3%\), and went from 270 M to 287 M" "$text"
check_match "no unit accounts for them" 'No unit accounts .* the core was stalled' "$text"
check_match "power is mentioned" 'Power at vdd_gpu did not drop' "$text"
check_equal "the stalls are the 15 ms of frames 20 to 39" true \
	"$(ask '[.stalls[] | [.start_ns, .end_ns]] == [range(20; 40) | [. * 2e7, . * 2e7 + 15e6]]' copies.db stalls.db)"
check_match "their cause is named" 'The cause is latency.* Slow reads from 0(\.0+)?% to 33\.3%' "$text"
check_equal "report finds the same stalls" "$(ask .stalls copies.db stalls.db)" \
	"$(invpkg report --json stalls.db | jq -c .stalls)"
check_equal "and gives its total and its process the same verdict" '["stalled","latency","stalled","latency"]' \
	"$(invpkg report --json stalls.db | jq -c '[.total, .processes[0] | .metrics | .bound.value, .stall_cause.value]')"
check_equal "an amount in all, per second and per frame" '[270000000,225000000,4500000]' \
	"$(ask 'row("execution_core_cycles").a | [.value, .per_second, .per_frame] | map(round)' copies.db stalls.db)"
check_equal "what moved most comes first" "slow_reads cycles_per_pixel" \
	"$(ask '[.moved_most[0, 1].name] | join(" ")' copies.db stalls.db)"
check_equal "a unit that did more is named" '{"verdict":"unit","unit":"arithmetic_cycles"}' \
	"$(ask .core_rise copies.db heavy.db)"
check_equal "a fall is no stall" null "$(ask .core_rise stalls.db copies.db)"
check_match "equals have nothing to tell" 'Nothing is shown to have moved' "$(says copies.db copies.db)"
check_match "CSV has a line for each basis" '^metric,execution_core_cycles,,cycles,frame,4500000\.0,.*,rose$' \
	"$(invpkg compare --csv copies.db stalls.db)"

game long.db copies frames=120
check_equal "twice the frames is the same per frame" same "$(ask 'row("pixels").verdict' copies.db long.db)"
check_equal "and a rise per run" rose "$(ask 'row("pixels").verdict' --per run copies.db long.db)"
check_equal "two windows of one recording" '[20,20,400000000,1.1]' \
	"$(ask '[.a.frames, .b.frames, .stalls[0].start_ns, (row("execution_core_cycles").change.per_frame * 100 | round / 100)]' \
		stalls.db@-400ms stalls.db@0.4-0.8s)"
check_fails "a window past the end" 'lasts 1\.200 s' invpkg compare stalls.db stalls.db@5s-
check_fails "a window that is no time" 'not a window' invpkg compare stalls.db stalls.db@a-b

game few.db copies draws=10
game many.db copies draws=30
game nearly.db copies draws=11
functions='[.changes[] | select(.kind == "function") | [.name, .a.per_frame, .b.per_frame, .verdict]]'
check_equal "the function that grew is named" '[["draw",10000,30000,"rose"]]' "$(ask "$functions" few.db many.db)"
check_equal "but not within the error of sampling" '[]' "$(ask "$functions" few.db nearly.db)"

game fast.db stalls mhz=550
check_equal "another clock withholds the verdict on cycles, and not on pixels" '["no verdict","GPU clock","fell",[]]' \
	"$(ask '[.core_rise.verdict, row("execution_core_cycles").because, row("pixels").verdict, .stalls]' copies.db fast.db)"
check_match "and names both clocks" '500 MHz in A and 550 MHz in B' "$(says copies.db fast.db)"
game near.db stalls mhz=502
check_equal "a clock too close to explain it does not" stalled "$(ask .core_rise.verdict copies.db near.db)"
game partial.db copies coverage=90
check_equal "lower coverage is not taken for a change" '["no verdict","coverage",[]]' \
	"$(ask '[.core_rise.verdict, row("pixels").because, .moved_most]' partial.db copies.db)"

game a53.db copies core=a53
game g57.db copies gpu=g57
game tlb.db copies reports=gpu,tlb
check_fails "another CPU is refused" 'other hardware: copies.db has cortex-a76.*a53.db has cortex-a53' \
	invpkg compare copies.db a53.db
check_fails "another GPU is refused" 'other hardware: .*Mali-G52.*Mali-G57' invpkg compare copies.db g57.db
check_match "events of one side alone are named" 'not compared: only tlb.db has .*tlb' "$(says copies.db tlb.db)"
check_fails "an input is not overwritten" 'which is to be read' invpkg compare copies.db stalls.db@0-1 -o stalls.db
head -c 3000 copies.db > cut.db
check_fails "a truncated recording" 'cut\.db' invpkg compare copies.db cut.db

# runs FILE CYCLES...: slot 0 is cycles, and core type 1 is the one that ran.
runs() {
	file=$1
	shift
	jq '.runs[0] as $run | .runs = [$ARGS.positional[] as $n | $run | .cells[0][1][0] = $n]' \
		base.json --jsonargs "$@" > "$file"
}
runs steady.json 990000 1000000 1010000
runs higher.json 1090000 1100000 1110000
runs noisy.json 900000 1100000 1300000
check_equal "repeats give a mean and a spread" '[1000000,10000,"rose"]' \
	"$(ask 'row("cycles") | [.a.value, .a.stddev, .verdict]' steady.json higher.json)"
# The standard error of three runs is 10,000 over the root of 3.
check_match "which the table shows" 'cycles +1 M \+-0\.6% +1\.10 M \+-0\.5% +\+10\.0%' "$(says steady.json higher.json)"
check_equal "a change within it is no change" "within the spread" "$(ask 'row("cycles").verdict' steady.json noisy.json)"
jq '.clocks.cpu_hz[] *= 1.2 | .runs[].cells[3][1][0] *= 1.1' higher.json > turbo.json
check_equal "the CPU's clock explains cycles, and not misses" '["CPU clock","CPU clock","rose"]' \
	"$(ask '[row("cycles").because, row("ipc").because, row("cache_mpki").verdict]' steady.json turbo.json)"
jq '.runs[].cells[:5][] |= reverse' higher.json > little.json
check_equal "and so does another kind of core" "core types" "$(ask 'row("cycles").because' steady.json little.json)"
jq '.runs[].cells[3][1] = [0, 0, 2000000, 0]' base.json > hole.json
check_equal "what was not counted is absent, not a fall" '[null,"absent"]' \
	"$(ask 'row("cache-misses") | [.b.value, .verdict]' base.json hole.json)"

{ printf '\357\273\277\r\n'; jq . base.json | sed 's/$/\r/'; echo; } > windows.json
check_same "a BOM, CRLF and blank lines change nothing" "$(ask .changes base.json base.json)" \
	"$(ask .changes base.json windows.json)"
check "a result can come through a pipe" sh -c 'jq . base.json | invpkg compare base.json /dev/stdin'

# refused NAME PATTERN: standard input is the file.
refused() {
	cat > bad.json
	check_fails "$1" "bad\.json: .*$2" invpkg compare base.json bad.json
}
refused "an empty file" 'is empty' < /dev/null
refused "a truncated result" 'cut short' << EOF
$(head -c 300 base.json)
EOF
refused "another program's JSON" 'neither a recording' << EOF
{"a": 1}
EOF
refused "two results in a file" 'line 2: more follows' << EOF
$(cat base.json base.json)
EOF
refused "a later format" 'format 2' << EOF
$(jq '.format = 2' base.json)
EOF
refused "a negative count" 'not a whole number' << EOF
$(jq '.runs[0].cells[0][1][0] = -1' base.json)
EOF
refused "a path for a report" 'name that with -M' << EOF
$(jq '.reports = ["./mine.report"]' base.json)
EOF

game hostile.db copies "name=$hostile_name"
check_lacks "a hostile name puts no control character in the table" '[^ -~]' \
	"$(invpkg compare hostile.db hostile.db)"
check_equal "and stays one string in JSON" true "$(ask '.a.target | contains("</script>") and contains("\n\u001b")' hostile.db hostile.db)"
finish
