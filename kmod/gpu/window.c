// SPDX-License-Identifier: GPL-2.0
#include "package.h"
#include "window.h"

static struct invpkg_gpu_package *package_of(struct invpkg_gpu_party *party)
{
	return container_of(party, struct invpkg_gpu_package, party);
}

void invpkg_window_init(struct invpkg_window *window)
{
	*window = (struct invpkg_window){ .loss = INVPKG_GPU_LOST_NOT_READY };
	INIT_LIST_HEAD(&window->members);
	INIT_LIST_HEAD(&window->others.member);
}

void invpkg_window_tick(struct invpkg_window *window, u64 now, u64 elapsed_ns)
{
	struct invpkg_gpu_party *party;

	list_for_each_entry(party, &window->members, member)
		if (party->running)
			party->busy_ns += elapsed_ns;

	if (window->measured.running) {
		window->measured.busy_ns += elapsed_ns;
		window->used_ns = now;
	} else if (window->others.running) {
		window->others_ns += elapsed_ns;
	} else {
		window->quiet_ns += elapsed_ns;
	}
}

/* A member keeps its process, whose last job may end long before the window. */
void invpkg_window_enter(struct invpkg_window *window, struct invpkg_gpu_party *party)
{
	bool measured = party != &window->others;

	if (!invpkg_party_is_member(party)) {
		list_add_tail(&party->member, &window->members);
		window->nr_members++;
		if (measured)
			invpkg_process_get(package_of(party)->process);
	}
	window->nr_running += !party->running++;
	window->measured.running += measured;
	party->live = true;
}

void invpkg_window_leave(struct invpkg_window *window, struct invpkg_gpu_party *party)
{
	window->nr_running -= !--party->running;
	window->measured.running -= party != &window->others;
}

void invpkg_window_begin_cut(struct invpkg_window *window)
{
	struct invpkg_gpu_party *party;

	list_for_each_entry(party, &window->members, member) {
		party->live = party->running;
		party->closing_ns = party->busy_ns;
	}
	window->measured.closing_ns = window->measured.busy_ns;
}

/*
 * Time within the cut must never look better than it was. It stays for the next
 * window if this one is the party's own, and otherwise shares this one's fate.
 */
static void book(struct invpkg_gpu_package *package, struct invpkg_gpu_party *party,
		 const struct invpkg_gpu_counts *counts, bool shared, enum invpkg_gpu_loss loss)
{
	u64 ns = counts && !shared ? party->closing_ns : party->busy_ns;

	party->busy_ns -= ns;
	party->closing_ns = 0;
	if (counts)
		invpkg_gpu_book_counts(package, ns, counts, shared);
	else if (ns)
		invpkg_gpu_book_loss(package, ns, loss);
}

static void dismiss(struct invpkg_window *window, struct invpkg_gpu_party *party)
{
	list_del_init(&party->member);
	window->nr_members--;
	if (party != &window->others)
		invpkg_process_put(package_of(party)->process);
}

void invpkg_window_end_cut(struct invpkg_window *window, const struct invpkg_gpu_counts *counts,
			   enum invpkg_gpu_loss loss, u64 now)
{
	bool shared = window->nr_members > 1;
	struct invpkg_gpu_party *party, *next;

	if (counts && window->tainted) {
		counts = NULL;
		loss = INVPKG_GPU_LOST_NO_MEMORY;
	}
	if (invpkg_window_has_measured(window))
		book(invpkg_gpu_shared(), &window->measured, counts, shared, loss);
	list_for_each_entry_safe(party, next, &window->members, member) {
		if (party != &window->others)
			book(package_of(party), party, counts, shared, loss);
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
