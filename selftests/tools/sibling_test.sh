#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --kernel 5.10 --icount
#
# A sampled thread has the names of what other threads map, or else no samples.
# shellcheck disable=SC2016 # The dollars are another shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit

# Under --icount a CPU's timers wait while another CPU has its turn.
taskset -pc 0 $$ > /dev/null

# record_sibling FILES: with that limit on open files. The thread runs hot() for 100 samples.
record_sibling() {
	rm -f thread
	start changing-code sibling > thread
	wait_until test -s thread
	prlimit --nofile="$1" invpkg record -f -o run -c 200003 -e instructions:u -t "$(cat thread)" -- \
		sh -c 'kill -USR1 $0; while [ -e /proc/$0/task/$1 ]; do sleep 0.02; done' \
		$! "$(cat thread)" 2> errors
	stop_all
}

hot_samples() {
	ask run '[.functions[] | select(.name == "hot").samples] | add // 0' --by function
}

record_sibling 1024
check_near "a thread has the names of what another thread mapped" 100 "$(hot_samples)" 2

# The process has 200 more threads, and to watch each takes a file on every CPU.
record_sibling 100
check_match "if the others cannot be watched, the cause is given" \
	'without samples: .*too many threads' "$(cat errors)"
check_equal "and no sample is taken, but the counts are" '0 true' \
	"$(sqlite3 run 'SELECT count(*) FROM samples') $(ask run '.total.counts.instructions.value > 2e7')"
finish
