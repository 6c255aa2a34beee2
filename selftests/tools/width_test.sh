#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board: --kernel 6.12 --icount --big-little
#
# Every subcommand's tables fit 80 columns. unit/terminal_test.sh has the views of a recording.
# shellcheck disable=SC2317 # wait_until calls a function.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
cd "$scratch" || exit
export COLUMNS=80 LC_ALL=C.UTF-8

# is_narrow NAME: the file "out" has a table, and only invpkg's messages may be wider.
is_narrow() {
	if [ "$(grep -vc '^invpkg: ' out)" -ge 2 ] && [ "$(grep -v '^invpkg: ' out | wc -L)" -le 80 ]; then
		pass "$1 fits"
	else
		fail "$1 fits" "$(cat out)"
	fi
}

fits() {
	invpkg "$@" > out 2>&1
	is_narrow "$(echo "$*" | cut -c 1-60)"
}

load_module
as_user 1000 invpkg doctor > out
is_narrow "doctor's fix"
check_match "a command in it is on one line" '"sudo usermod -aG invpkg .USER"' "$(cat out)"

start invpkg history --record --file history
wait_until is_polling $!
start invpkg watch > exits
wait_until is_polling $!

long=a-directory-with-a-long-name-that-goes-on/and-a-program-with-a-long-name-as-well
mkdir "${long%/*}"
cp "$(command -v loop)" $long
work="$long 3000000; $long 1000000; :"
reports=dcache,tlb,topdown
case $INVPKG_BOARD in
*--gpu*) reports=gpu work="$work; gpu-jobs --frames 3 --quiet" ;;
esac

fits doctor
fits list
fits explain "${reports%%,*}"
fits stat -- sh -c "$work"
fits stat -M $reports --per-thread -- sh -c "$work"
fits stat -M $reports -I 10 -- sh -c "$work"
fits stat -r 2 -d -- sh -c "$work"
fits stat -a -M $reports -- sh -c "$work"
fits stat -A -d -- sh -c "$work"
fits stat -G / --by cgroup -- sh -c "$work"
fits ps
fits ps -T --exited
fits top -b -n 1 -I 20
fits top -b -n 1 -I 20 -M $reports
fits history --file history
fits history --file history --by comm
fits history --file history --by cgroup
invpkg record -M $reports -o run -- sh -c "$work" 2> /dev/null
fits report run
fits report run --by comm
fits compare run run
wait_until grep -q and-a-program exits
cp exits out
is_narrow watch
finish
