/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that a recording replaces. The new recording needs the name at once,
 * to be read while it grows, so the earlier file waits as NAME.old until the new
 * one is whole.
 */
#ifndef CAPTURE_EARLIER_H
#define CAPTURE_EARLIER_H

/* Both are NULL if there was no such file, and the calls below then do nothing. */
struct earlier {
	char *path, *aside;
};

int earlier_set_aside(struct earlier *earlier, const char *path);

/* After earlier_set_aside(), call either of the next two. */
void earlier_discard(struct earlier *earlier);
/*
 * Give the earlier file its name back. If another file has that name by now, it is
 * renamed first and its new name is returned, to be freed.
 */
char *earlier_restore(struct earlier *earlier);

#endif
