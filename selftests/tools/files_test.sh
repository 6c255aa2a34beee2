#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# Failures to start, full disks and killed recorders cost no result.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit

mkdir small
mount -t tmpfs -o size=400k,nr_inodes=8 none small
invpkg record -e cycles -o small/run -- true
echo earlier > small/json
sums=$(md5sum small/*)
for command in "record -e cycles -f -o small/run" "stat --json -o small/json" \
	"watch --json -o small/json" "stat -o small/new"; do
	# shellcheck disable=SC2086 # Each is several words.
	check_fails "$command: no such command" 'cannot run' invpkg $command -- ./typo
done
check_fails "stat refuses a recording" 'is a recording' invpkg stat -o small/run -- touch ran
check "before it runs the command" test ! -e ran
cat /dev/zero > small/fill 2> /dev/null
check_fails "record, on a full disk" 'disk is full' invpkg record -e cycles -f -o small/run -- true
check_fails "stat, on a full disk" 'No space' invpkg stat -o small/json -- true
rm small/fill
touch small/fill1 small/fill2 small/fill3 small/fill4
check_fails "record, with no inode for its journal" 'disk is full' \
	invpkg record -e cycles -f -o small/run -- true
rm small/fill?
check_equal "the earlier files are unchanged, and alone" "$sums" "$(md5sum small/*)"
umount small

# The third commit is the first with intervals. It has written the file when it dies.
strace -f -y -o calls -e trace=pwrite64,fsync,fdatasync,unlinkat \
	-e inject=unlinkat:signal=KILL:when=3 invpkg record -e cycles -I 100 -o hot -- sleep 0.3 2> /dev/null
# Capitals are the journal's: W and w write, S and s wait for the disk, and U unlinks.
check_match "a commit reaches the disk in the order that outlasts a loss of power" '^(W(SW)?SwsU){3}$' \
	"$(sed -n 's/.*write.*hot-journal>.*/W/p; s/.*sync.*hot-journal>.*/S/p; s/.*unlinkat.*hot-journal.*/U/p
		s/.*write.*hot>.*/w/p; s/.*sync.*hot>.*/s/p' calls | uniq | tr -d '\n')"
mkdir ro
cp hot hot-journal ro
chmod 444 ro/*
check_equal "a reader who may not write gets the last whole commit" "0 true" "$(
	as_user 1000 invpkg report --json ro/hot |
	jq -r '.recording | "\(.duration_ns) \(.cut_short | test("killed"))"')"
chown 1000 hot
check_fails "a journal that is in the way is named" 'needs hot-journal: Permission denied' \
	as_user 1000 invpkg report hot
invpkg record -e cycles -f -o hot -- ./typo 2> /dev/null
check "a failed replacement keeps the journal too" cmp hot-journal ro/hot-journal
invpkg record -e cycles -f -o hot -- true
check_equal "and a whole one is not harmed by it" "null hot" "$(ask hot .recording.cut_short) $(ls hot*)"

finish
