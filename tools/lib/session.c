// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A session. The module hands over each change once and then forgets rows that
 * are final, so the whole state is kept here.
 */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "private.h"

TAILQ_HEAD(node_list, node);

struct node {
	/* The key. Rows with no id differ by their kind and by their tid. */
	uint64_t id;
	struct node *process;		/* NULL unless this is a thread */
	uint64_t tag;

	TAILQ_ENTRY(node) link;	/* in the session's list or the process's */
	struct node_list threads;
	struct copy *copy;
	void *cookie;
};

/* Apart from its node, as a row grows when its process starts to use the GPU. */
struct copy {
	struct node *node;
	struct invpkg_row row;
};

struct invpkg_session {
	int fd;
	void *tree;
	struct node_list processes;

	struct invpkg_rows changes;
	/* The first of @changes that has not been applied, and the last process that has. */
	const struct invpkg_row *pending;
	struct node *process;
};

static int compare_nodes(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->process != b->process)
		return (uintptr_t)a->process < (uintptr_t)b->process ? -1 : 1;
	return (a->tag > b->tag) - (a->tag < b->tag);
}

static struct node *node_of(const struct invpkg_row *row)
{
	return ((const struct copy *)((const char *)row - offsetof(struct copy, row)))->node;
}

static struct node_list *list_of(struct invpkg_session *session, const struct node *node)
{
	return node->process ? &node->process->threads : &session->processes;
}

static void free_node(void *node)
{
	free(((struct node *)node)->copy);
	free(node);
}

static struct node *add_node(struct invpkg_session *session, const struct node *key)
{
	struct node *node = malloc(sizeof(*node));

	if (!node)
		return NULL;
	*node = *key;
	if (!tsearch(node, &session->tree, compare_nodes)) {
		free(node);
		return NULL;
	}
	TAILQ_INIT(&node->threads);
	TAILQ_INSERT_TAIL(list_of(session, node), node, link);
	return node;
}

static void remove_node(struct invpkg_session *session, struct node *node)
{
	TAILQ_REMOVE(list_of(session, node), node, link);
	tdelete(node, &session->tree, compare_nodes);
	free_node(node);
}

static void forget_if_final(struct invpkg_session *session, struct node *node,
			    unsigned int flags)
{
	struct node *thread, *next;

	if (!node || !(flags & INVPKG_UPDATE_FORGET) ||
	    !(node->copy->row.flags & INVPKG_ROW_FINAL))
		return;
	for (thread = TAILQ_FIRST(&node->threads); thread; thread = next) {
		next = TAILQ_NEXT(thread, link);
		remove_node(session, thread);
	}
	remove_node(session, node);
}

/* Either all of the change happens, or for lack of memory none of it. */
static struct node *apply(struct invpkg_session *session, const struct invpkg_row *row,
			   invpkg_change_fn *changed, void *data)
{
	struct node key = {
		.id = row->id,
		.process = row->kind == INVPKG_ROW_THREAD ? session->process : NULL,
		.tag = (uint64_t)row->kind << 32 | (row->id ? 0 : (uint32_t)row->tid),
	};
	struct node **found = tfind(&key, &session->tree, compare_nodes);
	struct node *node = found ? *found : NULL;
	struct copy *old = node ? node->copy : NULL, *copy = old;

	if (!old || old->row.size < row->size)
		copy = malloc(offsetof(struct copy, row) + row->size);
	if (!copy)
		return NULL;
	if (!node)
		node = add_node(session, &key);
	if (!node) {
		free(copy);
		return NULL;
	}

	if (changed)
		changed(old ? &old->row : NULL, row, &node->cookie, data);
	if (copy != old)
		free(old);
	copy->node = node;
	memcpy(&copy->row, row, row->size);
	node->copy = copy;
	return node;
}

static int apply_pending(struct invpkg_session *session, unsigned int flags,
			 invpkg_change_fn *changed, void *data)
{
	while (session->pending) {
		struct node *node = apply(session, session->pending, changed, data);

		if (!node)
			return -ENOMEM;
		if (node->process) {
			forget_if_final(session, node, flags);
		} else {
			/* Only now is it sure that no more of its threads follow. */
			forget_if_final(session, session->process, flags);
			session->process = node;
		}
		session->pending = invpkg_rows_next(&session->changes, session->pending);
	}
	forget_if_final(session, session->process, flags);
	session->process = NULL;
	return 0;
}

int invpkg_session_update(struct invpkg_session *session, unsigned int flags,
			  invpkg_change_fn *changed, void *data)
{
	int err = apply_pending(session, flags, changed, data);

	if (err)
		return err;
	err = invpkg_rows_fetch(&session->changes, session->fd, INVPKG_IOC_SESSION_READ, 0,
				(flags & ~INVPKG_UPDATE_FORGET) | INVPKG_READ_CHANGES);
	if (err)
		return err;
	session->pending = invpkg_rows_next(&session->changes, NULL);
	return apply_pending(session, flags, changed, data);
}

int invpkg_session_open(struct invpkg_session_open *request, size_t size,
			struct invpkg_session **session)
{
	struct invpkg_session *new = calloc(1, sizeof(*new));
	int err;

	if (!new)
		return -ENOMEM;
	TAILQ_INIT(&new->processes);
	new->fd = invpkg_open_fd();
	err = new->fd < 0 ? new->fd : invpkg_ioctl(new->fd, INVPKG_IOC_SESSION_OPEN, request, size);
	if (err) {
		invpkg_session_close(new);
		return err;
	}
	*session = new;
	return 0;
}

void invpkg_session_close(struct invpkg_session *session)
{
	if (!session)
		return;
	if (session->fd >= 0)
		close(session->fd);
	tdestroy(session->tree, free_node);
	free(session->changes.data);
	free(session);
}

int invpkg_session_fd(const struct invpkg_session *session)
{
	return session->fd;
}

uint64_t invpkg_session_time_ns(const struct invpkg_session *session)
{
	return session->changes.time_ns;
}

static struct node *node_after(struct node *node)
{
	if (!TAILQ_EMPTY(&node->threads))
		return TAILQ_FIRST(&node->threads);
	if (node->process && !TAILQ_NEXT(node, link))
		return TAILQ_NEXT(node->process, link);
	return TAILQ_NEXT(node, link);
}

const struct invpkg_row *invpkg_session_next(const struct invpkg_session *session,
					     const struct invpkg_row *row)
{
	struct node *next = row ? node_after(node_of(row)) : TAILQ_FIRST(&session->processes);

	return next ? &next->copy->row : NULL;
}

void **invpkg_session_cookie(const struct invpkg_row *row)
{
	return &node_of(row)->cookie;
}
