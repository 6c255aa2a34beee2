// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "attach.h"

/* Behind a row's cookie in the library, once there is something to keep. */
struct memo {
	void *cookie;
	/* The row's counts at meter_rebase(), and whether it had ended by then. */
	struct counts *base;
	bool gone;
};

struct meter {
	struct meter_config config;
	struct target *target;
	struct row_map *map;
	struct counts *total, *scratch, *earlier;
	struct invpkg_gpu_block gpu;
	bool sees_whole_gpu, has_gpu_units;
	unsigned int flags;
	uint64_t start_ns, time_ns;
	unsigned int nr_attachments;
	struct attachment attachments[];
};

#define for_each_attachment(meter, at) \
	for (struct attachment *at = (meter)->attachments; \
	     at < (meter)->attachments + (meter)->nr_attachments; at++)

#define for_each_row(at, row) \
	for (const struct invpkg_row *row = NULL; (row = invpkg_session_next((at)->session, row));)

struct meter *meter_open(const struct host *host, struct target *target,
			 const struct meter_config *config)
{
	unsigned int count = target->nr_ids ?: 1;
	struct meter *meter = xcalloc(1, sizeof(*meter) + count * sizeof(struct attachment));

	meter->config = *config;
	meter->target = target;
	meter->map = row_map_session(config->plan, config->group);
	meter->total = counts_new(config->plan);
	meter->scratch = counts_new(config->plan);
	meter->earlier = counts_new(config->plan);
	meter->has_gpu_units = plan_counts_gpu(config->plan);
	meter->sees_whole_gpu = host->info.flags & INVPKG_INFO_PRIVILEGED && count == 1;
	meter->nr_attachments = count;
	for (unsigned int i = 0; i < count; i++)
		attach(&meter->attachments[i], host, target, i, config, meter->map);
	meter->time_ns = now_ns();
	/* A command is counted from its start, and anything else from now. */
	meter->start_ns = target_is_command(target) ? 0 : meter->time_ns;
	return meter;
}

static struct memo *memo_of(void **cookie)
{
	if (!*cookie)
		*cookie = xcalloc(1, sizeof(struct memo));
	return *cookie;
}

static void drop_memo(void **cookie)
{
	struct memo *memo = *cookie;

	if (memo)
		free(memo->base);
	free(memo);
	*cookie = NULL;
}

void meter_close(struct meter *meter)
{
	for_each_attachment(meter, at) {
		for_each_row(at, row)
			drop_memo(invpkg_session_cookie(row));
		detach(at);
	}
	free(meter->total);
	free(meter->scratch);
	free(meter->earlier);
	row_map_free(meter->map);
	free(meter);
}

/* From @submitted on, a GPU block's header is all sums, but for the word that locates the queues. */
static void add_gpu_times(struct invpkg_gpu_block *sum, const struct invpkg_row *before,
			  const struct invpkg_row *row)
{
	const struct invpkg_gpu_block *old = before ? invpkg_row_gpu(before) : NULL;
	const struct invpkg_gpu_block *new = invpkg_row_gpu(row);

	/* A denied process's times are only a bound. */
	if (!new || new->lost_ns[INVPKG_GPU_LOST_DENIED])
		return;
	for (size_t at = offsetof(struct invpkg_gpu_block, submitted);
	     at < sizeof(*sum) && at < new->header_size; at += sizeof(__u64)) {
		if (at == offsetof(struct invpkg_gpu_block, nr_queues))
			continue;
		*(__u64 *)((char *)sum + at) += *(const __u64 *)((const char *)new + at) -
						(old ? *(const __u64 *)((const char *)old + at) : 0);
	}
}

/*
 * An overlap on the GPU stands in the row of each process that took part, so
 * the total takes it from the one row where it stands once.
 */
static void add_to_total(struct meter *meter, const struct invpkg_row *before,
			 const struct invpkg_row *row, struct counts *gain)
{
	bool whole_gpu = row->kind == INVPKG_ROW_GPU_SHARED;

	if (whole_gpu == meter->sees_whole_gpu) {
		add_gpu_times(&meter->gpu, before, row);
	} else if (whole_gpu) {
		return;
	} else if (meter->has_gpu_units) {
		for (unsigned int slot = 0; slot < gain->plan->nr_slots; slot++)
			counts_cell(gain, slot, 0)->shared = 0;
	}
	counts_add(meter->total, gain);
}

static void row_changed(const struct invpkg_row *before, const struct invpkg_row *row,
			void **cookie, void *data)
{
	struct meter *meter = data;
	bool is_task = row_kind_name(row);
	bool adds = row->kind == INVPKG_ROW_GPU_SHARED || (is_task && row->kind != INVPKG_ROW_THREAD);

	meter->flags |= row->flags;
	if (adds || meter->config.changed) {
		row_to_counts(meter->map, row, meter->scratch);
		if (before) {
			row_to_counts(meter->map, before, meter->earlier);
			counts_subtract(meter->scratch, meter->earlier);
		}
	}
	if (is_task && meter->config.changed)
		meter->config.changed(row, meter->scratch, &memo_of(cookie)->cookie,
				      meter->config.data);
	if (adds)
		add_to_total(meter, before, row, meter->scratch);
	if (meter->config.forget && row->flags & INVPKG_ROW_FINAL)
		drop_memo(cookie);
}

