# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh

# ask FILE FILTER [OPTION...]: puts a jq filter to the report on a recording.
ask() {
	ask_file=$1 ask_filter=$2
	shift 2
	invpkg report "$ask_file" --json "$@" | jq -r "$ask_filter"
}
