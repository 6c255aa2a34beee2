// SPDX-License-Identifier: GPL-2.0
/* Finds the GPU clients of a target's processes, and follows each until it is closed. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "drm_clients.h"

/*
 * We hear of an open before its descriptor exists, and a display server may then pass
 * that on. So the search is repeated, less and less often, for SEARCH_NS.
 */
#define FIRST_DELAY_NS	(NSEC_PER_MSEC / 2)
#define SEARCH_NS	NSEC_PER_SEC
/* This is also the longest that we keep a client open after its holders. */
#define LAST_DELAY_NS	(100 * NSEC_PER_MSEC)
/* With all processes as the target, only those younger than this are searched every time. */
#define YOUNG_NS	(2 * NSEC_PER_SEC)

struct listed_process {
	pid_t pid;
	/* When it was first listed, or 0 if it is older than the measurement. */
	uint64_t since_ns;
};

struct drm_holder *drm_client_holder(const struct drm_client *client, pid_t pid)
{
	for (size_t i = 0; i < client->nr_holders; i++)
		if (client->holders[i].pid == pid)
			return &client->holders[i];
	return NULL;
}

void drm_client_add_holder(struct drm_client *client, pid_t pid, int fd)
{
	struct drm_holder *holder = drm_client_holder(client, pid) ?:
				    ARRAY_APPEND(client->holders, client->nr_holders);

	holder->pid = pid;
	holder->fd = fd;
	holder->seen_ns = now_ns();
}

/* A driver's figure may dip for a while, and the highest so far then stands. */
static void take_usage(struct drm_client *client, const struct drm_usage *usage)
{
	uint64_t now = now_ns();

	for (const struct drm_engine *new = usage->engines; new < usage->engines + usage->nr_engines;
	     new++) {
		struct drm_engine *last = invpkg_drm_engine(&client->last, new->name);
		struct drm_engine *gain = invpkg_drm_engine(&client->gain, new->name);

		for (int m = 0; last && gain && m < DRM_MEASURES; m++) {
			if (new->busy[m] <= last->busy[m])
				continue;
			if (client->last.has[m])
				gain->busy[m] += new->busy[m] - last->busy[m];
			gain->capacity = new->capacity;
			last->busy[m] = new->busy[m];
		}
	}
	for (int m = 0; m < DRM_MEASURES; m++) {
		if (!usage->has[m] || !client->last.has[m])
			client->unreported_ns[m] += now - client->read_ns;
		client->last.has[m] = usage->has[m];
	}
	client->read_ns = now;
}

static int read_client(struct drm_client *client, pid_t pid, int fd)
{
	struct drm_usage usage;

	if (invpkg_drm_read(pid, fd, &usage) || usage.client_id != client->last.client_id)
		return -1;
	take_usage(client, &usage);
	return 0;
}

static void drop_own_fd(struct drm_client *client)
{
	if (client->own_fd >= 0)
		close(client->own_fd);
	client->own_fd = -1;
}

/* To keep a primary node open would keep the display from the next compositor. */
static void keep_open(struct drm_client *client, pid_t pid, int fd, const char *node)
{
	if (!client->last.client_id || strcmp(node, client->gpu->render_node) != 0)
		return;
	client->own_fd = invpkg_drm_borrow(pid, fd);
	/* The process may have put another file under that number meanwhile. */
	if (client->own_fd >= 0 && read_client(client, getpid(), client->own_fd))
		drop_own_fd(client);
}

static struct drm_client *add_client(struct drm_clients *clients, const struct drm_gpu *gpu,
				     const struct drm_usage *usage)
{
	struct drm_client *client = xcalloc(1, sizeof(*client));

	client->gpu = gpu;
	client->own_fd = -1;
	client->inherited = !clients->start_ns && target_is_command(&clients->target);
	client->read_ns = MAX(clients->start_ns, clients->opened_ns) ?: now_ns();
	client->last.client_id = usage->client_id;
	/* All that a new client has done is gain. */
	memcpy(client->last.has, usage->has, sizeof(usage->has));
	if (!clients->start_ns)
		client->last = *usage;
	client->next = clients->first;
	clients->first = client;
	take_usage(client, usage);
	return client;
}

static const struct drm_gpu *gpu_of(const struct drm_clients *clients, const char *node)
{
	for (const struct drm_gpu *gpu = clients->gpus; gpu < clients->gpus + clients->nr_gpus; gpu++)
		if (!strcmp(node, gpu->render_node) || !strcmp(node, gpu->primary_node))
			return gpu;
	return NULL;
}

/* Where a driver gives no ids, all of a process's files are taken for one client. */
static struct drm_client *find_client(const struct drm_clients *clients, const struct drm_gpu *gpu,
				      uint64_t id, pid_t pid)
{
	for_each_drm_client(clients, client)
		if (client->gpu == gpu && client->last.client_id == id &&
		    (id || drm_client_holder(client, pid)))
			return client;
	return NULL;
}

static void found_fd(pid_t pid, int fd, const char *node, void *data)
{
	struct drm_clients *clients = data;
	const struct drm_gpu *gpu = gpu_of(clients, node);
	struct drm_client *client;
	struct drm_usage usage;

	if (!gpu || invpkg_drm_read(pid, fd, &usage))
		return;
	client = find_client(clients, gpu, usage.client_id, pid) ?: add_client(clients, gpu, &usage);
	client->closed_ns = 0;
	drm_client_add_holder(client, pid, fd);
	if (client->own_fd < 0)
		keep_open(client, pid, fd, node);
}

