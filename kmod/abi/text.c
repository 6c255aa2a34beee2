// SPDX-License-Identifier: GPL-2.0
/* Formats a snapshot as the text that read() on the device returns. */
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>

#include "snapshot.h"
#include "text.h"
#include "uapi/invpkg_gpu.h"
#include "util/compat.h"

#define WIDTH 14

/* Only cycles and instructions mean the same on every core type, so only they add up. */
static bool adds_up(const struct invpkg_info *info, const struct invpkg_event *event)
{
	return info->nr_core_types == 1 || (event->kind == INVPKG_EVENT_HARDWARE &&
					    event->config[0] <= PERF_COUNT_HW_INSTRUCTIONS);
}

static void show_header(struct seq_file *seq, const struct invpkg_info *info)
{
	seq_printf(seq, "%7s %7s %*s %10s %10s %10s", "pid", "threads", WIDTH, "run_ns", "switches",
		   "migrations", "faults");
	for (unsigned int i = 0; i < info->nr_events; i++) {
		const struct invpkg_event *event = &info->events[i];

		if (adds_up(info, event))
			seq_printf(seq, " %*s", WIDTH, event->name);
		else
			for (unsigned int t = 0; t < info->nr_core_types; t++)
				seq_printf(seq, " %*s@%u", WIDTH - 2, event->name, t);
	}
	seq_puts(seq, " gpu_jobs comm\n");
}

/* Several times cheaper than seq_printf(), and the padded form of it is not exported. */
static void show_number(struct seq_file *seq, const char *before, u64 value, int width)
{
	static const char spaces[] = "                                  ";
	int digits = 1;

	for (u64 limit = 10; digits < 20 && value >= limit; limit *= 10)
		digits++;
	seq_puts(seq, before);
	seq_put_decimal_ull(seq, spaces + sizeof(spaces) - 1 - max(width - digits, 0), value);
}

static int column_width(const struct invpkg_event *event, bool with_type)
{
	return max_t(int, WIDTH, strlen(event->name) + (with_type ? 2 : 0));
}

/* The sum over core types @first to @last: a number, a number with its coverage, or a dash. */
static void show_count(struct seq_file *seq, const struct invpkg_info *info,
		       const struct invpkg_row *row, unsigned int event, unsigned int first,
		       unsigned int last)
{
	int width = column_width(&info->events[event], !adds_up(info, &info->events[event]));
	u64 value = 0, counted = 0, run = 0;
	bool present = false;

	for (unsigned int t = first; t <= last; t++) {
		const struct invpkg_counts *counts = invpkg_row_counts(row, t);

		value += counts->event[event].value;
		counted += counts->event[event].counted_ns;
		run += counts->run_ns;
		present |= !info->events[event].absent[t];
	}
	if (!counted && (run || !present)) {
		seq_printf(seq, " %*s", width, "-");
		return;
	}
	show_number(seq, " ", value, width);
	if (counted != run)
		seq_printf(seq, "(%llu%%)", mul_u64_u64_div_u64(counted, 100, run));
}

static void show_row(struct seq_file *seq, const struct invpkg_info *info,
		     const struct invpkg_row *row)
{
	const struct invpkg_gpu_block *gpu = invpkg_row_gpu(row);
	unsigned int last = row->nr_core_types - 1;
	u64 run = 0;

	for (unsigned int t = 0; t <= last; t++)
		run += invpkg_row_counts(row, t)->run_ns;
	show_number(seq, "", row->pid, 7);
	show_number(seq, " ", row->nr_threads, 7);
	show_number(seq, " ", run, WIDTH);
	show_number(seq, " ", row->switches, 10);
	show_number(seq, " ", row->migrations, 10);
	show_number(seq, " ", row->faults, 10);
	for (unsigned int i = 0; i < row->nr_events; i++) {
		if (adds_up(info, &info->events[i]))
			show_count(seq, info, row, i, 0, last);
		else
			for (unsigned int t = 0; t <= last; t++)
				show_count(seq, info, row, i, t, t);
	}
	if (row->flags & INVPKG_ROW_GPU_JOBS)
		show_number(seq, " ", gpu ? gpu->jobs : 0, 8);
	else
		seq_printf(seq, " %8s", "-");
	seq_putc(seq, ' ');
	/* The name is last, so only what could start a line or drive a terminal needs escaping. */
	invpkg_seq_escape(seq, row->comm);
	seq_puts(seq, row->flags & INVPKG_ROW_INCOMPLETE ? " \\(incomplete)\n" : "\n");
}

static int text_show(struct seq_file *seq, void *item)
{
	const struct invpkg_text *text = seq->private;
	const struct invpkg_row *row = item;

	if (item == SEQ_START_TOKEN)
		show_header(seq, text->info);
	else if (row->kind != INVPKG_ROW_GPU_SHARED)
		show_row(seq, text->info, row);
	return 0;
}

void invpkg_text_free(struct invpkg_text *text)
{
	invpkg_rows_free(&text->rows);
	invpkg_viewer_release(&text->owner);
	kfree(text->info);
	*text = (struct invpkg_text){};
}

static int take_snapshot(struct invpkg_text *text, const struct file *file)
{
	struct invpkg_viewer viewer;
	int err;

	invpkg_text_free(text);
	text->info = kmalloc(sizeof(*text->info), GFP_KERNEL_ACCOUNT);
	if (!text->info)
		return -ENOMEM;
	invpkg_viewer_init(&viewer, file);
	err = invpkg_snapshot(&text->rows, &viewer, &(struct invpkg_read){}, text->info);
	if (err) {
		invpkg_text_free(text);
		return err;
	}
	invpkg_viewer_hold(&text->owner, &viewer);
	return 0;
}

/* Position 0 is the header, and n is the nth row. */
static void *row_at(struct invpkg_text *text, loff_t position)
{
	if (!text->position || position < text->position) {
		text->position = 1;
		text->offset = 0;
	}
	while (text->offset < text->rows.size && text->position < position) {
		text->offset += ((struct invpkg_row *)(text->rows.data + text->offset))->size;
		text->position++;
		cond_resched();
	}
	return text->offset < text->rows.size ? text->rows.data + text->offset : NULL;
}

static void *text_start(struct seq_file *seq, loff_t *position)
{
	int err;

	if (*position)
		return row_at(seq->private, *position);
	err = take_snapshot(seq->private, seq->file);
	return err ? ERR_PTR(err) : SEQ_START_TOKEN;
}

static void *text_next(struct seq_file *seq, void *item, loff_t *position)
{
	return row_at(seq->private, ++*position);
}

static void text_stop(struct seq_file *seq, void *item)
{
}

const struct seq_operations invpkg_text_ops = {
	.start = text_start,
	.next = text_next,
	.stop = text_stop,
	.show = text_show,
};
