// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct account *)left)->name, ((const struct account *)right)->name);
}

static struct account *open_account(struct ledger *ledger, const char *name)
{
	struct account *account = xcalloc(1, sizeof(*account));

	account->name = xstrdup(name);
	account->counts = counts_new(ledger->plan);
	if (!tsearch(account, &ledger->tree, by_name))
		fatal("out of memory");
	ledger->accounts[ledger->count++] = account;
	return account;
}

static void close_account(struct ledger *ledger, struct account *account)
{
	tdelete(account, &ledger->tree, by_name);
	free(account->name);
	free(account->counts);
	free(account);
}

void ledger_init(struct ledger *ledger, const struct plan *plan, size_t places)
{
	*ledger = (struct ledger){ .plan = plan, .places = places, .settled = 1 };
	ledger->accounts = xcalloc(1 + places + LEDGER_MAX_APPLICANTS, sizeof(struct account *));
	ledger->other = open_account(ledger, LEDGER_OTHER);
}

void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->count; i++)
		close_account(ledger, ledger->accounts[i]);
	free(ledger->accounts);
}

static bool is_nothing(const struct counts *gain)
{
	size_t nr_cells = (size_t)gain->plan->nr_slots * gain->plan->machine.nr_core_types;

	for (size_t i = 0; i < nr_cells; i++)
		if (gain->cells[i].value)
			return false;
	return true;
}

void ledger_book(struct ledger *ledger, const char *name, const struct counts *gain, bool exited)
{
	const struct event *clock = plan_find_event(ledger->plan, "task-clock");
	struct account key = { .name = (char *)name }, **found, *account;

	if (!exited && is_nothing(gain))
		return;
	found = tfind(&key, &ledger->tree, by_name);
	if (found)
		account = *found;
	else if (ledger->count < ledger->settled + LEDGER_MAX_APPLICANTS)
		account = open_account(ledger, name);
	else
		account = ledger->other;
	counts_add(account->counts, gain);
	account->run_ns += counts_read(gain, clock, CORE_ALL).value;
	account->exits += exited;
	account->active = true;
}

static int busiest_first(const void *left, const void *right)
{
	const struct account *a = *(struct account *const *)left, *b = *(struct account *const *)right;

	return (a->run_ns < b->run_ns) - (a->run_ns > b->run_ns);
}

/* The index of a free place, or of the account that has been idle longest, or 0. */
static size_t find_place(struct ledger *ledger, uint64_t time_ns)
{
	uint64_t longest = LEDGER_IDLE_NS - 1;
	size_t place = 0;

	if (ledger->settled <= ledger->places)
		return ledger->settled++;
	for (size_t i = 1; i < ledger->settled; i++) {
		if (time_ns - ledger->accounts[i]->active_ns > longest) {
			longest = time_ns - ledger->accounts[i]->active_ns;
			place = i;
		}
	}
	/* Its sums go with it: in another account they would look like new work. */
	if (place)
		close_account(ledger, ledger->accounts[place]);
	return place;
}

void ledger_settle(struct ledger *ledger, uint64_t time_ns)
{
	struct account **accounts = ledger->accounts;
	size_t first = ledger->settled;
	bool room = true;

	for (size_t i = 0; i < ledger->count; i++) {
		if (accounts[i]->active)
			accounts[i]->active_ns = time_ns;
		accounts[i]->active = false;
	}
	qsort(accounts + first, ledger->count - first, sizeof(struct account *), busiest_first);
	for (size_t i = first; i < ledger->count; i++) {
		struct account *applicant = accounts[i];
		size_t place = room ? find_place(ledger, time_ns) : 0;

		room = place;
		if (room) {
			accounts[place] = applicant;
			continue;
		}
		counts_add(ledger->other->counts, applicant->counts);
		ledger->other->exits += applicant->exits;
		close_account(ledger, applicant);
	}
	ledger->count = ledger->settled;
}
