# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
#
# Opens a page in headless Chromium. Source ktap.sh first.

browser() {
	[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
	"${CHROMIUM:-chromium}" --headless --disable-gpu --disable-quic --no-first-run \
		--disable-background-networking --disable-component-update --disable-sync \
		--user-data-dir="$scratch/browser" --window-size=1200,900 "$@" 2> /dev/null
}

# check_page FILE SUITE: appends page-checks.js to the page, and reports what that suite finds.
check_page() {
	{
		echo '<script>const errors = []; onerror = message => errors.push(message);</script>' |
			sed '/<meta charset/r /dev/stdin' "$1"
		echo '<script>'
		cat "$SELFTESTS/lib/page-checks.js"
		echo "runSuite(\"$2\");</script>"
	} > "$scratch/checked.html"
	browser --dump-dom "file://$scratch/checked.html" | grep -a '^@' > "$scratch/findings"
	while IFS='|' read -r mark name expected actual; do
		case $mark in
		@check) check_equal "$2: $name" "$expected" "$actual" ;;
		@note) note "$name" ;;
		esac
	done < "$scratch/findings"
	check "$2: every check ran" grep -q '^@done' "$scratch/findings"
}
