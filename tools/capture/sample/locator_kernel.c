// SPDX-License-Identifier: GPL-2.0
/*
 * Locations in the kernel. Each function has one, with no address, since that
 * would give away the kernel's base.
 */
#include "capture/format/common.h"
#include "locator_private.h"

static const char *const reasons[NR_UNNAMED] = {
	[UNNAMED_USER_EVENT] = "It is events of user space whose interrupt came late, in the kernel. To name the kernel's functions, sample it too.",
	[UNNAMED_HIDDEN] = "/proc/kallsyms hid its addresses. Record as root, with kernel.kptr_restrict below 2.",
	[UNNAMED_MODULE_CHANGE] = "Some ran just as a module was loaded or unloaded. Keep a module loaded for a second before and after its work.",
	[UNNAMED_UNLISTED] = "Some is code that had no symbol: a seccomp or socket filter, a trampoline, or a module's brief stay or initialisation. BPF programs need a recording by root, with net.core.bpf_jit_kallsyms=1, and lose their names if the buffer (-m) overflows as one is loaded.",
};

static void give_reason(struct locator *locator, enum unnamed why)
{
	char *text = NULL;

	if (locator->kernel.reasons & 1 << why)
		return;
	locator->kernel.reasons |= 1 << why;
	for (unsigned int i = 0; i < NR_UNNAMED; i++)
		if (locator->kernel.reasons & 1 << i)
			append(&text, " ", "%s", reasons[i]);
	writer_meta(locator->writer, "unnamed_kernel", text);
	free(text);
}

static unsigned int find_module(struct locator *locator, const char *name)
{
	struct kernel_locations *kernel = &locator->kernel;
	unsigned int number = names_add(&kernel->module_names, name);
	unsigned int id = index_get(&kernel->module_of, 0, number);

	if (!id) {
		id = writer_module(locator->writer, name, "");
		index_set(&kernel->module_of, 0, number, id);
	}
	return id;
}

/* Code that is loaded again, at any address, is the same function if it has the same name. */
static unsigned int find_location(struct locator *locator, const struct kernel_function *function)
{
	struct kernel_locations *kernel = &locator->kernel;
	unsigned int module = find_module(locator, function->module), id;
	uint64_t key = function->start;

	if (!key && function->name)
		key = names_add(&kernel->function_names, function->name);
	id = index_get(&kernel->location_of, module, key);
	if (!id) {
		id = function->name ? writer_function(locator->writer, module, function->name) : 0;
		id = writer_location(locator->writer, module, 0, id);
		index_set(&kernel->location_of, module, key, id);
	}
	return id;
}

unsigned int kernel_location(struct locator *locator, uint64_t address)
{
	struct kernel_function function = { .module = "[kernel]", .why = UNNAMED_USER_EVENT };
	struct kernel_locations *kernel = &locator->kernel;
	unsigned int id = index_get(&kernel->location_at, 0, address);

	if (id)
		return id;
	if (kernel->code)
		function = kernel_code_find(kernel->code, address, locator->time_ns);
	if (!function.name)
		give_reason(locator, function.why);
	id = find_location(locator, &function);
	if (function.start)
		index_set(&kernel->location_at, 0, address, id);
	return id;
}

void kernel_locations_free(struct kernel_locations *kernel)
{
	names_free(&kernel->module_names);
	names_free(&kernel->function_names);
	index_free(&kernel->module_of);
	index_free(&kernel->location_at);
	index_free(&kernel->location_of);
}
