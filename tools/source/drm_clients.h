/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client is one open file of a GPU, which several descriptors and processes may
 * share. Its driver counts its use of the GPU, and forgets that when it is closed.
 * So a client is looked for as soon as a GPU is opened, and we keep it open
 * ourselves until we have seen its holders let go and have read it once more.
 */
#ifndef SOURCE_DRM_CLIENTS_H
#define SOURCE_DRM_CLIENTS_H

#include "lib/drm_usage.h"
#include "target.h"

/* A process that has or had a client open. */
struct drm_holder {
	pid_t pid;
	/* This is negative once the process has let go. */
	int fd;
	uint64_t seen_ns;
	/* This is the user's, and false at first. */
	bool has_jobs;
};

/* Engines may run at once, so the GPU's time lies between the busiest one's and their sum. */
struct drm_bounds {
	uint64_t busiest, sum;
};

/* How much of a client's gain has been credited to a process. */
struct drm_credit {
	struct drm_bounds given[DRM_MEASURES];
	uint64_t reset_ns;
	/* At the last reading it had gains, but none of its holders had jobs. */
	bool doubted;
};

struct drm_client {
	const struct drm_gpu *gpu;
	struct drm_holder *holders;
	size_t nr_holders;
	/* The command inherited it from us, so others than its holders can use it. */
	bool inherited;
	/* When its last holder was found to have let go, or 0. */
	uint64_t closed_ns;

	/* These three only grow, until the user resets them. */
	struct drm_usage gain;
	/* The time for which the driver did not report a measure. */
	uint64_t unreported_ns[DRM_MEASURES];
	/* The time from its last reading to its closing, if we could not keep it open. */
	uint64_t unread_ns;
	/* This is the user's, and zero at first. */
	struct drm_credit credit;

	/* private: */
	struct drm_usage last;
	uint64_t read_ns;
	int own_fd;
	struct drm_client *next;
};

struct drm_clients {
	struct drm_gpu gpus[DRM_MAX_GPUS];
	unsigned int nr_gpus;
	struct drm_client *first;
	/* When either can be read, call drm_clients_wake(). */
	int opens_fd, timer_fd;
	/* When we last heard that a GPU was opened, or 0. */
	uint64_t opened_ns;

	/* private: */
	/* This is a copy, as the original changes while another thread may search. */
	struct target target;
	/* Every process that /proc listed last, in the order of their pids. */
	struct listed_process *listed;
	size_t nr_listed;
	uint64_t start_ns, delay_ns;
	bool owes_full_search;
};

#define for_each_drm_client(clients, each) \
	for (struct drm_client *each = (clients)->first; each; each = each->next)

/* What the target's clients have done before this call is no gain. */
void drm_clients_open(struct drm_clients *clients, const struct target *target);
void drm_clients_close(struct drm_clients *clients);
void drm_clients_wake(struct drm_clients *clients);

/* Brings the gains of the known clients up to date. */
void drm_clients_read(struct drm_clients *clients);
/* Looks for clients in one process. */
void drm_clients_search(struct drm_clients *clients, pid_t pid);
/* Forgets the clients that were closed before @ns. */
void drm_clients_forget(struct drm_clients *clients, uint64_t ns);

struct drm_holder *drm_client_holder(const struct drm_client *client, pid_t pid);
void drm_client_add_holder(struct drm_client *client, pid_t pid, int fd);

#endif
