// SPDX-License-Identifier: GPL-2.0
/*
 * Rewinds counters in the interrupts that a CPU takes anyway. A busy CPU has its tick.
 * An idle one is left asleep, and the interrupt that wakes it comes here before anything
 * reads a counter.
 */
#include <linux/interrupt.h>
#include <trace/events/irq.h>

#include "cpu.h"
#include "pmu/arch.h"
#include "util/probe.h"
#include "wrap.h"

/* A counter is looked at no more than 512 times a second, however many interrupts come. */
#define CHECKS_PER_SECOND_SHIFT	9

static DEFINE_PER_CPU(u64, last_check);
static bool registered;

static void on_irq_entry(void *data, int irq, struct irqaction *action)
{
	struct invpkg_cpu *cpu = raw_cpu_ptr(&invpkg_cpus);
	u64 now = invpkg_clock_quick();
	unsigned int active;

	if (!cpu->counters.may_wrap || in_nmi() || !irqs_disabled() ||
	    now - __this_cpu_read(last_check) < invpkg_clock_hz() >> CHECKS_PER_SECOND_SHIFT)
		return;
	__this_cpu_write(last_check, now);
	active = cpu->counters.active;
	if (!invpkg_counters_rewind(&cpu->counters))
		return;
	/* The slice has lost a counter, or a self-reader's page has the registers' old origin. */
	if (cpu->counters.active != active || cpu->granted) {
		cpu->pace = INVPKG_PACE_ANY;
		invpkg_cpu_refresh();
	}
}

static INVPKG_PROBE(irq_probe, irq_handler_entry, on_irq_entry);

/* A probe cannot be registered while a CPU comes online, so allow for unknown CPUs. */
int invpkg_wrap_init(void)
{
	int err;

	if (!invpkg_types_may_have(INVPKG_CORE_NO_INTERRUPT))
		return 0;
	err = invpkg_probe_register(&irq_probe);
	registered = !err;
	return err;
}

void invpkg_wrap_exit(void)
{
	if (!registered)
		return;
	invpkg_probe_unregister(&irq_probe);
	tracepoint_synchronize_unregister();
}
