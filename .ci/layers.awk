# SPDX-License-Identifier: GPL-2.0
#
# Reads "FILE: SYMBOL TYPE" lines from nm, and applies the rules that .ci/layers states.

function complain(text) {
	print "layers: " text
	failed = 1
}

function folder_of(file) {
	return sub(/\/[^\/]*$/, "", file) ? file : "."
}

function layer_of(file) {
	return sub(/\/.*/, "", file) ? file : "."
}

function check_use(user, owner, symbol,    from, to) {
	from = folder_of(user)
	to = folder_of(owner)
	if (rank[layer_of(owner)] > rank[layer_of(user)])
		complain(user " uses " symbol " of " owner ", in a higher layer")
	else if (from != to && (to, from) in folder_use)
		complain(user " uses " symbol " of " owner ", but " folder_use[to, from])
	folder_use[from, to] = user " uses " symbol " of " owner
	reaches[user, owner] = 1
}

# Two files are in one ring if each reaches the other, directly or not.
function check_rings(    via, a, b, size, ring) {
	for (via in files)
		for (a in files)
			if ((a, via) in reaches)
				for (b in files)
					if ((via, b) in reaches)
						reaches[a, b] = 1
	for (a in files) {
		size = 0
		ring = ""
		for (b in files) {
			if (!(b in in_ring) && (a, b) in reaches && (b, a) in reaches) {
				in_ring[b] = 1
				ring = ring " " b
				size++
			}
		}
		if (size > largest_ring)
			complain(size " files are in one ring:" ring)
	}
}

BEGIN {
	for (n = split(folders, list); n; n--)
		rank[list[n]] = n
}

{
	file = substr($1, 1, length($1) - 1)
	if (!(file in files) && !(layer_of(file) in rank))
		complain(file " is in no layer")
	files[file] = 1
	if ($3 ~ /^[Uwv]$/) {
		users[++nr_uses] = file
		used[nr_uses] = $2
	} else {
		owners[$2] = file
	}
}

END {
	if (!NR)
		complain("there are no objects")
	for (n = 1; n <= nr_uses; n++)
		if (used[n] in owners)
			check_use(users[n], owners[used[n]], used[n])
	check_rings()
	exit failed
}
