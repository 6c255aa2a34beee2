# SPDX-License-Identifier: GPL-2.0

GENERATED += $(O)/metrics/builtin.c

# The directories are listed so that removing a table rebuilds too.
$(O)/metrics/builtin.c: metrics/embed.sh $(wildcard metrics/data/* metrics/data/*/*)
	@mkdir -p $(@D)
	@sh metrics/embed.sh metrics/data >$@.tmp && mv $@.tmp $@
