#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# "invpkg report" with no module: a released file, hostile names and bad input.
# shellcheck disable=SC2016 # The dollars are jq's.
here=$(realpath "$(dirname "$0")")
. "$here/../lib/ktap.sh"
. "$here/../lib/recordings.sh"
synth=$(dirname "$(command -v invpkg)")/../../selftests/unit/synth-recording
cd "$scratch" || exit

# Never make this file again: it stands for those that users keep. It came from
#	invpkg record -g -o recording-v1.db -- sh -c 'taskset 1 frames 5;
#		taskset 4 two-functions 1500; gpu-jobs --frames 3 --us 2000 --read-bytes 640000'
# on the emulated board, with --cache-model --big-little --gpu g52.
cp "$here/recording-v1.db" v1
check_equal "version 1: the machine" "cortex-a53 cortex-a72 Mali-G52" \
	"$(ask v1 '[.machine | .core_types[].name, .gpu.name] | join(" ")')"
check_equal "version 1: the GPU's bytes" 1920000 "$(ask v1 .total.metrics.external_read_bytes.value)"
check_equal "version 1: the timeline sums to the table of totals" \
	"$(sqlite3 v1 "SELECT sum(value) FROM totals JOIN slots USING (slot)
		WHERE plan = 0 AND event = 'instructions' AND event_group = 0")" \
	"$(ask v1 '[.intervals[].counts.instructions.value] | add' -I 1)"
check_equal "version 1: frames" 5 "$(ask v1 .frames.count)"
check_between "version 1: regions" 5000000 6000000 \
	"$(ask v1 '.regions[] | select(.name == "physics").counts.instructions.value' --by region)"
check_match "version 1: the line with most misses" 'two-functions.c:25$' \
	"$(ask v1 '.lines[0].name' --by line --sort l1d_cache_refill)"
check_near "version 1: its functions add up to its total" "$(ask v1 .total.counts.instructions.value)" \
	"$(ask v1 '[.functions[].counts.instructions.scaled] | add | round' --by function)" 100
check "reading leaves the file as it was" cmp v1 "$here/recording-v1.db"

"$synth" plain 1 2
check_equal "a window of one process" $((30 * 1000001)) \
	"$(ask plain .total.counts.instructions.value --from 0.24 --to 270ms -p 101)"
check_equal "instructions per frame" $((16 * 2000001)) "$(ask plain .frames.per_frame.instructions.value)"
check_equal "every sample is in one function" 16000 "$(ask plain '[.functions[].samples] | add' --by function)"
check_match "a metric whose events were not recorded is absent" 'not counted' \
	"$(ask plain '.total.metrics.branches_mispredicted.reason' -M branch)"

name=$(printf '=a",\n\033[2J<script>')
"$synth" hostile 1 2 "$name"
for by in process thread region module function line; do
	invpkg report hostile --by $by -n 3 > table
	invpkg report hostile --by $by -n 3 --csv > csv 2> /dev/null
	check_equal "by $by, a name stays text" "0 true true" \
		"$(grep -c "$(printf '\033')" table) $(ask hostile '[.. | strings | contains("=a\",\n\u001b[2J<script>")] | any' --by $by -n 3) $(python3 -c '
import csv, sys
rows = list(csv.reader(open("csv", newline="")))
print(str(len(rows) > 1 and all(len(row) == len(rows[0]) for row in rows) and
          not any(cell.startswith("=") for row in rows for cell in row)).lower())')"
done

: > empty
echo text > text
sqlite3 foreign 'CREATE TABLE t (a)'
head -c 40960 v1 > truncated
head -c -100 v1 > clipped
for damage in "newer:PRAGMA user_version = 2" "scrambled:UPDATE timeline SET sums = x'02ff'" \
	"endless:DROP TABLE notes; CREATE VIEW notes AS WITH r(text) AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT * FROM r"; do
	cp v1 "${damage%%:*}"
	sqlite3 "${damage%%:*}" "${damage#*:}"
done
check_fails "a missing file" 'No such file' invpkg report missing
check_fails "an empty file" 'it is empty' invpkg report empty
check_fails "a text file" 'not an invpkg recording' invpkg report text
check_fails "another program's database" 'SQLite database, but not' invpkg report foreign
check_fails "a file without its end" 'truncated' invpkg report truncated
check_fails "a file without its last bytes" 'truncated' invpkg report clipped
check_fails "a later version" 'version 2, and this invpkg reads version 1' invpkg report newer
check_fails "a damaged batch" "damaged.*'timeline'" invpkg report scrambled
check_fails "a view in place of a table" damaged invpkg report endless
check_fails "a window past the end" 'lasts 1.000 s' invpkg report plain --from 2
check_fails "a time that is none" "'1x' is not a time" invpkg report plain --to 1x
check_fails "a pid that is not there" 'no process 7' invpkg report plain -p 7
check_fails "an unknown report" 'dcach' invpkg report plain -M dcach
check_fails "output over the input" . invpkg report plain -o ./plain

finish
