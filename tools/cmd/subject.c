// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "source/host.h"
#include "subject.h"

enum { OPTION_CPU = 0x400, OPTION_GPU };

int subject_check(int result)
{
	if (result < 0)
		usage_error("%s", error_message());
	return result;
}

static void fill_from_host(struct subject *subject)
{
	struct machine named = subject->machine;

	host_machine(&subject->machine);
	if (subject->gpu_named)
		subject->machine.gpu = named.gpu;
	if (subject->cpu_named) {
		subject->machine.nr_core_types = named.nr_core_types;
		memcpy(subject->machine.core_types, named.core_types, sizeof(named.core_types));
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct subject *subject = state->input;

	switch (key) {
	case OPTION_CPU:
		subject->cpu_named = true;
		while (arg)
			subject_check(machine_add_core(&subject->machine, strsep(&arg, ",")));
		return 0;
	case OPTION_GPU:
		subject->gpu_named = true;
		return subject_check(machine_set_gpu(&subject->machine, arg));
	case ARGP_KEY_SUCCESS:
		fill_from_host(subject);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ .name = "cpu", .key = OPTION_CPU, .arg = "CORE",
	  .doc = "For this core, such as cortex-a76, rather than this machine's" },
	{ .name = "gpu", .key = OPTION_GPU, .arg = "MODEL",
	  .doc = "For this GPU, such as g52, rather than this machine's" },
	{}
};

const struct argp subject_argp = { .options = options, .parser = parse_option };
