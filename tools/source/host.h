/* SPDX-License-Identifier: GPL-2.0 */
/* The machine that we run on, and its module. */
#ifndef SOURCE_HOST_H
#define SOURCE_HOST_H

#include <invpkg.h>

#include "metrics/metrics.h"

#if defined(__aarch64__) || defined(__arm__)
#define HOST_ARCH	CORE_ARCH_ARM64
#elif defined(__x86_64__) || defined(__i386__)
#define HOST_ARCH	CORE_ARCH_X86
#else
#define HOST_ARCH	CORE_ARCH_OTHER
#endif

/* The first of the second range of Arm's common events. */
#define ARM_EXTENDED_EVENTS	0x4000

struct host {
	struct invpkg *device;
	struct invpkg_info info;
	struct invpkg_gpu_info gpu;
	/* The GPU's driver is kbase, so @gpu comes from that and not from the module. */
	bool kbase;
	/* Its core types are in the order of @info's. */
	struct machine machine;
};

/* As root, loads the module if need be. Exits with the cause and the fix. */
void host_open(struct host *host);
/*
 * Likewise, but if the GPU can be counted without the module it goes on, and leaves
 * @host->device NULL. A source then needs a plan that counts the GPU.
 */
void host_open_partly(struct host *host);
void host_close(struct host *host);

/* Asks the module again, and returns whether the base set or the cores changed. */
bool host_refresh(struct host *host);

/* Asks the module if it is there and sysfs if not. It never loads or fails. */
void host_machine(struct machine *machine);

/* Describes the machine from sysfs alone. */
void sysfs_machine(struct machine *machine);
/* Returns the whole MIDR of @cpu, or 0 if it is offline or has none. */
uint32_t sysfs_midr(unsigned long cpu);
bool sysfs_cpu_is_online(unsigned int cpu);

/* Clusters may each number their cores from 0, so only @first_sibling tells cores apart. */
struct cpu_topology {
	unsigned int socket, die, core, first_sibling;
};

struct cpu_topology sysfs_cpu_topology(unsigned int cpu);
/* Returns the fastest CPU's highest clock, or 0 on a machine without cpufreq. */
uint64_t sysfs_cpu_max_hz(void);

/* Sets the bit of one of Arm's common events in @type's pmceid. */
void core_type_advertise(struct core_type *type, unsigned int event);

#endif
