# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# bash completion for invpkg. Commands and options come from its --help.

# The names of the rows of "invpkg list" whose kind matches.
_invpkg_list() {
	invpkg list --csv 2>/dev/null | sed -nE "s/^($1),[^,]*,([^,]*).*/\2/p"
}

_invpkg_words() {
	case $3 in
	-M | --metrics) _invpkg_list report ;;
	--cpu) [[ ${COMP_WORDS[1]} != @(list|explain) ]] || _invpkg_list core ;;
	-G | --cgroup) find /sys/fs/cgroup -mindepth 1 -type d -printf '%P\n' 2>/dev/null | grep -vE '[^-[:alnum:]_./@:]' ;;
	--by) echo process comm cgroup thread region module function line ;;
	-e | --event) _invpkg_list 'event|counter' ;;
	explain) _invpkg_list 'event|counter|report' ;;
	-p | --pid | -t | --tid) (cd /proc && echo [0-9]*) ;;
	--user) compgen -u ;;
	"$1") invpkg --help | sed -nE 's/^  ([a-z]+)  .*/\1/p' ;;
	*) [[ $2 != -* ]] || invpkg "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' ;;
	esac
}

_invpkg() {
	local i listed=''

	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		fi
	done
	[[ $2 != *,* ]] || listed=${2%,*},
	mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$(_invpkg_words "$@")" -- "${2##*,}")
}

complete -o default -F _invpkg invpkg
