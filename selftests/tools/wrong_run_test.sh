#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# shellcheck disable=SC2016,SC2317
#
# Runs that crash, fail or are denied, and counters that cannot be true, on the live module.
. "$(dirname "$0")/../lib/ktap.sh"
load_module
cd "$scratch" || exit

says() { invpkg "$@" 2>&1 | tr '\n' ' '; }
opening() { invpkg "$@" 2>&1 | sed '/^$/q' | tr '\n' ' '; }
verdicts() { invpkg compare --json "$@" | jq -r '[.changes[] | .because // .verdict] - ["absent"] | unique | join(",")'; }

crash='sh -c "kill -SEGV \$\$"; true'
check_match "stat opens with a child's crash" 'went wrong: sh \(pid [0-9]+\) crashed with signal 11' \
	"$(opening stat -o /dev/stdout -- sh -c "exec 2> /dev/null; $crash")"
check_equal "a broken pipe is no failure" 0 "$(says stat -- sh -c 'yes | head -n 1' | grep -c 'went wrong')"

invpkg stat --json -o good.json -r 3 -- loop 100000
invpkg stat --json -o bad.json -r 3 -- sh -c 'echo >> turns; [ "$(wc -l < turns)" != 2 ] || exit 3'
check_match "compare names the repeat that failed" 'B: 1 of 3 runs went wrong\. In run 2, the command failed with status 3\.' \
	"$(says compare good.json bad.json)"
check_equal "and gives no verdict" "failed run" "$(verdicts good.json bad.json)"

chmod a+rw /dev/invpkg
mkdir setuid full
mount -t tmpfs none setuid
install -m 4755 "$(command -v loop)" setuid/loop
as_user 1000 invpkg stat --json -o denied.json -r 2 -- sh -c 'mkdir once 2> /dev/null && setuid/loop 1000; true'
umount setuid
check_match "a denial in an earlier repeat is kept" 'In run 1, [a-z]+ \(pid [0-9]+\) gained privileges' \
	"$(says compare denied.json denied.json)"

invpkg record --no-samples -I 100 -o good.db -- sh -c '(exit 1); loop 100000'
invpkg record --no-samples -o crash.db -- sh -c "$crash" 2> /dev/null
invpkg record --no-samples -o all.db -a -- sh -c 'exit 3'
check_match "report opens with a crash" 'went wrong: sh \(pid [0-9]+\) crashed' "$(opening report crash.db)"
check_match "and with a failure beside -a" 'failed with status 3' "$(opening report all.db)"
check_match "the page warns of it" 'class=warning>The run went wrong' "$(invpkg report --html crash.db)"
check_equal "a sound recording has no such line" 0 "$(invpkg report good.db | grep -c 'went wrong')"
check_equal "recordings get no verdict either" "failed run" "$(verdicts good.db crash.db)"

# A job of 2 ms has at most 1,000,000 cycles, and this model claims five times as many for its core.
start gpu-jobs --frames 0 --rate 50 --us 2000 --core 5000000 --ready "$scratch/ready"
wait_until test -e ready
check_match "top marks what cannot be true" 'gpu-jobs .*[0-9]! ' "$(invpkg top -b -n 2 -I 200 -M gpu --filter gpu-jobs)"
check_match "in its CSV too" 'execution_core_utilisation: cannot be true' \
	"$(invpkg top --csv -n 2 -I 200 -M gpu --filter gpu-jobs)"
stop_all

# The file and its directory take two of the four inodes.
exits() { grep -qxF "invpkg_exits_total{comm=\"loop\"} $1" full/i.prom 2> /dev/null; }
told() { [ "$(grep -c "$1" log)" = "$2" ]; }
fill() {
	touch full/a full/b 2> /dev/null
	told 'No space' "$1"
}
mount -t tmpfs -o nr_inodes=4,size=1m none full
start invpkg export --prometheus -o full/i.prom -I 20 2> log
wait_until test -s full/i.prom
loop 1000
wait_until exits 1
check "the exporter tells of a disk with no inodes" wait_until fill 1
loop 1000
rm full/a full/b
check "and then has its sums, with what ran meanwhile" wait_until exits 2
wait_until told 'current again' 1
stop_all
rm full/*
head -c 2000000 /dev/zero > full/a 2> /dev/null
start invpkg export --prometheus -o full/i.prom -I 20 2> log
wait_until told 'No space' 1
loop 1000
rm full/a
check "it may start on a disk with no blocks" wait_until exits 1
stop_all
umount full
check_fails "but not with a wrong path" 'No such file' invpkg export --prometheus -o nowhere/i.prom
finish
