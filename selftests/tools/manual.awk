# SPDX-License-Identifier: GPL-2.0
#
# awk -f manual.awk SHOWN OUTPUT fails unless a command's output is what the manual shows.
#
# "..." stands for any lines, and blank lines do not count. The words must be the same. A
# percentage may be off by 15 points, three standard errors of 100 samples, and a count of over
# 100,000 by a quarter. Other numbers, such as dates and samples, may be any.

function near(shown, got, unit) {
	if (unit == "%")
		return got - shown <= 15 && shown - got <= 15
	return shown < 100000 || (got >= 0.75 * shown && got <= 1.25 * shown)
}

function same(shown, got,    start, size, number) {
	while (match(shown, /[0-9][0-9.]*/)) {
		start = RSTART
		size = RLENGTH
		number = substr(shown, start, size) + 0
		if (!match(got, /[0-9][0-9.]*/) || substr(got, 1, RSTART - 1) != substr(shown, 1, start - 1))
			return 0
		shown = substr(shown, start + size)
		if (!near(number, substr(got, RSTART, RLENGTH) + 0, substr(shown, 1, 1)))
			return 0
		got = substr(got, RSTART + RLENGTH)
	}
	return shown == got
}

BEGIN { next_line = 1 }

!NF { next }

{
	whole = $0
	$1 = $1
	gsub(/,/, "")
	gsub(/ %/, "%")
	# A dot is a share with no samples.
	gsub(/ \. /, " 0% (0) ")
}

FILENAME == ARGV[1] {
	if ($0 == "...")
		gap[count + 1] = 1
	else
		lines[++count] = $0
	next
}

{ print whole }

# An exit status is the one small number that must be the same.
next_line <= count && (lines[next_line] ~ /^[0-9]+$/ ? lines[next_line] == $0 : same(lines[next_line], $0)) {
	next_line++
	next
}

!gap[next_line] { extra = 1 }

END {
	if (next_line <= count)
		print "The manual has: " lines[next_line]
	exit extra || next_line <= count
}
