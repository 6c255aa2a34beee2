#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The check of layers in "make lint", on small programs that break each rule.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

layers=$(dirname "$0")/../../.ci/layers

# layers_of FILE[:CALLEE]...: each file defines the function that it is named after.
layers_of() {
	rm -rf "$scratch/tree"
	for file; do
		path=$scratch/tree/${file%:*}
		callee=abort
		[ "${file%:*}" = "$file" ] || callee=${file#*:}
		mkdir -p "${path%/*}"
		echo "void $callee(void); void ${path##*/}(void) { $callee(); }" |
			cc -xc -c -o "$path.o" -
	done
	"$layers" nm "$scratch/tree" low high .
}

check "calls may go down" layers_of top:a high/a:b low/b
check_fails "but not up" "low/b.o uses a of high/a.o" layers_of high/a low/b:a
check "a subfolder may call its folder" layers_of low/sub/a:b low/b
check_fails "unless that calls it back" "low/sub/a.o uses b of low/b.o, but low/c.o uses a" \
	layers_of low/sub/a:b low/b low/c:a
check "a ring may have four files" layers_of low/a:b low/b:c low/c:d low/d:a
check_fails "but not five" "5 files are in one ring" layers_of low/a:b low/b:c low/c:d low/d:e low/e:a
check_fails "every folder needs a layer" "new/a.o is in no layer" layers_of new/a
finish
