#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board-all: none
#
# The page of a recording of eight CPUs over ten minutes, in Chromium.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/browser.sh"
cd "$scratch" || exit

"$SELFTESTS/unit/synth-recording" long.db 600 8
check "the page is written" invpkg report --html long.db -o page.html
check_between "and has at most 40 MB" 1 40000000 "$(wc -c < page.html)"
check_page page.html long
finish
