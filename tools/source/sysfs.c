// SPDX-License-Identifier: GPL-2.0
/* The machine as sysfs tells it, for when there is no module to ask. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cpus.h"
#include "host.h"
#include "util/util.h"

#define PMUS		"/sys/bus/event_source/devices/"
#define MIDR_FILE	"/sys/devices/system/cpu/cpu%lu/regs/identification/midr_el1"
#define FIRST_CPU_REGS	"/sys/devices/system/cpu/cpu0/regs"
#define MAX_KHZ_FILES	"/sys/devices/system/cpu/cpufreq/policy*/cpuinfo_max_freq"
#define ONLINE_FILE	"/sys/devices/system/cpu/online"
#define TOPOLOGY_FILE	"/sys/devices/system/cpu/cpu%u/topology/%s"
#define MIDR_MODEL_MASK	0xff0ffff0

/* Every PMUv3 has these two, and the kernel lists neither. */
#define ARM_SW_INCR	0x00
#define ARM_CHAIN	0x1e

void core_type_advertise(struct core_type *type, unsigned int event)
{
	unsigned int number = event & ~ARM_EXTENDED_EVENTS;

	if (number < 64)
		type->pmceid[number / 32] |= 1ULL << (number % 32 + (number == event ? 0 : 32));
}

static bool read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool read = file && fgets(line, size, file);

	if (file)
		fclose(file);
	return read;
}

static void read_events(struct core_type *type)
{
	char *pattern = xasprintf(PMUS "%s/events/*", type->pmu), line[64];
	glob_t files = {};

	glob(pattern, GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		if (read_line(files.gl_pathv[i], line, sizeof(line)) && !strncmp(line, "event=", 6))
			core_type_advertise(type, strtoul(line + 6, NULL, 16));
	}
	if (files.gl_pathc) {
		core_type_advertise(type, ARM_SW_INCR);
		core_type_advertise(type, ARM_CHAIN);
	}
	globfree(&files);
	free(pattern);
}

uint32_t sysfs_midr(unsigned long cpu)
{
	char path[sizeof(MIDR_FILE) + 20], line[32];

	snprintf(path, sizeof(path), MIDR_FILE, cpu);
	return read_line(path, line, sizeof(line)) ? strtoul(line, NULL, 16) : 0;
}

uint64_t sysfs_cpu_max_hz(void)
{
	glob_t files = {};
	uint64_t top = 0;
	char khz[32];

	glob(MAX_KHZ_FILES, GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		if (read_line(files.gl_pathv[i], khz, sizeof(khz)))
			top = MAX(top, 1000 * strtoull(khz, NULL, 10));
	globfree(&files);
	return top;
}

bool sysfs_cpu_is_online(unsigned int cpu)
{
	struct cpus online = {};
	char line[1024];

	/* Without sysfs, the module is left to judge. */
	return !read_line(ONLINE_FILE, line, sizeof(line)) || !cpus_parse(&online, line) ||
	       cpus_have(&online, cpu);
}

/* Returns the number that the file begins with, or @otherwise. */
static unsigned int read_topology(unsigned int cpu, const char *name, unsigned int otherwise)
{
	char *path = xasprintf(TOPOLOGY_FILE, cpu, name), line[32];
	bool known = read_line(path, line, sizeof(line)) && *line != '-';

	free(path);
	return known ? strtoul(line, NULL, 10) : otherwise;
}

struct cpu_topology sysfs_cpu_topology(unsigned int cpu)
{
	return (struct cpu_topology){
		.socket = read_topology(cpu, "physical_package_id", 0),
		.die = read_topology(cpu, "die_id", 0),
		.core = read_topology(cpu, "core_id", cpu),
		.first_sibling = read_topology(cpu, "thread_siblings_list", cpu),
	};
}

static void add_cpu(struct machine *machine, const char *pmu, unsigned long cpu)
{
	struct core_type type = { .arch = HOST_ARCH };
	uint32_t midr = sysfs_midr(cpu);

	snprintf(type.pmu, sizeof(type.pmu), "%s", pmu);
	type.midr = midr & MIDR_MODEL_MASK;
	if (midr)
		type.revision = core_revision(midr);
	else if (type.arch == CORE_ARCH_ARM64 && !access(FIRST_CPU_REGS, F_OK))
		return;	/* It is offline. A 32-bit kernel has the file for no CPU. */

	for (unsigned int i = 0; i < machine->nr_core_types; i++) {
		if (machine->core_types[i].midr == type.midr &&
		    !strcmp(machine->core_types[i].pmu, type.pmu))
			return;
	}
	/* ARMv7's driver lists the same events for every core. */
	if (type.arch == CORE_ARCH_ARM64 && *pmu && strncmp(pmu, "armv7", 5) != 0)
		read_events(&type);
	if (machine->nr_core_types < MACHINE_MAX_CORE_TYPES)
		machine->core_types[machine->nr_core_types++] = type;
}

static void add_cpus(struct machine *machine, const char *pmu, const char *list)
{
	struct cpus cpus = {};

	cpus_parse(&cpus, list);
	for (unsigned int cpu = 0; cpu < INVPKG_MAX_CPUS; cpu++)
		if (cpus_have(&cpus, cpu))
			add_cpu(machine, pmu, cpu);
}

void sysfs_machine(struct machine *machine)
{
	glob_t files = {};
	char line[256];

	*machine = (struct machine){ .gpu.absent = "only the module can identify the GPU" };
	glob(PMUS "*/cpus", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		char *path = files.gl_pathv[i];

		if (!read_line(path, line, sizeof(line)))
			continue;
		*strrchr(path, '/') = '\0';
		add_cpus(machine, path + strlen(PMUS), line);
	}
	globfree(&files);

	if (!machine->nr_core_types)
		add_cpu(machine, HOST_ARCH == CORE_ARCH_X86 ? "cpu" : "", 0);
	if (machine_identify(machine))
		fatal("%s", error_message());
}
