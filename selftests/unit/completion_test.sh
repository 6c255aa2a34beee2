#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# bash completion reads the command's own output, so it must keep up with it.

# shellcheck source=selftests/lib/ktap.sh
. "${0%/*}/../lib/ktap.sh"
# shellcheck source=tools/packaging/invpkg.bash
. "${0%/*}/../../tools/packaging/invpkg.bash"

# What Tab offers after these words.
offers() {
	COMP_WORDS=(invpkg "$@")
	COMP_CWORD=$#
	_invpkg invpkg "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

check_equal "commands" "record report" "$(offers re)"
check_equal "options" "--rerun" "$(offers stat --rer)"
check_equal "reports" "dcache" "$(offers stat -M dc)"
# This is a software event, because the others differ with the CPU that the test runs on.
check_equal "the next event of a list" "cycles,context-switches" "$(offers stat -e cycles,context-s)"
check_equal "files are left to bash" "" "$(offers report my)"
finish
