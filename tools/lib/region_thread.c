// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps each thread's regions across its exit and fork(), and prints the totals at exit(). */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "region_thread.h"

/* Threads that exit after this many share a table, so that a server's memory stays bounded. */
#define MAX_EXITED_THREADS	256

static _Thread_local struct region_thread *current;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool ready;

/* This lock covers the variables below, and is taken before any thread's lock. */
static pthread_mutex_t threads_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static TAILQ_HEAD(, region_thread) threads = TAILQ_HEAD_INITIALIZER(threads);
static unsigned int nr_exited;
static struct region_table other_threads;
static int open_error[2];	/* of a thread that counts nothing, and one that fell back */

static void thread_start(struct region_thread *thread)
{
	int saved_errno = errno;

	thread->tid = gettid();
	thread->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	invpkg_region_counter_open(&thread->counter);
	thread->ring = invpkg_feed_claim();
	thread->started = true;

	pthread_mutex_lock(&threads_lock);
	TAILQ_INSERT_TAIL(&threads, thread, node);
	if (thread->counter.error)
		open_error[!!thread->counter.self] = thread->counter.error;
	pthread_mutex_unlock(&threads_lock);
	errno = saved_errno;
}

static void thread_free(struct region_thread *thread)
{
	invpkg_region_clear(&thread->table);
	free(thread->stack);
	free(thread);
}

static void thread_stop(struct region_thread *thread)
{
	invpkg_region_counter_close(&thread->counter);
	thread->ring = NULL;
	thread->started = false;
}

static void thread_exit(void *data)
{
	struct region_thread *thread = data;

	current = NULL;
	if (!thread->started) {
		thread_free(thread);
		return;
	}

	pthread_mutex_lock(&threads_lock);
	thread_stop(thread);
	free(thread->stack);
	thread->stack = NULL;
	if (nr_exited < MAX_EXITED_THREADS) {
		nr_exited++;
	} else {
		invpkg_region_merge(&other_threads, &thread->table);
		TAILQ_REMOVE(&threads, thread, node);
		thread_free(thread);
	}
	pthread_mutex_unlock(&threads_lock);
}

static void lock_threads(void)
{
	struct region_thread *thread;

	pthread_mutex_lock(&threads_lock);
	TAILQ_FOREACH(thread, &threads, node)
		pthread_mutex_lock(&thread->lock);
}

static void unlock_threads(void)
{
	struct region_thread *thread;

	TAILQ_FOREACH(thread, &threads, node)
		pthread_mutex_unlock(&thread->lock);
	pthread_mutex_unlock(&threads_lock);
}

/* The names stay, since the child may yet end the regions that were open. */
static void forget_parents_calls(struct region_thread *thread)
{
	for (struct region *region = thread->table.first; region; region = region->next) {
		memset(region->value, 0, sizeof(region->value));
		region->calls = 0;
		region->ns = 0;
		region->counted = 0;
		region->partial = 0;
		region->open = 0;
	}
	for (unsigned int i = 0; i < thread->depth; i++)
		thread->stack[i].inherited = true;
}

/* A child starts from nothing, and opens counters only if it uses a region. */
static void after_fork_in_child(void)
{
	struct region_thread *thread, *next;

	for (thread = TAILQ_FIRST(&threads); thread; thread = next) {
		next = TAILQ_NEXT(thread, node);
		thread_stop(thread);
		if (thread == current)
			forget_parents_calls(thread);
		else
			thread_free(thread);
	}
	TAILQ_INIT(&threads);
	invpkg_region_clear(&other_threads);
	nr_exited = 0;
	memset(open_error, 0, sizeof(open_error));
	threads_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static void print_threads(FILE *file, const struct region_table *merged)
{
	struct region_thread *thread;
	char title[32];

	TAILQ_FOREACH(thread, &threads, node) {
		snprintf(title, sizeof(title), "thread %d", thread->tid);
		invpkg_region_print_table(file, title, &thread->table, merged);
	}
	if (other_threads.count)
		invpkg_region_print_table(file, "other threads", &other_threads, merged);
}

static void print_totals(FILE *file, const struct region_table *merged)
{
	fprintf(file, "invpkg: regions of process %d\n", getpid());
	if (TAILQ_NEXT(TAILQ_FIRST(&threads), node))
		print_threads(file, merged);
	invpkg_region_print_table(file, "all threads", merged, merged);

	invpkg_region_print_notes(file, merged);
	for (int fell_back = 0; fell_back < 2; fell_back++)
		if (open_error[fell_back])
			invpkg_region_explain(file, open_error[fell_back], fell_back);
}

static int merge_and_print(FILE *file)
{
	struct region_table merged = { 0 };
	struct region_thread *thread;
	int err = 0;

	lock_threads();
	TAILQ_FOREACH(thread, &threads, node)
		err = err ?: invpkg_region_merge(&merged, &thread->table);
	err = err ?: invpkg_region_merge(&merged, &other_threads);
	if (!err && merged.count)
		print_totals(file, &merged);
	unlock_threads();

	invpkg_region_clear(&merged);
	return err;
}

/* One write, so that processes that share the file do not mix their lines. */
int invpkg_region_print(FILE *file)
{
	char *text = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&text, &size);
	int err;

	if (!memory)
		return -ENOMEM;
	err = merge_and_print(memory);
	if (fclose(memory))
		err = -ENOMEM;
	if (!err && (fwrite(text, 1, size, file) != size || fflush(file)))
		err = -errno;
	free(text);
	return err;
}

/* Totals that cannot go to their file go to standard error rather than nowhere. */
static void print_to_path(const char *path)
{
	FILE *file = fopen(path, "ae");
	int err = -errno;

	if (file) {
		setbuf(file, NULL);
		err = invpkg_region_print(file);
		fclose(file);
	}
	if (err) {
		fprintf(stderr, "invpkg: cannot write to %s: %s\n", path, strerror(-err));
		invpkg_region_print(stderr);
	}
}

static void process_exit(void)
{
	const char *path = secure_getenv("INVPKG_REGION_OUTPUT");

	/* This also runs at dlclose(), after which thread_exit() is not there to call. */
	pthread_key_delete(exit_key);

	if (path && *path)
		print_to_path(path);
	else if (!path && !invpkg_feed_events())
		invpkg_region_print(stderr);
}

static void process_init(void)
{
	invpkg_region_columns_init();
	ready = !pthread_key_create(&exit_key, thread_exit) &&
		!pthread_atfork(lock_threads, unlock_threads, after_fork_in_child) &&
		!atexit(process_exit);
}

static struct region_thread *thread_new(void)
{
	struct region_thread *thread;

	pthread_once(&once, process_init);
	thread = ready ? calloc(1, sizeof(*thread)) : NULL;
	if (!thread)
		return NULL;
	thread->stack = calloc(INVPKG_REGION_MAX_DEPTH, sizeof(*thread->stack));
	if (!thread->stack) {
		free(thread);
		return NULL;
	}
	pthread_setspecific(exit_key, thread);
	return thread;
}

struct region_thread *invpkg_region_thread(void)
{
	if (!current)
		current = thread_new();
	if (current && !current->started)
		thread_start(current);
	return current;
}
