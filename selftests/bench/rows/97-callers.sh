# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Reports on call stacks, from the same samples of Debian's sqlite3.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

cost() {
	BENCH_METER=work command-cost 1 "$@"
}

perf_cost() {
	cost perf report --stdio --sort symbol -i "$scratch/perf.data" "$@"
}

set -- sqlite3 :memory: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n
	WHERE i < 100000) SELECT count(DISTINCT i * 7919 % 10007) FROM n'
bare=$(cost "$@")
for how in fp dwarf,16384; do
	unload
	perf_record=$(cost perf record -e cycles:u -c 250007 --call-graph $how -o "$scratch/perf.data" -- "$@")
	functions=$(perf_cost --children -g none)
	callers=$(perf_cost --no-children -g callee --symbol-filter sqlite3VdbeExec)
	tree=$(perf_cost --children -g caller)
	load
	record=$(cost invpkg record -f -I 100 -e cycles:u -c 250007 --call-graph $how -o "$scratch/run" -- "$@")
	how=${how%,*}
	# We unwind while recording, and perf while reporting.
	row "added by record, with stacks by $how" $unit "$(calc "$record - $bare")" \
		"$(calc "$perf_record - $bare")" 1
	row "inclusive counts, by $how" $unit "$(cost invpkg report --by function "$scratch/run")" \
		"$functions" 1/2
	row "callers of a function, by $how" $unit \
		"$(cost invpkg report --callers sqlite3VdbeExec "$scratch/run")" "$callers" 1/2
	row "call tree, by $how" $unit "$(cost invpkg report --tree "$scratch/run")" "$tree" 1/2
done
