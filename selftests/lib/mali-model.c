// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/mali-model.h"

const char *model_name(void)
{
	static char name[32];
	FILE *file = fopen("/sys/firmware/devicetree/base" MALI_NODE "/" MALI_NODE_MODEL, "re");
	const char *found;

	if (!file)
		return NULL;
	found = fgets(name, sizeof(name), file);
	fclose(file);
	return found;
}

const struct gpu_shape *model_shape(void)
{
	static const struct gpu_shape shapes[] = {
		{ "t860",	0x0860, 0xf,	 1, 16, 8, true },
		{ "g31",	0x7093, 0x1,	 1, 16, 8, false },
		{ "g52",	0x7212, 0x3,	 1, 16, 8, false },
		{ "g57",	0x9091, 0x50045, 4, 16, 8, false },
		{ "g57-2l2",	0x9091, 0x50045, 2, 16, 8, false },
		{ "g57-mp2",	0x9091, 0x5,	 1, 32, 8, false },
		{ "g52-4as",	0x7212, 0x3,	 1, 16, 4, false },
		{ "t720",	0x0720, 0x3,	 1, 16, 4, true },
	};
	const char *name = model_name();

	for (size_t i = 0; name && i < sizeof(shapes) / sizeof(*shapes); i++)
		if (!strcmp(name, shapes[i].name))
			return &shapes[i];
	errx(1, "this machine has no Mali model that the tests know");
}

void *model_map(uint64_t base, uint64_t size)
{
	void *memory;
	int fd;

	/* On a real board these addresses could be anything. */
	if (!model_name())
		errx(1, "this machine has no Mali model");
	fd = open("/dev/mem", O_RDWR | O_SYNC | O_CLOEXEC);
	if (fd < 0)
		err(1, "/dev/mem");
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)base);
	if (memory == MAP_FAILED)
		err(1, "cannot map the Mali model");
	close(fd);
	return memory;
}

static uint32_t *settings(void)
{
	static uint32_t *page;

	if (!page)
		page = model_map(MALI_SETTINGS_BASE, MALI_SETTINGS_SIZE);
	return page;
}

static void store(unsigned int word, uint32_t value)
{
	__atomic_store_n(&settings()[word], value, __ATOMIC_SEQ_CST);
}

void model_set(enum mali_setting setting, uint32_t value)
{
	store(setting, value);
}

uint32_t model_get(enum mali_setting setting)
{
	return __atomic_load_n(&settings()[setting], __ATOMIC_SEQ_CST);
}

void model_defaults(void)
{
	store(MALI_REQUEST_WORD, MALI_REQUEST_DEFAULTS);
}

void model_clear_log(void)
{
	store(MALI_REQUEST_WORD, MALI_REQUEST_CLEAR_LOG);
}

const struct mali_log *model_log(void)
{
	static const struct mali_log *log;

	if (!log)
		log = model_map(MALI_LOG_BASE, MALI_LOG_SIZE);
	store(MALI_REQUEST_WORD, MALI_REQUEST_SYNC);
	return log;
}

const struct mali_account *model_account(int32_t owner)
{
	static const struct mali_account nothing;
	const struct mali_log *log = model_log();

	for (uint64_t i = 0; i < log->nr_accounts && i < MALI_LOG_ACCOUNTS; i++)
		if (log->accounts[i].owner == owner)
			return &log->accounts[i];
	return &nothing;
}
