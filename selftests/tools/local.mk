# SPDX-License-Identifier: GPL-2.0
# manual_test.sh runs the examples of these pages.
task_pages	:= quick-start slow tlb-example mali-counters containers history ci-gate prometheus
GENERATED	+= $(task_pages:%=$(O)/tools/manual/%.rst)

$(O)/tools/manual/%: ../Documentation/%
	@install -Dm644 $< $@