void drm_clients_search(struct drm_clients *clients, pid_t pid)
{
	if (pid != getpid())
		invpkg_drm_each_fd(pid, found_fd, clients);
}

static int by_pid(const void *left, const void *right)
{
	return ((const struct listed_process *)left)->pid - ((const struct listed_process *)right)->pid;
}

static void list_processes(struct drm_clients *clients)
{
	uint64_t now = clients->start_ns ? now_ns() : 0;
	struct listed_process *listed = NULL;
	const struct dirent *entry;
	DIR *proc = opendir("/proc");
	size_t count = 0;

	if (!proc)
		fatal("cannot list the processes in /proc: %m");
	while ((entry = readdir(proc))) {
		struct listed_process process = { (pid_t)strtol(entry->d_name, NULL, 10), now };
		const struct listed_process *known = !clients->listed ? NULL :
			bsearch(&process, clients->listed, clients->nr_listed, sizeof(process), by_pid);

		if (process.pid)
			*ARRAY_APPEND(listed, count) = known ? *known : process;
	}
	closedir(proc);
	free(clients->listed);
	clients->listed = listed;
	clients->nr_listed = count;
}

/* Apart from those that it names, a target has only processes that began after it. */
static void search_target(struct drm_clients *clients, bool full)
{
	const struct target *target = &clients->target;
	uint64_t now = now_ns();

	if (target->child && !target->nr_ids)
		drm_clients_search(clients, target->child);
	for (unsigned int i = 0; target_running(target, i); i++)
		drm_clients_search(clients, target_running(target, i));
	list_processes(clients);
	/* The newest process is the likeliest to have opened the GPU, and it may not live long. */
	for (size_t i = clients->nr_listed; i--;) {
		uint64_t since_ns = clients->listed[i].since_ns;

		if (target->all ? full || (since_ns && since_ns + YOUNG_NS > now) : since_ns)
			drm_clients_search(clients, clients->listed[i].pid);
	}
}

static bool read_through_holders(struct drm_client *client)
{
	for (struct drm_holder *holder = client->holders; holder < client->holders + client->nr_holders;
	     holder++) {
		if (holder->fd >= 0 && !read_client(client, holder->pid, holder->fd))
			return true;
		holder->fd = -1;
	}
	return false;
}

/* A client that its holders seem to have closed may only have moved, by dup() or fork(). */
static bool has_moved(struct drm_clients *clients, struct drm_client *client)
{
	for (size_t i = 0; i < client->nr_holders; i++)
		drm_clients_search(clients, client->holders[i].pid);
	if (read_through_holders(client))
		return true;
	search_target(clients, false);
	return read_through_holders(client);
}

void drm_clients_read(struct drm_clients *clients)
{
	for_each_drm_client(clients, client) {
		if (client->closed_ns || read_through_holders(client) || has_moved(clients, client))
			continue;
		client->closed_ns = now_ns();
		if (client->own_fd < 0 || read_client(client, getpid(), client->own_fd))
			client->unread_ns += client->closed_ns - client->read_ns;
		drop_own_fd(client);
	}
}

static void set_timer(struct drm_clients *clients)
{
	struct itimerspec when = { .it_value.tv_nsec = (long)clients->delay_ns };

	timerfd_settime(clients->timer_fd, 0, &when, NULL);
}

/* Without inotify, a GPU may have been opened at any time. */
static bool was_opened(const struct drm_clients *clients)
{
	char events[4096];
	bool any = clients->opens_fd < 0 && now_ns() - clients->opened_ns > SEARCH_NS;

	while (read(clients->opens_fd, events, sizeof(events)) > 0)
		any = true;
	return any;
}

void drm_clients_wake(struct drm_clients *clients)
{
	bool settled;

	if (was_opened(clients)) {
		clients->opened_ns = now_ns();
		clients->delay_ns = FIRST_DELAY_NS;
		clients->owes_full_search = true;
	} else {
		clients->delay_ns = MIN(2 * clients->delay_ns, LAST_DELAY_NS);
	}
	settled = clients->delay_ns == LAST_DELAY_NS;
	if (now_ns() - clients->opened_ns < SEARCH_NS || clients->owes_full_search)
		search_target(clients, settled && clients->owes_full_search);
	if (settled)
		clients->owes_full_search = false;
	drm_clients_read(clients);
	set_timer(clients);
}

void drm_clients_open(struct drm_clients *clients, const struct target *target)
{
	*clients = (struct drm_clients){
		.target = *target,
		.opens_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
		.timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
		.delay_ns = LAST_DELAY_NS,
	};
	if (clients->timer_fd < 0)
		fatal("cannot follow the GPU's clients: %m");
	inotify_add_watch(clients->opens_fd, DRM_NODES, IN_OPEN);
	clients->nr_gpus = invpkg_drm_gpus(clients->gpus);
	search_target(clients, true);
	clients->start_ns = now_ns();
	set_timer(clients);
}

static void free_client(struct drm_client **link)
{
	struct drm_client *client = *link;

	*link = client->next;
	drop_own_fd(client);
	free(client->holders);
	free(client);
}

void drm_clients_forget(struct drm_clients *clients, uint64_t ns)
{
	for (struct drm_client **link = &clients->first; *link;) {
		if ((*link)->closed_ns && (*link)->closed_ns < ns)
			free_client(link);
		else
			link = &(*link)->next;
	}
}

void drm_clients_close(struct drm_clients *clients)
{
	while (clients->first)
		free_client(&clients->first);
	if (clients->opens_fd >= 0)
		close(clients->opens_fd);
	close(clients->timer_fd);
	free(clients->listed);
}
