// SPDX-License-Identifier: GPL-2.0
/* Times each party in the open window, and books the window's counts when it is cut. */
#include "clock.h"
#include "store/package.h"
#include "window.h"

static struct invpkg_gpu_package *package_of(struct gate_party *party)
{
	return &container_of(party, struct gate_package, party)->base;
}

void invpkg_window_init(struct invpkg_window *window)
{
	*window = (struct invpkg_window){ .loss = INVPKG_GPU_LOST_NOT_READY };
	INIT_LIST_HEAD(&window->parties);
}

static void tick_party(struct gate_party *party, u64 now, u64 elapsed_ns, u32 clock_rate)
{
	party->busy.from_ns = party->busy.from_ns ?: now - elapsed_ns;
	party->busy.to_ns = now;
	party->busy.any_ns += elapsed_ns;
	party->busy.clocked_ns += clock_rate ? elapsed_ns : 0;
	party->busy.clock_cycles += invpkg_gpu_cycles_between(now - elapsed_ns, now, clock_rate);
	for (int i = 0; i < MALI_QUEUES; i++)
		if (party->running_on[i])
			party->busy.queue_ns[i] += elapsed_ns;
}

void invpkg_window_tick(struct invpkg_window *window, u64 now, u64 elapsed_ns)
{
	struct gate_party *party;

	list_for_each_entry(party, &window->parties, node)
		if (party->running)
			tick_party(party, now, elapsed_ns, window->clock_rate);

	if (window->measured.running) {
		tick_party(&window->measured, now, elapsed_ns, window->clock_rate);
		window->used_ns = now;
	} else if (window->others.running) {
		window->others_ns += elapsed_ns;
	} else {
		window->quiet_ns += elapsed_ns;
	}
}

/* The window takes a reference to the party's process, whose last job may end long before it. */
void invpkg_window_enter(struct invpkg_window *window, struct gate_party *party,
			 unsigned int queue)
{
	bool measured = party != &window->others;

	if (!party->in_window) {
		list_add_tail(&party->node, &window->parties);
		party->in_window = true;
		window->nr_parties++;
		if (measured)
			invpkg_process_get(package_of(party)->process);
	}
	window->nr_running += !party->running++;
	party->running_on[queue]++;
	window->measured.running += measured;
	window->measured.running_on[queue] += measured;
	party->live = true;
}

void invpkg_window_leave(struct invpkg_window *window, struct gate_party *party,
			 unsigned int queue)
{
	bool measured = party != &window->others;

	window->nr_running -= !--party->running;
	party->running_on[queue]--;
	window->measured.running -= measured;
	window->measured.running_on[queue] -= measured;
}

void invpkg_window_time_cut(struct invpkg_window *window, u64 now)
{
	struct gate_party *party;

	list_for_each_entry(party, &window->parties, node)
		party->closing = party->busy;
	window->measured.closing = window->measured.busy;
	window->cut_ns = now;
}

void invpkg_window_begin_cut(struct invpkg_window *window, u64 now)
{
	struct gate_party *party;

	list_for_each_entry(party, &window->parties, node)
		party->live = party->running;
	invpkg_window_time_cut(window, now);
}

/*
 * Time within the cut must never look better than it was. It stays for the next
 * window if this one is the party's own, and otherwise shares this one's fate.
 */
static void book(struct invpkg_gpu_package *package, struct gate_party *party, u64 cut_ns,
		 const u64 *counts, bool shared, enum invpkg_gpu_loss loss)
{
	struct invpkg_gpu_time time = counts && !shared ? party->closing : party->busy;

	/* The counts arose while the party ran, and those after the cut are in the next window. */
	time.to_ns = party->closing.from_ns ? party->closing.to_ns : cut_ns;
	time.from_ns = party->closing.from_ns ?: cut_ns;
	party->busy.from_ns = party->busy.to_ns > cut_ns ? cut_ns : 0;
	party->busy.any_ns -= time.any_ns;
	party->busy.clocked_ns -= time.clocked_ns;
	party->busy.clock_cycles -= time.clock_cycles;
	for (int i = 0; i < MALI_QUEUES; i++)
		party->busy.queue_ns[i] -= time.queue_ns[i];
	party->closing = (struct invpkg_gpu_time){};
	if (counts)
		invpkg_gpu_book_counts(package, &time, counts, shared);
	else if (time.any_ns)
		invpkg_gpu_book_lost_time(package, &time, loss);
}

static void dismiss(struct invpkg_window *window, struct gate_party *party)
{
	list_del(&party->node);
	party->in_window = false;
	window->nr_parties--;
	if (party != &window->others)
		invpkg_process_put(package_of(party)->process);
}

void invpkg_window_end_cut(struct invpkg_window *window, const u64 *counts,
			   enum invpkg_gpu_loss loss, u64 now)
{
	bool shared = window->nr_parties > 1;
	struct gate_party *party, *next;

	if (counts && window->tainted) {
		counts = NULL;
		loss = INVPKG_GPU_LOST_NO_MEMORY;
	}
	if (invpkg_window_has_measured(window))
		book(invpkg_gpu_shared(), &window->measured, window->cut_ns, counts, shared, loss);
	list_for_each_entry_safe(party, next, &window->parties, node) {
		if (party != &window->others)
			book(package_of(party), party, window->cut_ns, counts, shared, loss);
		if (!party->live)
			dismiss(window, party);
	}
	window->opened_ns = now;
}

void invpkg_window_book_rest(struct invpkg_window *window, u64 off_ns)
{
	off_ns = min(off_ns, window->quiet_ns);
	invpkg_gpu_book_rest(window->others_ns, window->quiet_ns - off_ns, off_ns);
	window->others_ns = 0;
	window->quiet_ns = 0;
}