static uint64_t update(struct meter *meter, unsigned int flags)
{
	uint64_t end_ns = meter->target->end_ns;

	if (meter->config.threads)
		flags |= INVPKG_READ_THREADS;
	if (meter->config.forget)
		flags |= INVPKG_UPDATE_FORGET;
	for_each_attachment(meter, at) {
		int err = invpkg_session_update(at->session, flags, row_changed, meter);

		if (err)
			fatal("cannot read the counters: %s", strerror(-err));
		meter->time_ns = invpkg_session_time_ns(at->session);
	}

	/* Waiting for a command's last row is no part of its time. */
	if (end_ns && target_is_command(meter->target))
		meter->time_ns = end_ns;
	counts_set_duration(meter->total, meter_elapsed_ns(meter));
	return meter->time_ns;
}

uint64_t meter_update(struct meter *meter)
{
	return update(meter, 0);
}

/* Two entries for each attachment. poll() passes over a negative descriptor. */
static void fill_pollfds(struct meter *meter, struct pollfd *fds)
{
	for_each_attachment(meter, at) {
		*fds++ = (struct pollfd){ at->hung_up ? -1 : invpkg_session_fd(at->session), POLLIN, 0 };
		*fds++ = (struct pollfd){ at->ended ? -1 : at->pidfd, POLLIN, 0 };
	}
}

/* Returns whether everything that -p or -t named has ended. */
static bool take_pollfds(struct meter *meter, const struct pollfd *fds)
{
	bool ended = meter->target->nr_ids;

	for_each_attachment(meter, at) {
		at->hung_up |= !!(fds[0].revents & (POLLHUP | POLLERR));
		at->ended |= at->hung_up || fds[1].revents;
		ended &= at->ended;
		fds += 2;
	}
	return ended;
}

bool meter_wait(struct meter *meter, struct pollfd *fds, unsigned int nr_fds,
		uint64_t deadline_ns)
{
	struct target *target = meter->target;
	unsigned int nr_all = nr_fds + 2 * meter->nr_attachments;
	struct pollfd all[nr_all];

	for (unsigned int i = 0; i < nr_fds; i++)
		all[i] = fds[i];

	/* The sessions wake us too, to take final rows before too many are kept. */
	for (;;) {
		enum target_event event;
		bool ready = false;

		fill_pollfds(meter, all + nr_fds);
		event = target_wait(target, all, nr_all, deadline_ns);
		for (unsigned int i = 0; i < nr_fds; i++) {
			fds[i].revents = all[i].revents;
			ready |= !!fds[i].revents;
		}
		if (take_pollfds(meter, all + nr_fds) && !target->child && !target->end_ns)
			target->end_ns = now_ns();
		if (target->end_ns) {
			update(meter, INVPKG_READ_SETTLE);
			return false;
		}
		if (update(meter, 0) >= deadline_ns || event == TARGET_DEADLINE || ready)
			return true;
	}
}

void meter_rebase(struct meter *meter)
{
	for_each_attachment(meter, at) {
		for_each_row(at, row) {
			struct memo *memo = memo_of(invpkg_session_cookie(row));

			memo->base = memo->base ?: counts_new(meter->config.plan);
			memo->gone = row->flags & INVPKG_ROW_FINAL;
			row_to_counts(meter->map, row, memo->base);
		}
	}
	counts_init(meter->total, meter->config.plan);
	meter->gpu = (struct invpkg_gpu_block){};
	meter->start_ns = meter->time_ns;
}

static void visit(struct meter *meter, const struct invpkg_row *row, meter_row_fn *fn, void *data)
{
	struct memo *memo = memo_of(invpkg_session_cookie(row));

	if (memo->gone)
		return;
	row_to_counts(meter->map, row, meter->scratch);
	if (memo->base)
		counts_subtract(meter->scratch, memo->base);
	counts_set_duration(meter->scratch, meter_elapsed_ns(meter));
	fn(row, meter->scratch, &memo->cookie, data);
}

static int by_birth(const void *left, const void *right)
{
	const struct invpkg_row *a = *(const struct invpkg_row *const *)left;
	const struct invpkg_row *b = *(const struct invpkg_row *const *)right;

	if (a->kind != b->kind)
		return a->kind - b->kind;
	if (a->start_ns != b->start_ns)
		return a->start_ns < b->start_ns ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

static void visit_session(struct meter *meter, const struct attachment *at, meter_row_fn *fn,
			  void *data)
{
	const struct invpkg_row **processes = NULL;
	size_t count = 0;

	for_each_row(at, row) {
		if (row->kind == INVPKG_ROW_THREAD || !row_kind_name(row))
			continue;
		*ARRAY_APPEND(processes, count) = row;
	}
	if (count)
		qsort(processes, count, sizeof(*processes), by_birth);

	for (size_t i = 0; i < count; i++) {
		const struct invpkg_row *row = processes[i];

		do {
			visit(meter, row, fn, data);
			row = invpkg_session_next(at->session, row);
		} while (row && row->kind == INVPKG_ROW_THREAD);
	}
	free(processes);
}

void meter_for_each(struct meter *meter, meter_row_fn *fn, void *data)
{
	for_each_attachment(meter, at)
		visit_session(meter, at, fn, data);
}

unsigned int meter_flags(const struct meter *meter)
{
	return meter->flags;
}

bool meter_is_cramped(const struct meter *meter)
{
	return meter->attachments[0].cramped;
}

uint64_t meter_start_ns(const struct meter *meter)
{
	return meter->start_ns ?: meter->target->start_ns;
}

uint64_t meter_time_ns(const struct meter *meter)
{
	return meter->time_ns;
}

uint64_t meter_elapsed_ns(const struct meter *meter)
{
	uint64_t start_ns = meter_start_ns(meter);

	return meter->time_ns > start_ns ? meter->time_ns - start_ns : 0;
}

const struct counts *meter_total(const struct meter *meter)
{
	return meter->total;
}

const struct invpkg_gpu_block *meter_gpu(const struct meter *meter)
{
	return &meter->gpu;
}
