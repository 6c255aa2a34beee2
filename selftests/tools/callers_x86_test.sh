#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel x86-64
#
# Call stacks by DWARF on x86-64. The guest has no PMU, so the samples are of time, and only
# their stacks are known. workloads/callers.c has the calls.
. "$(dirname "$0")/../lib/ktap.sh"
load_module
cd "$scratch" || exit

# stacks COMMAND...: prints its folded stacks.
stacks() {
	invpkg record -f -o run -e task-clock --call-graph dwarf -- "$@" > /dev/null 2>&1
	invpkg export --folded run 2> /dev/null
}

check_equal "work() has exactly its four chains of callers, one through the C library" \
	"heavy;middle light qsort;compare recurse;recurse;recurse;recurse;recurse" \
	"$(stacks callers calls | grep ';work;spin' |
	   sed 's/^callers;_start;.*;main;//; s/;work;spin.*//; s/^[a-z_]*qsort.*;compare$/qsort;compare/' |
	   sort -u | xargs)"
check_match "a stack that outgrows its copy is marked" '^callers;\[truncated\];(recurse;)+work;spin' \
	"$(stacks callers deep)"
check_match "Debian's stripped sqlite3 unwinds from its library to its start" \
	'^sqlite3;\[sqlite3\];__libc_start_main;.*;sqlite3_step;sqlite3VdbeExec' \
	"$(stacks sqlite3 :memory: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL
		SELECT i + 1 FROM n WHERE i < 20000) SELECT count(*) FROM n')"
finish
