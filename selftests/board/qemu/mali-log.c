// SPDX-License-Identifier: GPL-2.0
/* The log of true counts: memory that the guest reads, and a file on request. */
#include "qemu/osdep.h"

#include "mali.h"

/* Finds or opens an account. With none free, the oldest makes way. */
struct mali_account *mali_log_account(struct mali *m, int32_t owner)
{
	struct mali_log *log = m->log;
	struct mali_account *account;

	for (uint64_t age = 1; age <= MIN(log->nr_accounts, MALI_LOG_ACCOUNTS); age++) {
		account = &log->accounts[(log->nr_accounts - age) % MALI_LOG_ACCOUNTS];
		if (account->owner == owner)
			return account;
	}
	account = &log->accounts[log->nr_accounts++ % MALI_LOG_ACCOUNTS];
	*account = (struct mali_account){ .owner = owner };
	return account;
}

void mali_log_line(struct mali *m, const char *format, ...)
{
	va_list args;

	if (!m->log_file)
		return;
	fprintf(m->log_file, "%" PRId64 " ", m->now);
	va_start(args, format);
	vfprintf(m->log_file, format, args);
	va_end(args);
	fputc('\n', m->log_file);
	fflush(m->log_file);
}

static void print_chain(struct mali *m, const struct mali_record *r)
{
	g_autoptr(GString) counts = g_string_new(NULL);

	for (int i = 0; i < MALI_COUNTERS; i++)
		if (r->counts[i])
			g_string_append_printf(counts, " %s.%d=%" PRIu64,
					       mali_block_names[i / MALI_BLOCK_WORDS],
					       i % MALI_BLOCK_WORDS, r->counts[i]);
	mali_log_line(m, "chain owner=%d slot=%u as=%u table=0x%" PRIx64 " status=0x%x%s",
		      r->owner, r->slot, r->address_space, r->table, r->status, counts->str);
}

void mali_log_chain(struct mali *m, const struct mali_record *record)
{
	m->log->records[m->log->nr_records++ % MALI_LOG_RECORDS] = *record;
	mali_log_account(m, record->owner)->chains++;
	if (m->log_file)
		print_chain(m, record);
}
