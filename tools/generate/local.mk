# SPDX-License-Identifier: GPL-2.0
# The library's table of events is printed by a program that is built for the build machine.

HOSTCC		?= cc
host		:= $(out)/host
# It formats no numbers, so the linker drops their callers and the build machine needs no SQLite.
host_sources	:= $(filter-out util/number.c,$(wildcard util/*.c metrics/*.c))
host_objects	:= $(patsubst %.c,$(host)/%.o,generate/event_table.c $(host_sources)) $(host)/builtin.o
host_compile	= $(HOSTCC) -std=gnu11 -D_GNU_SOURCE -ffunction-sections -I. \
		  -DINVPKG_SYSCONFDIR='"/dev/null"' -MMD -MP -c -o $@ $<

$(host)/%.o: %.c generate/local.mk
	$(call show,HOSTCC) $(host_compile)

$(host)/builtin.o: $(O)/metrics/builtin.c
	$(call show,HOSTCC) $(host_compile)

$(host)/event_table: $(host_objects)
	$(call show,HOSTLD) $(HOSTCC) -pthread -Wl,--gc-sections -o $@ $^ -lm

# Without an environment, the builder's own data files stay out of the library.
$(host)/event_table.txt: $(host)/event_table
	$(call show,GEN) env -i $< >$@

# Most changes to the command leave the table as it is, and should not relink the library's users.
$(O)/lib/event_table.c: $(host)/event_table.txt
	@mkdir -p $(@D); cmp -s $< $@ || cp $< $@

-include $(host_objects:.o=.d)
