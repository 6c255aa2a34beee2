#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The board and the runner must fail when they should, or no test means anything.
#
# board: none

here=$(dirname "$0")
# shellcheck source=selftests/lib/ktap.sh
. "$here/../lib/ktap.sh"

"$here/run" --share "$scratch" 'echo out; echo err >&2; echo file >/mnt/file; sleep 100 & exit 7' \
	>"$scratch/out" 2>"$scratch/err"
check_equal "the status is the command's" 7 $?
check_equal "standard output is the command's" out "$(cat "$scratch/out")"
check_match "standard error is the command's" '^err$' "$(cat "$scratch/err")"
check_equal "the shared directory is writable" file "$(cat "$scratch/file")"

check_fails "a warning in the kernel's log fails the run" 'the kernel reported a fault' \
	"$here/run" --cpus 1 'echo "<4>WARNING: CPU: 0 PID: 1 at a test" >/dev/kmsg'
"$here/run" --cpus 1 --timeout 1 'sleep 100' 2>/dev/null
check_equal "a guest that overruns is killed" 124 $?
check_fails "a bad option is named" 'cpus needs a positive' "$here/run" --cpus two true

# tally OUTPUT STATUS: the runner's last line for one program.
tally() {
	printf '@@ begin t\n%b\n@@ end %d 0\n' "$1" "$2" | awk -f "$here/../lib/tally.awk" | tail -n 1
}

check_equal "results add up" "2 passed, 0 failed" "$(tally 'ok 1 a\nok 2 b\n1..2' 0)"
check_equal "a failure counts once" "1 passed, 1 failed" "$(tally '1..2\nok 1 a\nnot ok 2 b' 1)"
check_equal "a skip fails" "0 passed, 1 failed" "$(tally '1..1\nok 1 a # SKIP why' 0)"
check_equal "stopping short fails" "1 passed, 1 failed" "$(tally '1..2\nok 1 a' 0)"
check_equal "a bad status fails" "1 passed, 1 failed" "$(tally '1..1\nok 1 a' 139)"
check_equal "silence fails" "0 passed, 1 failed" "$(tally '' 0)"
finish
