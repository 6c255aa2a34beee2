#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --kernel 6.1 --icount --gpu g52
#
# Samples get the name of the code that was there, or [unknown] and the reason.
# shellcheck disable=SC2016 # The dollars are jq's or another shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit
program=$(command -v changing-code)

# Under --icount a CPU's timers wait while another CPU has its turn.
taskset -pc 0 $$ > /dev/null

# hot() has 100 samples, and each run of a BPF program or the filter 50.
record() {
	invpkg record -f -o run -c 200003 -e instructions:u "$@"
}

# samples PATTERN [OPTION...]: those of the rows whose "FUNCTION MODULE" matches.
samples() {
	samples_pattern=$1
	shift
	ask run "[.functions[] | select(.name + \" \" + .module | test(\"$samples_pattern\")).samples] |
		add // 0" --by function "$@"
}

notes() {
	ask run '.notes[]' --by function
}

# The stub has 4 instructions.
record -- changing-code calls
check_near "a stub has its target's name" 20 "$(samples '^getpagesize@plt ')" 4

mv run other
cp "$program.stripped" app
record -- ./app spin
check_near "a stripped program is unknown" 100 "$(samples 'unknown.*/app')" 2
check_match "and a note says what to do" 'app.* is \[unknown\].*stripped.*--symbols' "$(notes)"
id=$(sqlite3 run "SELECT build_id FROM modules WHERE path LIKE '%/app'")
by_id=usr/lib/debug/.build-id/$(echo "$id" | sed 's,..,&/,').debug
mkdir -p directory "sysroot/${by_id%/*}"
cp "$program.debug" directory/other-name
cp "$program.debug" "sysroot/$by_id"
rm app
for place in directory/other-name directory sysroot; do
	check_near "a debug file serves, given as $place" 100 "$(samples '^hot ' --symbols $place)" 2
done
check_match "and for export" ';hot ' "$(invpkg export --folded run --symbols directory 2> /dev/null)"
check_match "and for compare" '^ *hot' "$(invpkg compare run "$scratch/other" --symbols directory)"
mkdir -p /usr/lib/debug
mount --bind sysroot/usr/lib/debug /usr/lib/debug
check_match "and when it is installed later, with its lines" '^hot .*spin.h' \
	"$(ask run '.lines[0] | "\(.function) \(.file)"' --by line)"
umount /usr/lib/debug

mkdir -p jail/usr
ln -s usr/lib jail/lib
# Each lives 20 ms, and the rings are drained only every 50.
for name in a b c d; do cp "$program" jail/$name; done
record -- unshare -m sh -c 'mount --bind /usr jail/usr
	for name in a b c d; do chroot jail /$name spin; rm jail/$name; done'
check_near "brief programs in a container, then deleted, have names" 400 "$(samples '^hot /.$')" 8

# With a step of 100 ms, the first program is gone before the recorder looks.
cp "$program" app
record -I 100 -- sh -c './app spin; cat "$0" > app' \
	"$(command -v loop)"
check_near "a file that was written over gives no name" 100 "$(samples 'unknown.*/app')" 2
check_match "and a note says why" 'app.* is \[unknown\].*could not be read' "$(notes)"

# The second program takes the first's inode, and neither has a build id.
export LC_ALL=C
for name in hot new; do
	sed "s/\x14\x00\x00\x00\x03\x00\x00\x00GNU/\x14\x00\x00\x00\x7f\x00\x00\x00GNU/
		s/\x00hot\x00/\x00$name\x00/g" "$program" > $name
done
cp hot app
record -I 100 -- sh -c './app spin; sleep 0.02; cat new > app; sleep 0.2; ./app spin'
check_near "nor does one with no build id" 100 "$(samples 'unknown.*/app')" 2
check_near "and what replaced it has its own" 100 "$(samples '^new .*/app')" 2

# While the recorder is stopped, a program starts on a CPU whose ring is full, and moves to another.
record -m 4 -- sh -c 'kill -STOP $PPID; loop 100000000; changing-code orphan &
	sleep 0.02; taskset -apc 1 $! > /dev/null; sleep 0.02; kill -CONT $PPID; sleep 0.3; kill $!'
check_equal "after lost records, no sample goes by the old mappings" 0 "$(samples ' .unknown.$')"
check_match "a note says why some have no name" 'lost. is \[unknown\].*buffer was full' "$(notes)"
check_between "and the names come back" 1 10000 "$(samples '^hot ')"

start changing-code orphan
wait_until grep -q zombie /proc/$!/status
record -p $! -- sleep 0.03
check_equal "a process whose first thread has ended has its names" hot \
	"$(ask run '.functions[0].name' --by function)"
stop_all

# One recording serves the rest, since the kernel's symbols are slow to read.
start changing-code hold older > id
wait_until test -s id
rmmod panfrost
cat > script <<-'END'
	changing-code run "$(cat id)"
	changing-code bpf first second
	changing-code seccomp
	modprobe panfrost
	sleep 1
	gpu-jobs --frames 8000 --slot 0 --us 10 > /dev/null
	sleep 0.1
	rmmod panfrost
	sleep 0.6
	kill -KILL $PPID
END
invpkg record -f -o run -c 200003 -e instructions:k -- sh script &
wait $! 2> /dev/null
modprobe panfrost
for name in older first second; do
	check_near "the BPF program $name has its own samples" 50 "$(samples "^bpf_prog_.*_$name ")" 3
done
# 500 calls of 20,400 instructions take 51 samples. Each has a chance of 2% to fall in the 400
# around the filters, which have names. Seven or more do so in 1 run of 14,000.
check_between "a filter with no symbol is unknown" 45 60 "$(samples 'unknown.*kernel')"
check_match "and a note says why" 'kernel. is \[unknown\].*seccomp' "$(notes)"
check_between "a module that came and went has its names" 1 1000 "$(samples '^panfrost_.* .panfrost.$')"
check_between "a killed recorder leaves the kernel's names" 1 1000 "$(samples '^(do_check|el0_svc)')"

finish
