/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows as the uAPI has them, gathered in the kernel: no lock of ours is ever
 * held over a copy to user space, which can take as long as the reader likes.
 */
#ifndef INVPKG_ABI_ROWS_H
#define INVPKG_ABI_ROWS_H

#include "store/access.h"
#include "store/package.h"

struct invpkg_gpu_mark;

/* Zero it to begin. */
struct invpkg_rows {
	void *data;
	size_t size;
	size_t room;
	u64 time_ns;
	/* Each row has room for its counts' variances. */
	bool variances;
};

#define invpkg_for_each_row(row, rows)						\
	for (row = (rows)->data; (void *)row < (rows)->data + (rows)->size;	\
	     row = (void *)row + row->size)

/* Appends a zeroed row with its sizes set, or returns NULL. It may move the earlier ones. */
struct invpkg_row *invpkg_rows_add(struct invpkg_rows *rows, unsigned int nr_events,
				   const struct invpkg_gpu_package *gpu);
/* The same with a command line, unless @command is empty. */
struct invpkg_row *invpkg_rows_add_process(struct invpkg_rows *rows, unsigned int nr_events,
					   const struct invpkg_gpu_package *gpu,
					   const char *command);
/* Appends the INVPKG_ROW_GPU_SHARED row, if @viewer may see it. */
int invpkg_rows_add_shared(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			   unsigned int nr_events, const struct invpkg_gpu_package *shared,
			   const struct invpkg_gpu_mark *since);
/* Makes room for @size bytes in all, to save growing by steps. */
int invpkg_rows_reserve(struct invpkg_rows *rows, size_t size);
void invpkg_rows_free(struct invpkg_rows *rows);

/* @gpu is what invpkg_rows_add() was given. */
void invpkg_row_fill_gpu(struct invpkg_row *row, const struct invpkg_viewer *viewer,
			 const struct invpkg_gpu_package *gpu, const struct invpkg_gpu_mark *since);

/* Answers a struct invpkg_read. */
int invpkg_rows_to_user(const struct invpkg_rows *rows, struct invpkg_read *read);

#endif /* INVPKG_ABI_ROWS_H */
