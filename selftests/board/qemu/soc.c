// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * "-device board-soc" makes the virt machine look like an Arm board: it gives
 * each CPU an identity and its events, and describes PMUs and idle states in
 * the device tree. It has no bus, and acts once, before the guest starts.
 */
#include "qemu/osdep.h"
#include <libfdt.h>
#include "qemu/units.h"
#include "qapi/error.h"
#include "hw/arm/fdt.h"
#include "hw/arm/virt.h"
#include "hw/qdev-properties.h"
#include "sysemu/cpu-timers.h"
#include "sysemu/device_tree.h"
#include "cpu.h"
#include "cpregs.h"
#include "internals.h"
#include "pmu.h"
#include "power.h"

#define CLUSTER_CPUS	2
#define FIRST_PMU_SPI	184
#define UNWIRED_PPI	8
/* The virt machine's platform bus, where nothing is mapped. */
#define UNUSED_ADDRESS	0x0d000000

#define TYPE_BOARD_SOC "board-soc"
OBJECT_DECLARE_SIMPLE_TYPE(BoardSoc, BOARD_SOC)

struct BoardSoc {
	DeviceState parent;
	bool cache_model;
	bool big_little;
	bool one_pmu;
	bool no_pmu;
	bool no_pmu_irq;
	bool wrong_pmu_irq;
	bool late_pmu;
	bool dead_pmu;
	bool idle;
	uint8_t counters;
};

static const struct {
	const char *name;
	uint32_t midr;
} cores[PMU_CORES] = {
	[PMU_A53] = { "cortex-a53", 0x410fd034 },
	[PMU_A72] = { "cortex-a72", 0x410fd083 },
	[PMU_A76] = { "cortex-a76", 0x414fd0b1 },
};

/* The A53 and A72 run the same instructions, so one QEMU CPU type serves both. */
static enum pmu_core core_of(const BoardSoc *soc, CPUState *cpu)
{
	enum pmu_core core = PMU_A53;

	if (soc->big_little)
		return cpu->cpu_index < CLUSTER_CPUS ? PMU_A53 : PMU_A72;
	while (core < PMU_A76 && cores[core].midr != ARM_CPU(cpu)->midr)
		core++;
	return core;
}

static ARMCPRegInfo *find_register(ARMCPU *cpu, int op1, int crn, int crm, int op2)
{
	uint32_t key = ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, crn, crm, 3, op1, op2);

	return (ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs, key);
}

static uint64_t read_pmceid(CPUARMState *env, const ARMCPRegInfo *info)
{
	return info->opc2 & 1 ? env_archcpu(env)->pmceid1 : env_archcpu(env)->pmceid0;
}

/* Bit n is set if common event n counts. QEMU's own list has events that never do. */
static uint64_t common_events(const BoardSoc *soc, enum pmu_core core)
{
	uint64_t events = BIT(PMU_SW_INCR) | BIT(PMU_CPU_CYCLES);

	if (icount_enabled())
		events |= BIT(PMU_INST_RETIRED);
	for (int event = 0; soc->cache_model && event < 64; event++)
		if (pmu_event_tallies(core, event))
			events |= BIT_ULL(event);
	return events;
}

static void advertise(ARMCPU *cpu, uint64_t events)
{
	cpu->pmceid0 = extract64(events, 0, 32);
	cpu->pmceid1 = extract64(events, 32, 32);

	/* A constant would be compiled into code that all CPUs share. */
	for (int op2 = 6; op2 <= 7; op2++) {
		ARMCPRegInfo *pmceid = find_register(cpu, 3, 9, 12, op2);

		pmceid->type &= ~ARM_CP_CONST;
		pmceid->readfn = read_pmceid;
		pmceid->raw_writefn = arm_cp_write_ignore;
	}
}

/* A hypervisor hides counters in the same way: by the number that PMCR_EL0 gives. */
static void limit_counters(ARMCPU *cpu, unsigned int counters)
{
	GHashTableIter each;
	ARMCPRegInfo *info;

	/* These are PMEVCNTR<n>_EL0 and PMEVTYPER<n>_EL0. */
	for (unsigned int n = counters; n < pmu_num_counters(&cpu->env); n++) {
		find_register(cpu, 3, 14, 8, n)->type |= ARM_CP_NO_RAW;
		find_register(cpu, 3, 14, 12, n)->type |= ARM_CP_NO_RAW;
	}
	cpu->isar.reset_pmcr_el0 &= ~PMCRN_MASK;
	cpu->isar.reset_pmcr_el0 |= counters << PMCRN_SHIFT;
	find_register(cpu, 3, 9, 12, 0)->resetvalue = cpu->isar.reset_pmcr_el0;

	/* MDCR_EL2 starts with the same number, under each of its encodings. */
	g_hash_table_iter_init(&each, cpu->cp_regs);
	while (g_hash_table_iter_next(&each, NULL, (void **)&info))
		if (info->fieldoffset == offsetof(CPUARMState, cp15.mdcr_el2))
			info->resetvalue = counters;
}

