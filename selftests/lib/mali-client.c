// SPDX-License-Identifier: GPL-2.0
#include <drm/panfrost_drm.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "lib/mali-client.h"

#define NS_PER_S	1000000000L
#define CANARY_BYTE	0xc5

static void call(int fd, unsigned long request, void *argument, const char *what)
{
	while (ioctl(fd, request, argument))
		if (errno != EINTR && errno != EAGAIN)
			err(1, "panfrost cannot %s", what);
}

struct gpu_buffer gpu_buffer_create(int fd, size_t size)
{
	struct drm_panfrost_create_bo create = { .size = size, .flags = PANFROST_BO_NOEXEC };
	struct drm_panfrost_mmap_bo map = {};
	void *data;

	call(fd, DRM_IOCTL_PANFROST_CREATE_BO, &create, "create a buffer");
	map.handle = create.handle;
	call(fd, DRM_IOCTL_PANFROST_MMAP_BO, &map, "map a buffer");
	data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)map.offset);
	if (data == MAP_FAILED)
		err(1, "cannot map a buffer");
	return (struct gpu_buffer){ create.handle, create.offset, data, size };
}

struct gpu_buffer gpu_canary_create(int fd, size_t size)
{
	struct gpu_buffer canary = gpu_buffer_create(fd, size);
	struct mali_name *name = canary.data;

	memset(canary.data, CANARY_BYTE, size);
	name->owner = getpid();
	name->magic = MALI_NAME_MAGIC;
	return canary;
}

bool gpu_canary_intact(const struct gpu_buffer *canary)
{
	const struct mali_name *name = canary->data;
	const unsigned char *bytes = canary->data;

	for (size_t i = sizeof(*name); i < canary->size; i++)
		if (bytes[i] != CANARY_BYTE)
			return false;
	return name->magic == MALI_NAME_MAGIC;
}

