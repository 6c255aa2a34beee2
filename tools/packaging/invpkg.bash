# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# bash completion for invpkg. Commands and options come from its --help.

_invpkg_words() {
	case $3 in
	-M | --report) echo dcache tlb branch eta10 gpu ;;
	--by) echo thread region module function line ;;
	-e | --event | explain) invpkg list --csv 2>/dev/null | cut -d, -f2 | tail -n +2 ;;
	-p | --pid | -t | --tid) (cd /proc && echo [0-9]*) ;;
	--user) compgen -u ;;
	"$1") invpkg --help | sed -nE 's/^  ([a-z]+)  .*/\1/p' ;;
	*) [[ $2 != -* ]] || invpkg "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' ;;
	esac
}

_invpkg() {
	local i done=''

	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		fi
	done
	[[ $2 != *,* ]] || done=${2%,*},
	mapfile -t COMPREPLY < <(compgen -P "$done" -W "$(_invpkg_words "$@")" -- "${2##*,}")
}

complete -o default -F _invpkg invpkg