static void set_up_cpu(const BoardSoc *soc, CPUState *state)
{
	enum pmu_core core = core_of(soc, state);
	ARMCPU *cpu = ARM_CPU(state);

	find_register(cpu, 0, 0, 0, 0)->resetvalue = cores[core].midr;
	/* Some hypervisors name a PMU in the ID registers, and have its own read as 0. */
	advertise(cpu, soc->dead_pmu && soc->no_pmu ? 0 : common_events(soc, core));
	if (soc->counters)
		limit_counters(cpu, soc->counters);
	/* No counter can be enabled if PMCNTENSET_EL0 ignores writes. */
	if (soc->dead_pmu)
		find_register(cpu, 3, 9, 12, 1)->writefn = arm_cp_write_ignore;
	if (soc->cache_model)
		pmu_model_attach(&cpu->env, core);
}

static char *cpu_node(int index)
{
	return g_strdup_printf("/cpus/cpu@%d", index);
}

/* A PMU for the cluster that starts at this CPU, with an SPI per CPU as on a Juno. */
static void add_cluster_pmu(VirtMachineState *machine, int first, enum pmu_core core)
{
	g_autofree char *node = g_strdup_printf("/pmu-%s", cores[core].name);
	g_autofree char *compatible = g_strdup_printf("arm,%s-pmu", cores[core].name);
	uint32_t interrupts[CLUSTER_CPUS][3], affinity[CLUSTER_CPUS];
	void *fdt = MACHINE(machine)->fdt;

	for (int i = 0; i < CLUSTER_CPUS; i++) {
		g_autofree char *cpu = cpu_node(first + i);
		int spi = FIRST_PMU_SPI + first + i;

		qdev_connect_gpio_out_named(DEVICE(qemu_get_cpu(first + i)), "pmu-interrupt", 0,
					    qdev_get_gpio_in(machine->gic, spi));
		interrupts[i][0] = cpu_to_be32(GIC_FDT_IRQ_TYPE_SPI);
		interrupts[i][1] = cpu_to_be32(spi);
		interrupts[i][2] = cpu_to_be32(GIC_FDT_IRQ_FLAGS_LEVEL_HI);
		affinity[i] = cpu_to_be32(qemu_fdt_get_phandle(fdt, cpu));
	}
	qemu_fdt_add_subnode(fdt, node);
	qemu_fdt_setprop_string(fdt, node, "compatible", compatible);
	qemu_fdt_setprop(fdt, node, "interrupts", interrupts, sizeof(interrupts));
	qemu_fdt_setprop(fdt, node, "interrupt-affinity", affinity, sizeof(affinity));
}

/* An ARMv7 core keeps QEMU's own PMU, for which the virt machine leaves an empty node. */
static void describe_armv7_pmu(MachineState *machine)
{
	int core = (int)strcspn(machine->cpu_type + strlen("cortex-"), "-");
	g_autofree char *compatible = g_strdup_printf("arm,cortex-%.*s-pmu", core,
						      machine->cpu_type + strlen("cortex-"));
	uint32_t cpus = MAKE_64BIT_MASK(GIC_FDT_IRQ_PPI_CPU_START, machine->smp.cpus);

	qemu_fdt_setprop_string(machine->fdt, "/pmu", "compatible", compatible);
	qemu_fdt_setprop_cells(machine->fdt, "/pmu", "interrupts", GIC_FDT_IRQ_TYPE_PPI,
			       VIRTUAL_PMU_IRQ, GIC_FDT_IRQ_FLAGS_LEVEL_HI | cpus);
}

/*
 * The first of these drivers to bind keeps perf's off, until it is unbound. Before Linux 6.4
 * only the SRAM's comes early enough. It needs a range of addresses, which it never touches.
 */
static void hold_pmu_node(void *fdt, const char *node)
{
	static const char drivers[] = "simple-pm-bus\0mmio-sram\0arm,armv8-pmuv3";
	static uint32_t address = UNUSED_ADDRESS;

	qemu_fdt_setprop(fdt, node, "compatible", drivers, sizeof(drivers));
	qemu_fdt_setprop_cells(fdt, node, "reg", 0, address, 0, 4 * KiB);
	address += 4 * KiB;
}

/* A node that a test may bind instead of the true one. Its interrupt never comes. */
static void add_spare_pmu(void *fdt, const char *node, uint32_t affinity)
{
	qemu_fdt_add_subnode(fdt, node);
	hold_pmu_node(fdt, node);
	qemu_fdt_setprop_cells(fdt, node, "interrupts", GIC_FDT_IRQ_TYPE_SPI, FIRST_PMU_SPI,
			       GIC_FDT_IRQ_FLAGS_LEVEL_HI);
	qemu_fdt_setprop_cell(fdt, node, "interrupt-affinity", affinity);
}

