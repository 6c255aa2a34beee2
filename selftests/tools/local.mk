# SPDX-License-Identifier: GPL-2.0
# manual_test.sh runs the examples of these pages.
GENERATED	+= $(patsubst %,$(O)/tools/manual/%.rst,quick-start slow mali-counters history ci-gate prometheus)

$(O)/tools/manual/%: ../Documentation/%
	@install -Dm644 $< $@
