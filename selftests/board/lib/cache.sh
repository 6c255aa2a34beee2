# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cache of downloads and builds, which any number of checkouts may share.

cache=${INVPKG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/invpkg}
# shellcheck disable=SC2034
jobs=$(nproc)

say() {
	echo "board: $*" >&2
}

# 125 keeps the board's own failures apart from the command's, as in timeout(1).
die() {
	say "$@"
	exit 125
}

digest() {
	local sum

	sum=$(sha1sum)
	echo "${sum:0:12}"
}

# Print a list file without its comments.
words() {
	sed 's/#.*//' "$@" | xargs
}

# locked NAME COMMAND...
locked() {
	mkdir -p "$cache/lock"
	(
		flock 9
		"${@:2}"
	) 9>"$cache/lock/$1"
}

# Prints the last line of the log every 15 seconds, so that a long build shows that it is alive.
show_progress() {
	local start=$SECONDS

	while sleep 15 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
		say "$((SECONDS - start)) s: $(tail -n 1 "$1" | tr -cd '[:print:]' | cut -c-60)"
	done
}

# logged LOG COMMAND...: keep COMMAND quiet, but for its progress, unless it fails.
logged() {
	local status progress

	# Its sleep outlives it, and so must not hold the lock.
	show_progress "$1" 9>&- >/dev/null </dev/null &
	progress=$!
	# "||" would switch errexit off inside COMMAND.
	set +e
	(
		set -e
		"${@:2}"
	) >"$1" 2>&1 </dev/null
	status=$?
	kill "$progress"
	set -e
	if ((status)); then
		tail -n 40 "$1" | cut -c-300 >&2
		die "the build failed; its log is $1"
	fi
}

fill_entry() {
	local entry=$cache/$1

	[[ -e $entry ]] && return
	say "preparing $1"
	rm -rf "$entry.new"
	mkdir -p "$entry.new" "$cache/log"
	logged "$cache/log/$1" "${@:2}" "$entry.new"
	mv "$entry.new" "$entry"
}

# cached NAME COMMAND...: make sure that $cache/NAME exists. COMMAND gets an
# empty directory to fill as its last argument. An entry never changes once it
# has its name, so its users need no lock.
cached() {
	[[ -e $cache/$1 ]] || locked "$1" fill_entry "$@"
}