static void describe_pmus(const BoardSoc *soc, VirtMachineState *machine)
{
	bool per_cluster = soc->big_little && !soc->one_pmu && !soc->no_pmu && !soc->no_pmu_irq &&
			   !soc->wrong_pmu_irq && !soc->late_pmu;
	void *fdt = MACHINE(machine)->fdt;

	if (soc->late_pmu) {
		g_autofree char *last = cpu_node(MACHINE(machine)->smp.cpus - 1);

		hold_pmu_node(fdt, "/pmu");
		add_spare_pmu(fdt, "/pmu-of-last-cpu", qemu_fdt_get_phandle(fdt, last));
		add_spare_pmu(fdt, "/pmu-of-no-cpu", machine->gic_phandle);
	}
	if (soc->no_pmu_irq)
		fdt_nop_property(fdt, fdt_path_offset(fdt, "/pmu"), "interrupts");
	if (soc->wrong_pmu_irq)
		qemu_fdt_setprop_cells(fdt, "/pmu", "interrupts",
				       GIC_FDT_IRQ_TYPE_PPI, UNWIRED_PPI, GIC_FDT_IRQ_FLAGS_LEVEL_HI);
	if (per_cluster || soc->no_pmu)
		qemu_fdt_nop_node(fdt, "/pmu");
	if (per_cluster) {
		add_cluster_pmu(machine, CLUSTER_CPUS, PMU_A72);
		add_cluster_pmu(machine, 0, PMU_A53);
	}
}

static void describe_power_down(MachineState *machine)
{
	const char *state = "/cpus/idle-states/power-down";
	void *fdt = machine->fdt;
	uint32_t phandle = qemu_fdt_alloc_phandle(fdt);

	qemu_fdt_add_path(fdt, state);
	qemu_fdt_setprop_string(fdt, "/cpus/idle-states", "entry-method", "psci");
	qemu_fdt_setprop_string(fdt, state, "compatible", "arm,idle-state");
	qemu_fdt_setprop_cell(fdt, state, "arm,psci-suspend-param", PSCI_POWER_DOWN);
	qemu_fdt_setprop_cell(fdt, state, "entry-latency-us", 10);
	qemu_fdt_setprop_cell(fdt, state, "exit-latency-us", 10);
	qemu_fdt_setprop_cell(fdt, state, "min-residency-us", 50);
	qemu_fdt_setprop_cell(fdt, state, "phandle", phandle);

	for (int i = 0; i < machine->smp.cpus; i++) {
		g_autofree char *cpu = cpu_node(i);

		qemu_fdt_setprop_string(fdt, cpu, "enable-method", "psci");
		qemu_fdt_setprop_cell(fdt, cpu, "cpu-idle-states", phandle);
	}
}

static void board_soc_realize(DeviceState *device, Error **error)
{
	VirtMachineState *machine = VIRT_MACHINE(qdev_get_machine());
	BoardSoc *soc = BOARD_SOC(device);
	CPUState *cpu;

	if (soc->big_little && MACHINE(machine)->smp.cpus != 2 * CLUSTER_CPUS) {
		error_setg(error, "big-little needs %d CPUs", 2 * CLUSTER_CPUS);
		return;
	}
	if (arm_feature(&ARM_CPU(first_cpu)->env, ARM_FEATURE_AARCH64)) {
		CPU_FOREACH(cpu)
			set_up_cpu(soc, cpu);
	} else {
		describe_armv7_pmu(MACHINE(machine));
	}
	describe_pmus(soc, machine);
	if (soc->idle)
		describe_power_down(MACHINE(machine));
}

static Property board_soc_properties[] = {
	DEFINE_PROP_BOOL("cache-model", BoardSoc, cache_model, false),
	DEFINE_PROP_BOOL("big-little", BoardSoc, big_little, false),
	DEFINE_PROP_BOOL("one-pmu", BoardSoc, one_pmu, false),
	DEFINE_PROP_BOOL("no-pmu", BoardSoc, no_pmu, false),
	DEFINE_PROP_BOOL("wrong-pmu-irq", BoardSoc, wrong_pmu_irq, false),
	DEFINE_PROP_BOOL("no-pmu-irq", BoardSoc, no_pmu_irq, false),
	DEFINE_PROP_BOOL("late-pmu", BoardSoc, late_pmu, false),
	DEFINE_PROP_BOOL("dead-pmu", BoardSoc, dead_pmu, false),
	DEFINE_PROP_UINT8("counters", BoardSoc, counters, 0),
	DEFINE_PROP_BOOL("idle", BoardSoc, idle, false),
	DEFINE_PROP_END_OF_LIST()
};

static void board_soc_class_init(ObjectClass *object, void *data)
{
	DeviceClass *class = DEVICE_CLASS(object);

	class->realize = board_soc_realize;
	class->hotpluggable = false;
	device_class_set_props(class, board_soc_properties);
}

static const TypeInfo board_soc_types[] = { {
	.name = TYPE_BOARD_SOC,
	.parent = TYPE_DEVICE,
	.instance_size = sizeof(BoardSoc),
	.class_init = board_soc_class_init,
} };

DEFINE_TYPES(board_soc_types)