static int open_panfrost(void)
{
	glob_t found;
	char path[64] = "/dev/dri";
	int fd;

	if (glob("/sys/bus/platform/drivers/panfrost/*/drm/renderD*", 0, NULL, &found))
		errx(1, "panfrost drives no GPU here");
	strncat(path, strrchr(found.gl_pathv[0], '/'), sizeof(path) - strlen(path) - 1);
	globfree(&found);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

void gpu_client_open(struct gpu_client *client, size_t canary_size)
{
	struct drm_panfrost_get_param product = { .param = DRM_PANFROST_PARAM_GPU_PROD_ID };

	*client = (struct gpu_client){ .fd = open_panfrost() };
	call(client->fd, DRM_IOCTL_PANFROST_GET_PARAM, &product, "name the GPU");
	client->valhall = product.value >= 0x9000;
	client->canary = gpu_canary_create(client->fd, canary_size);
	for (int i = 0; i < GPU_MAX_DEPTH; i++)
		client->chains[i] = gpu_buffer_create(client->fd,
						      GPU_MAX_CHAIN * sizeof(struct gpu_job));
}

void gpu_client_close(struct gpu_client *client)
{
	munmap(client->canary.data, client->canary.size);
	for (int i = 0; i < GPU_MAX_DEPTH; i++)
		munmap(client->chains[i].data, client->chains[i].size);
	close(client->fd);
}

struct gpu_job *gpu_job_add(const struct gpu_client *client, const struct gpu_buffer *buffer,
			    unsigned int index, enum mali_job_type type)
{
	struct gpu_job *job = (struct gpu_job *)buffer->data + index;

	memset(job, 0, sizeof(*job));
	job->header.control = MALI_CONTROL_TYPE(type) | MALI_CONTROL_INDEX(index + 1) |
			      (client->valhall ? 0 : MALI_CONTROL_64BIT);
	if (index)
		job[-1].header.next = buffer->address + index * sizeof(*job);
	return job;
}

void gpu_submit(const struct gpu_client *client, const struct gpu_buffer *buffer,
		uint64_t address, unsigned int slot)
{
	struct drm_panfrost_submit submit = {
		.jc = address,
		.bo_handles = (uintptr_t)&buffer->handle,
		.bo_handle_count = 1,
		.requirements = slot == 0 ? PANFROST_JD_REQ_FS : 0,
	};

	call(client->fd, DRM_IOCTL_PANFROST_SUBMIT, &submit, "take a job");
}

void gpu_wait(const struct gpu_client *client, const struct gpu_buffer *buffer)
{
	struct drm_panfrost_wait_bo wait = { .handle = buffer->handle, .timeout_ns = INT64_MAX };

	call(client->fd, DRM_IOCTL_PANFROST_WAIT_BO, &wait, "wait for a job");
}

void gpu_pass_submit(struct gpu_client *client, const struct gpu_pass *pass, unsigned int depth)
{
	const struct gpu_buffer *buffer = &client->chains[client->submitted++ % (depth ?: 1)];
	struct mali_work work = {
		.magic = MALI_WORK_MAGIC,
		.owner = getpid(),
		.cycles = pass->hangs ? MALI_WORK_HANGS : pass->us * MALI_CYCLES_PER_US,
	};

	memcpy(work.cost, pass->cost, sizeof(work.cost));
	gpu_wait(client, buffer);
	for (unsigned int i = 0; i < (pass->chain ?: 1); i++) {
		struct gpu_job *job = gpu_job_add(client, buffer, i, MALI_JOB_NULL);

		if (!pass->null)
			job->work = work;
	}
	gpu_submit(client, buffer, buffer->address, pass->slot);
}

void gpu_client_finish(struct gpu_client *client)
{
	for (int i = 0; i < GPU_MAX_DEPTH; i++)
		gpu_wait(client, &client->chains[i]);
}

struct gpu_pass gpu_pass_typical(unsigned int slot, uint64_t us)
{
	uint64_t percent = us * MALI_CYCLES_PER_US / 100;

	return (struct gpu_pass){
		.slot = slot,
		.us = us,
		.cost = {
			[MALI_COST_CORE]	= 90 * percent,
			[MALI_COST_ARITHMETIC]	= 63 * percent,
			[MALI_COST_LOAD_STORE]	= 18 * percent,
			[MALI_COST_VARYING]	= 9 * percent,
			[MALI_COST_TEXTURE]	= 36 * percent,
			[MALI_COST_TILER]	= slot == 0 ? 0 : 40 * percent,
			[MALI_COST_READ_BYTES]	= 1024 * us,
			[MALI_COST_WRITE_BYTES]	= 512 * us,
			[MALI_COST_PIXELS]	= slot == 0 ? 128 * us : 0,
			[MALI_COST_FRAGMENTS]	= slot == 0 ? 256 * us : 0,
			[MALI_COST_OTHER]	= 1,
		},
	};
}

static int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Like a display: sleeps until the next tick. Returns how many it missed. */
static unsigned long await_tick(int64_t *tick, double rate)
{
	int64_t period = (int64_t)(NS_PER_S / rate);
	int64_t missed = (monotonic_ns() - *tick) / period;
	struct timespec until;

	*tick += (missed + 1) * period;
	until = (struct timespec){ *tick / NS_PER_S, *tick % NS_PER_S };
	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
	return missed;
}

static bool is_over(const struct gpu_load *load, const struct gpu_result *result)
{
	return (load->frames && result->frames >= load->frames) ||
	       (load->seconds && result->seconds >= load->seconds) || (load->stop && load->stop());
}

struct gpu_result gpu_load_run(struct gpu_client *client, const struct gpu_load *load)
{
	int64_t start = monotonic_ns(), tick = start;
	struct gpu_result result = {};

	for (; !is_over(load, &result); result.frames++) {
		for (unsigned int i = 0; i < load->nr_passes; i++)
			gpu_pass_submit(client, &load->passes[i], load->depth);
		if (load->rate) {
			gpu_client_finish(client);
			result.missed += await_tick(&tick, load->rate);
		}
		result.seconds = (double)(monotonic_ns() - start) / NS_PER_S;
	}
	gpu_client_finish(client);
	result.seconds = (double)(monotonic_ns() - start) / NS_PER_S;
	return result;
}

void gpu_rendezvous(const char *ready, const char *go)
{
	if (ready && close(creat(ready, 0644)))
		err(1, "cannot create %s", ready);
	while (go && access(go, F_OK))
		usleep(2000);
}
