// SPDX-License-Identifier: GPL-2.0
/* Opens the module, loading it if need be, and asks it to describe the machine. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"
#include "lib/drm_usage.h"
#include "lib/kbase.h"
#include "util/util.h"
#include "util/text.h"

static unsigned int find_revision(const struct invpkg_core_type *type)
{
	for (unsigned int cpu = 0; type->midr && cpu < INVPKG_MAX_CPUS; cpu++) {
		uint32_t midr = type->cpus[cpu / 64] >> cpu % 64 & 1 ? sysfs_midr(cpu) : 0;

		if (midr)
			return core_revision(midr);
	}
	return 0;
}

static void describe_core_type(struct core_type *type, const struct invpkg_core_type *from)
{
	snprintf(type->pmu, sizeof(type->pmu), "%s", from->pmu);
	type->arch = HOST_ARCH;
	type->midr = from->midr;
	type->revision = find_revision(from);
	type->limits = from->flags & INVPKG_CORE_VIRTUAL ? CORE_VIRTUAL : 0;
	/* One general counter is kept for instructions, if that leaves two for a ratio's terms. */
	type->counters = from->counters;
	if (from->counters > 2)
		type->counters--;
	else if (from->counters)
		type->limits |= CORE_FEW_COUNTERS;
	for (unsigned int bit = 0; bit < 64; bit++) {
		if (from->advertised[0] >> bit & 1)
			core_type_advertise(type, bit);
		if (from->advertised[1] >> bit & 1)
			core_type_advertise(type, ARM_EXTENDED_EVENTS + bit);
	}
}

static void describe_gpu(struct gpu_type *gpu, const struct invpkg_gpu_info *from)
{
	gpu->product_id = from->product_id;
	gpu->cores = from->cores;
	gpu->l2_slices = from->l2_slices;
	gpu->bus_bytes = from->bus_bytes;
	gpu->max_hz = from->max_clock_hz;
	/* After a failed self-check, a new session tries again. */
	if (from->absent && from->absent != INVPKG_GPU_ABSENT_SELF_CHECK)
		snprintf(gpu->absent, sizeof(gpu->absent), "%s", from->reason);
}

/* kbase gives every user the whole GPU's counts, so there is nothing to withhold. */
static void look_for_kbase(struct host *host)
{
	if ((host->device && !host->gpu.absent) || invpkg_kbase_info(&host->gpu))
		return;
	host->kbase = true;
	host->machine.gpu = (struct gpu_type){};
	describe_gpu(&host->machine.gpu, &host->gpu);
}

/* A user who only lacks access to the render node is told that, as it is easy to mend. */
static bool falls_back_to_fdinfo(const struct host *host)
{
	struct drm_gpu gpus[DRM_MAX_GPUS];

	return host->machine.gpu.absent[0] && host->gpu.absent != INVPKG_GPU_ABSENT_NO_ACCESS &&
	       invpkg_drm_gpus(gpus);
}

static void describe_machine(struct host *host)
{
	struct machine *machine = &host->machine;

	*machine = (struct machine){ .nr_core_types = host->info.nr_core_types };
	for (unsigned int i = 0; i < machine->nr_core_types; i++)
		describe_core_type(&machine->core_types[i], &host->info.core_types[i]);
	machine->cpu_max_hz = sysfs_cpu_max_hz();
	describe_gpu(&machine->gpu, &host->gpu);
	machine->gpu.has_busy_time = falls_back_to_fdinfo(host);
	machine->gpu.shared_withheld = !(host->info.flags & INVPKG_INFO_PRIVILEGED);
	if (machine_identify(machine))
		fatal("%s", error_message());
}

/* A CPU that first comes online may bring a higher clock, even if its core type is known. */
static bool is_same_machine(const struct invpkg_info *a, const struct invpkg_info *b)
{
	for (unsigned int i = 0; i < INVPKG_MAX_CORE_TYPES; i++)
		if (memcmp(a->core_types[i].cpus, b->core_types[i].cpus, sizeof(a->core_types[i].cpus)) != 0)
			return false;
	return a->generation == b->generation;
}

