#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Help and mistakes on the command line. None of these gets as far as the module.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# refused PATTERN ARGUMENT...
refused() {
	pattern=$1
	shift
	output=$(invpkg "$@" 2>&1 > /dev/null)
	check_match "invpkg $*" "^2 .*$pattern" "$? $output"
}

for command in stat ps top watch record report compare export list explain doctor; do
	check_match "the help lists $command" "^  $command " "$(invpkg --help)"
	check_match "$command has help" "^Usage: invpkg $command" "$(invpkg $command --help)"
done
check_same "three ways to ask for help agree" "$(invpkg stat -h)$(invpkg stat -h)" \
	"$(invpkg help stat)$(invpkg stat --help)"
check_match "it has a version" '^invpkg [0-9]' "$(invpkg --version)"
check_fails "a failed write is an error" "No space left" sh -c 'invpkg --help > /dev/full'

refused "Usage"
refused "'stats' is not a command" stats
refused "unrecognized option" stat --jsno -- true
refused "say what to count" stat
refused "one of --json and --csv" stat --json --csv -- true
refused "one of -p, -t and -a" stat -a -p 1
refused "one of -p, -t and -a" stat -t 1 -p 1
refused "-I takes a whole number from 1 " stat -I 0 -- true
refused "-I takes .* not '1.5'" stat -I 1.5 -- true
refused "-D takes" stat -D -1 -- true
refused "-r takes" stat -r 99999999999999999999 -- true
refused "-p takes .* not ''" stat -p 1,,2
refused "need a command" stat -r 2 -a
refused "-I cannot be used with -r" stat -I 10 -r 2 -- true
refused "--user needs a command" stat --user nobody -p 1
refused "Too many arguments" ps extra
check_fails "too many pids" "at most 64" invpkg stat -p "$(seq -s, 65)"
check_fails "an escape in a message stays text" 'x\\x1b\[2J' invpkg "$(printf 'x\033[2J')"
finish
