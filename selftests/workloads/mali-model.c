// SPDX-License-Identifier: GPL-2.0
/* The Mali model's settings and log, for shell scripts. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/mali-model.h"

static const char usage[] =
"usage: mali-model WORD...\n"
"  NAME=VALUE   change a setting or arm a fault\n"
"  settings     print them all\n"
"  defaults     restore those of the board's command line\n"
"  clear        empty the log\n"
"  status       dumps, resets, suspends, violations\n"
"  chains       the latest submissions: owner, slot, address space, time\n"
"  counts       lines of OWNER BLOCK INDEX COUNT ALONE; the owner is a pid or 'total'\n";

static void print_settings(void)
{
	for (int i = 0; i < MALI_SETTINGS; i++)
		printf("%s=%u\n", mali_settings[i].name, model_get(i));
}

static void print_status(void)
{
	const struct mali_log *log = model_log();

	printf("model=%s\naccesses=%" PRIu64 "\nchains=%" PRIu64 "\ndumps=%" PRIu64 "\n",
	       model_name(), log->accesses, log->nr_records, log->dumps);
	printf("resets=%" PRIu64 "\nsuspends=%" PRIu64 "\nbusy-writes=%" PRIu64 "\n",
	       log->resets, log->suspends, log->busy_writes);
	printf("violations=%" PRIu64 "\nlast-violation=%s\n", log->violations, log->last_violation);
}

static void print_chains(void)
{
	const struct mali_log *log = model_log();
	uint64_t end = log->nr_records;

	for (uint64_t i = end > MALI_LOG_RECORDS ? end - MALI_LOG_RECORDS : 0; i < end; i++) {
		const struct mali_record *r = &log->records[i % MALI_LOG_RECORDS];

		printf("owner=%d slot=%u as=%u table=0x%" PRIx64 " status=0x%x", r->owner, r->slot,
		       r->address_space, r->table, r->status);
		printf(" start-us=%" PRIu64 " us=%" PRIu64 " jobs=%" PRIu64 "\n",
		       r->start / MALI_CYCLES_PER_US, (r->end - r->start) / MALI_CYCLES_PER_US,
		       r->counts[MALI_JS_JOBS(r->slot)]);
	}
}

static void print_account(const char *owner, const uint64_t *counts, const uint64_t *alone)
{
	for (int i = 0; i < MALI_COUNTERS; i++)
		if (counts[i])
			printf("%s %s %d %" PRIu64 " %" PRIu64 "\n", owner,
			       mali_block_names[i / MALI_BLOCK_WORDS], i % MALI_BLOCK_WORDS,
			       counts[i], alone[i]);
}

static void print_counts(void)
{
	const struct mali_log *log = model_log();
	char owner[16];

	for (uint64_t i = 0; i < log->nr_accounts && i < MALI_LOG_ACCOUNTS; i++) {
		snprintf(owner, sizeof(owner), "%d", log->accounts[i].owner);
		print_account(owner, log->accounts[i].counts, log->accounts[i].alone);
	}
	print_account("total", log->total, log->total);
}

static bool try_setting(const char *word)
{
	for (int i = 0; i < MALI_SETTINGS; i++) {
		size_t length = strlen(mali_settings[i].name);
		unsigned long value;
		char *end;

		if (strncmp(word, mali_settings[i].name, length) != 0 || word[length] != '=')
			continue;
		value = strtoul(word + length + 1, &end, 0);
		if (*end || end == word + length + 1 || value > UINT32_MAX)
			errx(2, "%s takes a 32-bit number", mali_settings[i].name);
		model_set(i, value);
		return true;
	}
	return false;
}

static bool try_command(const char *word)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} commands[] = {
		{ "settings", print_settings },
		{ "defaults", model_defaults },
		{ "clear", model_clear_log },
		{ "status", print_status },
		{ "chains", print_chains },
		{ "counts", print_counts },
	};

	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		if (!strcmp(word, commands[i].name)) {
			commands[i].run();
			return true;
		}
	}
	return false;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		fputs(usage, stderr);
		return 2;
	}
	for (int i = 1; i < argc; i++)
		if (!try_command(argv[i]) && !try_setting(argv[i]))
			errx(2, "'%s' is neither a command nor a setting", argv[i]);
	return 0;
}
