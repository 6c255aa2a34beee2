#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What -o does to a file that is there already.
. "$(dirname "$0")/../lib/ktap.sh"
cd "$scratch" || exit

# limited COMMAND...: no file may grow past 512 bytes.
# shellcheck disable=SC2317 # check_fails calls it.
limited() (
	trap '' XFSZ
	ulimit -f 1
	"$@"
)

"$SELFTESTS/unit/synth-game" game.db stalls
cp game.db other.db
mkdir out
for command in "report game.db" "report --html game.db" "export --trace game.db" \
	"compare game.db game.db" "explain dcache"; do
	echo earlier > out/file
	# shellcheck disable=SC2086 # Each is several words.
	{
		check_fails "$command: a write fails" 'too large' limited invpkg $command -o out/file
		limited invpkg $command -o out/new 2> /dev/null
		check_fails "$command: a recording is refused" 'is a recording' invpkg $command -o other.db
	}
	check_equal "$command: all is as it was" "earlier file" \
		"$(cmp game.db other.db && cat out/file) $(ls out)"
done

invpkg report game.db > expected
chmod 640 out/file
invpkg report game.db -o out/file
check_equal "a replaced file keeps its mode" 640 "$(cmp expected out/file && stat -c %a out/file)"
for link in "ln -s" ln; do
	seq 100000 > out/file
	$link "$PWD/out/file" out/link
	invpkg report game.db -o out/link
	check "$link: the linked file gets the result" cmp expected out/file
	rm out/link
done
finish
