#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Reports as people see them: their order, their width, sorting, source text and the pager.
# shellcheck disable=SC2016 # The dollars are jq's or another shell's.
here=$(realpath "$(dirname "$0")")
. "$here/../lib/ktap.sh"
. "$here/../lib/recordings.sh"
synth=$(dirname "$(command -v invpkg)")/../../selftests/unit/synth-recording
cd "$scratch" || exit
export LC_ALL=C.UTF-8

narrow() {
	COLUMNS=80 invpkg "$@"
}

# in_terminal COMMAND: what it shows on a terminal of 80 by 24.
in_terminal() {
	TERM=vt100 script -qec "stty cols 80 rows 24; $1" /dev/null < /dev/null | tr -d '\r'
}

# This has two core types, the dcache report and a GPU.
cp "$here/recording-v1.db" v1
name='std::vector<std::pair<std::basic_string<char>, 漢字漢字漢字漢字>>::emplace_back(std::allocator<int> const&, int)'
"$synth" long 1 2 "$name"
for file in v1 long; do
	for view in '' '-I 100' '--by thread' '--by region' '--by module' '--by function' '--by line' --tree; do
		# shellcheck disable=SC2086 # A view is several words.
		check_between "$file $view fits" 40 80 \
			"$(narrow report $file $view | sed -n '/, from .* s/,$p' | tail -n +2 | wc -L)"
	done
done
for command in 'compare v1 v1' 'list --cpu cortex-a76 --gpu g52' 'explain --cpu cortex-a76 dcache'; do
	# shellcheck disable=SC2086 # A command is several words.
	check_between "$command fits" 40 80 "$(narrow $command | wc -L)"
done

"${synth%-*}-game" copies copies
"${synth%-*}-game" stalls stalls
check_match "a verdict stands in its row" '^ Cycles per pixel.* rose: worse$' "$(narrow compare copies stalls)"

check_match "the hottest function is on the first lines" '^ +[0-9.]+% \([0-9]+\) .* compute ' \
	"$(narrow report v1 --by function | head -n 7)"
check_equal "the counts come last" Counts \
	"$(narrow report v1 --by function | grep -Eo '^(Counts|Summary|Data cache)' | tail -n 1)"
check_match "a long name loses its brackets' contents first" '<\.\.\.>::emplace_back\(\.\.\.\)_[0-9]' \
	"$(COLUMNS=100 invpkg report long --tree -n 3)"
check_match "columns that do not fit are announced" '^\(-v shows [0-9]+ more columns\)$' "$(narrow report v1)"
check_match "-v has whole names" 'std::allocator<int> const&, int\)_[0-9]' "$(narrow report long --by function -v)"

"$synth" library 1 2 libwith-a-rather-long-name-for-a-library.so.6.0.33
check_match "a library's name loses its version first" '\.so$' "$(narrow report library --by function -n 1)"

"$synth" plain 1 2
check_equal "--sort takes a heading" 101 "$(ask plain '.processes[0].pid' --sort ipc)"
check_equal "in any case" 100 "$(ask plain '.processes[0].pid' --sort pid)"
check_equal "and with its unit" true "$(ask plain '[.processes[].metrics.l1_miss_rate.value] |
	. == (sort | reverse)' --sort 'l1_miss_rate %')"
check_equal "names go up" "worker_0 worker_1 worker_10" \
	"$(ask plain '[.functions[].name | select(test("worker"))][:3] | join(" ")' --by function --sort function)"
check_equal "inclusive counts go down" true "$(ask plain '[.functions[].inclusive.cycles.scaled] |
	. == (sort | reverse) and .[0] > .[-1]' --by function --sort inclusive)"
check_fails "a column that is not there" "no event, metric or column 'calls'" invpkg report plain --sort calls

# The function worker_6 has the lines 7, 2007, 4007 and so on of the file "worker".
seq 20000 | sed 's/.*/\tline &;\r/' > worker
check_equal "a function's lines have their text" true "$(ask plain '.lines | length > 0 and
	all(.function == "worker_6" and .text == "line \(.line);")' --function worker_6)"
check_match "which people see too" 'worker:[0-9]*7 .* line [0-9]*7;$' "$(narrow report plain --function worker_6)"

export INVPKG_PAGER='sed s/^/paged:/'
check_match "long output is paged" '^paged:Counts' "$(in_terminal 'invpkg report v1')"
check_between "to the terminal's width" 46 86 "$(in_terminal 'invpkg report v1' | wc -L)"
check_lacks "short output is not" paged: "$(in_terminal 'invpkg explain --cpu cortex-a76 cycles')"
check_lacks "nor with --no-pager" paged: "$(in_terminal 'invpkg report v1 --no-pager')"
check_match "a pager that is not there loses nothing" '^Counts' \
	"$(in_terminal 'INVPKG_PAGER=/no/such/pager invpkg report v1')"

finish
