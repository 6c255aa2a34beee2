#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# "invpkg list" and "invpkg explain", and tables of the user's own.
. "$(dirname "$0")/../lib/ktap.sh"
export XDG_CONFIG_HOME="$scratch/config"

# counter GPU NAME
counter() {
	invpkg list --gpu "$1" --json |
		jq -r --arg name "$2" '.counters[] | select(.name == $name) | "\(.block) \(.index)"'
}

# formula ARGUMENT...
formula() {
	invpkg explain --json "$@" | jq -r '.explanations[0].sources[0] | .formula // .reason'
}

check_equal "a Midgard counter" "tiler 45" "$(counter t860 ti_active)"
check_equal "a Bifrost counter" "memory 47" "$(counter Mali-G52 l2_ext_write_beats)"
check_equal "a Valhall counter" "shader 39" "$(counter G57 tex_filt_num_operations)"
check_equal "a counter behind firmware" "front-end 4" "$(counter g610 gpu_active)"
check_equal "all of the G52's counters" 148 "$(invpkg list --gpu g52 --json | jq '.counters | length')"
check_equal "all of the G610's counters" 156 "$(invpkg list --gpu g610 --json | jq '.counters | length')"
check_equal "all of the A76's events" 107 \
	"$(invpkg list --cpu cortex-a76 --json | jq '[.events[] | select(.same_as | not)] | length')"
check_match "a table for people" '^ +dtlb_walk +r34 +Page-table walks' "$(invpkg list --cpu a76 walk)"
check_match "CSV" '^event,cortex-a76,dtlb_walk,r34,' "$(invpkg list --cpu a76 --csv)"
check_equal "what a core lacks is not listed" "" "$(invpkg list --cpu a72 dtlb_walk 2> /dev/null)"
check_equal "the reports" "branch dcache default eta10 gpu icache memory opmix tlb topdown" \
	"$(invpkg list --json | jq -r '[.reports[].name] | join(" ")')"
check_fails "a mistyped core" "did you mean 'cortex-a76'" invpkg list --cpu cortx-a76
check_fails "a mistyped name" "did you mean 'l1_miss_rate'" invpkg explain l1_mis_rate

check_equal "a formula on one core" "100 * l1d_cache_refill_rd / l1d_cache_rd" \
	"$(formula --cpu a76 l1_miss_rate)"
check_equal "and on another" "100 * l1d_cache_refill / l1d_cache" "$(formula --cpu a53 l1_miss_rate)"
check_equal "or what it lacks" "Cortex-A72 has no stall_frontend" "$(formula --cpu a72 unstalled)"
check_equal "what a generic name counts" "l1d_cache_refill (r3)" "$(formula --cpu a76 cache-misses)"
check_match "an estimate gives its price" 'Estimate: .*30 cycles a walk' "$(invpkg explain --cpu a76 tlb)"
check_match "a counter says how it sums" 'summed over the shader cores' \
	"$(invpkg explain --gpu g52 EXEC_CORE_ACTIVE)"
check_match "with no GPU named, each is explained" 'Mali-T860' "$(invpkg explain --csv pixels)"
while read -r spelling expected; do
	check_equal "$spelling" "$expected" "$(formula --gpu g52 "$spelling")"
done << 'EOF'
MaliGPUCyclesGPUActive			gpu.gpu_active
MaliGPUCyclesFragmentQueueActive	gpu.js0_active
MaliGPUCyclesNonFragmentQueueActive	gpu.js1_active
MaliCoreCyclesExecutionCoreActive	gpu.exec_core_active / gpu_cores
$MaliCoreTextureCyclesTexturingActive	gpu.tex_filt_num_operations / gpu_cores
EOF

# The examples of the manual, taken from its page.
mkdir -p "$XDG_CONFIG_HOME/invpkg"
awk -v to="$XDG_CONFIG_HOME/invpkg/" '
	/^    # [a-z0-9-]+\.(core|gpu|report)$/ { file = to $2 }
	/^[^ ]/ { file = "" }
	file { print > file }' "$(dirname "$0")/../../Documentation/data-files.rst"
check_equal "a user's core" "prefetch_dropped (r1c0)" "$(formula --cpu my-core prefetch_dropped)"
check_equal "has the events of the one it is like" "dtlb_walk (r34)" "$(formula --cpu my-core dtlb_walk)"
check_equal "but for those it drops" "My Core has no such event" "$(formula --cpu my-core remote_access)"
check_equal "a user's GPU" "gpu.frag_warps * 32" "$(formula --gpu my-gpu fragments)"
check_equal "a user's report" "64 * l2d_cache_wb / instructions" "$(formula --cpu a76 written_back)"

printf 'model wide 900e Wide\ncounters 128\nblock tiler 127=last\nblock memory 63=other\n' > "$scratch/wide.gpu"
check_equal "a block may have 128 counters" "counter 127 of the tiler block" \
	"$(INVPKG_DATA="$scratch/wide.gpu" formula --gpu wide gpu.last)"
check_equal "and all are listed" 2 \
	"$(INVPKG_DATA="$scratch/wide.gpu" invpkg list --gpu wide | grep -cE 'gpu\.(last|other) ')"

# bad FILE TEXT PATTERN
bad() {
	printf '%b' "$2" > "$scratch/$1"
	check_fails "$1: $3" "$1:$3" env INVPKG_DATA="$scratch/$1" invpkg list
}
bad a.core 'model a 1\nevent 1g x' "2: '1g' is not a hexadecimal number"
bad a.core 'event 1 x\nevent 2 X' "2: 'x' is given twice"
bad a.core 'model a 1\nlike a' "2: 'like' leads back"
bad a.core 'model a 1\nlike nothing' "2: there is no table 'nothing'"
bad a.gpu '' " there is no 'model' line"
bad a.gpu 'block shader 64=x' "1: 64 is above the limit of 63"
bad a.gpu 'counters 128\nblock shader 128=x' "2: 128 is above the limit of 127"
bad a.gpu 'counters 0' "1: a block has at least 64 counters"
bad a.gpu 'block core 4=x' "1: the blocks are"
bad a.report 'metric x\nformula 1 +' "2: expected a number"
finish
