#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Print the tables under DIR as C, so that the command needs no installed file.
# Usage: embed.sh DIR
set -eu
export LC_ALL=C

echo '#include "metrics/datafile.h"'
echo 'const struct datafile builtin_datafiles[] = {'
for file in "$1"/*/*; do
	echo "{ \"${file##*/}\","
	sed -e 's/^#.*//' -e 's/[[:blank:]][[:blank:]]*/ /g' \
		-e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$file"
	echo ', true },'
done
echo '{ 0 } };'