/* Services ask every second, so sysfs is read again only if the module's answer calls for it. */
static int query(struct host *host)
{
	const struct invpkg_info before = host->info;
	int err;

	err = invpkg_get_info(host->device, &host->info, sizeof(host->info));
	if (err || is_same_machine(&before, &host->info))
		return err;
	err = invpkg_get_gpu_info(host->device, &host->gpu, sizeof(host->gpu));
	if (!err)
		describe_machine(host);
	return err;
}

bool host_refresh(struct host *host)
{
	unsigned int generation = host->info.generation;
	int err = query(host);

	if (err)
		fatal("the module does not answer: %s; see \"invpkg doctor\"", strerror(-err));
	return host->info.generation != generation;
}

static void tell_fault(const struct invpkg_finding *finding, void *told)
{
	if (finding->severity != INVPKG_BROKEN || *(bool *)told)
		return;
	notice("%s", finding->cause);
	notice("to fix it, %s", finding->fix);
	*(bool *)told = true;
}

static void tell_loaded(const struct invpkg_info *info)
{
	unsigned int held = 0;
	char *events = NULL;

	for (unsigned int i = 0; i < info->nr_core_types; i++) {
		if (info->core_types[i].held > held)
			held = info->core_types[i].held;
	}
	for (unsigned int i = 0; i < info->nr_events; i++) {
		if (memchr(info->events[i].absent, INVPKG_PRESENT, info->nr_core_types))
			append(&events, ", ", "%s", info->events[i].name);
	}

	if (!held || !events) {
		notice("loaded the module; it holds no counters, and \"invpkg doctor\" says why");
	} else {
		notice("loaded the module; it holds %u counter%s on each CPU, for %s", held,
		       text_plural(held), events);
		notice("to give them back: \"rmmod invpkg\", or \"echo none > /sys/module/invpkg/parameters/events\"");
	}
	free(events);
}

/* Describes a machine that has no module, and returns whether anything can be counted on it. */
static bool host_counts_without_module(struct host *host)
{
	sysfs_machine(&host->machine);
	/* No CPU event is counted, so none has to take turns. */
	for (unsigned int i = 0; i < host->machine.nr_core_types; i++)
		host->machine.core_types[i].counters = INVPKG_MAX_EVENTS;
	look_for_kbase(host);
	if (host->kbase && host->gpu.absent)
		notice("cannot count the GPU: %s", host->gpu.reason);
	return host->kbase && !host->gpu.absent;
}

static void open_module(struct host *host, bool optional)
{
	int err, loaded = 1;
	bool told = false;

	*host = (struct host){};
	err = invpkg_open(&host->device);
	if (err == -ENODEV && !geteuid()) {
		loaded = invpkg_load(NULL);
		err = invpkg_open(&host->device);
	}
	if (err && optional && host_counts_without_module(host))
		return;
	if (!err)
		host_refresh(host);
	/* An upgrade leaves the old module loaded, and its rows lack some of what we read. */
	if (!err && host->info.interface < INVPKG_INTERFACE)
		err = -EPROTO;
	if (err) {
		invpkg_diagnose(loaded < 0 ? loaded : 0, tell_fault, &told);
		if (!told)
			notice("cannot open " INVPKG_DEVICE ": %s", strerror(-err));
		exit(EXIT_FAILURE);
	}
	if (optional)
		look_for_kbase(host);
	if (!loaded)
		tell_loaded(&host->info);
}

void host_open(struct host *host)
{
	open_module(host, false);
}

void host_open_partly(struct host *host)
{
	open_module(host, true);
}

void host_close(struct host *host)
{
	invpkg_close(host->device);
	host->device = NULL;
}

void host_machine(struct machine *machine)
{
	struct host host = {};

	if (invpkg_open(&host.device) || query(&host))
		sysfs_machine(&host.machine);
	look_for_kbase(&host);
	*machine = host.machine;
	host_close(&host);
}
