// SPDX-License-Identifier: GPL-2.0
/* A growing buffer of rows, and its copy to user space. */
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "gpu/gpu.h"
#include "pmu/core_type.h"
#include "rows.h"

static_assert(sizeof(struct invpkg_event) == 72);
static_assert(sizeof(struct invpkg_core_type) == 128);
static_assert(sizeof(struct invpkg_info) == 1120);
static_assert(sizeof(struct invpkg_row) == 136);
static_assert(sizeof(struct invpkg_read) == 32);
static_assert(sizeof(struct invpkg_session_open) == 120);
static_assert(sizeof(struct invpkg_self_page) == 160);

#define FIRST_ROOM 1024
/* The most that is copied or cleared before a kernel that does not preempt may run another task. */
#define CHUNK ((size_t)SZ_64K)

/* kvmalloc() may clear megabytes in one go. */
static void *allocate(size_t size)
{
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;

	return size > CHUNK ? __vmalloc(size, gfp) : kvmalloc(size, gfp);
}

int invpkg_rows_reserve(struct invpkg_rows *rows, size_t size)
{
	void *data;

	if (size <= rows->room)
		return 0;
	size = max3(size, 2 * rows->room, (size_t)FIRST_ROOM);
	data = allocate(size);
	if (!data)
		return -ENOMEM;
	for (size_t at = 0; at < rows->size; at += CHUNK) {
		memcpy(data + at, rows->data + at, min(rows->size - at, CHUNK));
		cond_resched();
	}
	invpkg_kvfree_large(rows->data, rows->room);
	rows->data = data;
	rows->room = size;
	return 0;
}

static __always_inline struct invpkg_row *add_row(struct invpkg_rows *rows, unsigned int nr_events,
						  const struct invpkg_gpu_package *gpu,
						  const char *command, size_t length)
{
	size_t variances = rows->variances ? nr_events * sizeof(u64) : 0;
	size_t counts_end = sizeof(struct invpkg_row) +
			    invpkg_nr_types * (INVPKG_COUNTS_SIZE(nr_events) + variances);
	size_t command_end = counts_end + (length ? ALIGN(length + 1, sizeof(u64)) : 0);
	size_t size = command_end + (gpu ? invpkg_gpu_block_size(gpu) : 0);
	struct invpkg_row *row;

	if (invpkg_rows_reserve(rows, rows->size + size))
		return NULL;
	row = memset(rows->data + rows->size, 0, size);
	rows->size += size;
	row->size = size;
	row->nr_core_types = invpkg_nr_types;
	row->nr_events = nr_events;
	row->counts_offset = sizeof(*row);
	row->gpu_offset = size > command_end ? command_end : 0;
	if (length) {
		row->command_offset = counts_end;
		memcpy(rows->data + rows->size - size + counts_end, command, length);
	}
	return row;
}

struct invpkg_row *invpkg_rows_add(struct invpkg_rows *rows, unsigned int nr_events,
				   const struct invpkg_gpu_package *gpu)
{
	return add_row(rows, nr_events, gpu, NULL, 0);
}

struct invpkg_row *invpkg_rows_add_process(struct invpkg_rows *rows, unsigned int nr_events,
					   const struct invpkg_gpu_package *gpu,
					   const char *command)
{
	return add_row(rows, nr_events, gpu, command, strlen(command));
}

void invpkg_rows_free(struct invpkg_rows *rows)
{
	invpkg_kvfree_large(rows->data, rows->room);
	*rows = (struct invpkg_rows){};
}

void invpkg_row_fill_gpu(struct invpkg_row *row, const struct invpkg_viewer *viewer,
			 const struct invpkg_gpu_package *gpu, const struct invpkg_gpu_mark *since)
{
	if (invpkg_gpu_jobs_counted(gpu, row->start_ns))
		row->flags |= INVPKG_ROW_GPU_JOBS;
	if (row->gpu_offset)
		invpkg_gpu_block_fill(gpu, since, viewer->privileged, (void *)row + row->gpu_offset,
				      row->size - row->gpu_offset);
}

int invpkg_rows_add_shared(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			   unsigned int nr_events, const struct invpkg_gpu_package *shared,
			   const struct invpkg_gpu_mark *since)
{
	struct invpkg_row *row;

	if (!viewer->privileged)
		return 0;
	row = invpkg_rows_add(rows, nr_events, shared);
	if (!row)
		return -ENOMEM;
	row->kind = INVPKG_ROW_GPU_SHARED;
	strscpy(row->comm, "gpu-shared", sizeof(row->comm));
	invpkg_row_fill_gpu(row, viewer, shared, since);
	return 0;
}

int invpkg_rows_to_user(const struct invpkg_rows *rows, struct invpkg_read *read)
{
	bool fits = rows->size <= read->size;

	read->size = rows->size;
	read->time_ns = rows->time_ns;
	if (!fits)
		return -ENOSPC;
	for (size_t at = 0; at < rows->size; at += CHUNK) {
		if (copy_to_user(u64_to_user_ptr(read->rows) + at, rows->data + at,
				 min(rows->size - at, CHUNK)))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}
