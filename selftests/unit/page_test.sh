#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The pages of report --html and compare --html, in Chromium.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/browser.sh"
. "$(dirname "$0")/../lib/hostile.sh"
cd "$scratch" || exit

"$SELFTESTS/unit/synth-game" gaps.db gaps frames=200
invpkg report --html gaps.db -o gaps.html

"$SELFTESTS/unit/synth-game" draws.db copies draws=30
invpkg report --html draws.db -o draws.html

"$SELFTESTS/unit/synth-game" more.db copies draws=60
invpkg compare --html draws.db more.db -o more.html

"$SELFTESTS/unit/synth-game" crowded.db copies draws=9990
invpkg report --html crowded.db -o crowded.html

"$SELFTESTS/unit/synth-game" a.db copies
"$SELFTESTS/unit/synth-game" b.db stalls
invpkg compare --html a.db b.db -o stalls.html

"$SELFTESTS/unit/synth-recording" hostile.db 1 2 "$hostile_name"
invpkg report --html hostile.db -o hostile.html
invpkg compare --html hostile.db hostile.db -o comparison.html
check_lacks "a comparison has no hostile markup either" '<img|<script>hacked' "$(cat comparison.html)"

check_page gaps.html game keyboard draws.html profile reloaded more.html change \
	crowded.html crowded stalls.html comparison hostile.html hostile processes dark phone
finish
