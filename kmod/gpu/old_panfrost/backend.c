// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for panfrost before Linux 5.18, whose scheduler and buffers the gate
 * cannot use. It counts no units, but with it gpu/ still follows jobs.
 */
#include "gpu/device.h"
#include "gpu/jobs.h"
#include "gpu/package.h"
#include "gpu/panfrost/backend.h"

static int describe(struct invpkg_gpu *gpu, struct invpkg_gpu_info *info)
{
	invpkg_gpu_set_names(info, gpu->dev);
	invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_NO_DRM,
			      "panfrost's counters need Linux 5.18 or later; only jobs and latency are counted");
	return 0;
}

static int init(void) { return 0; }
static void nothing(void) {}
static void find_node(struct device *dev, struct invpkg_gpu_node *node) {}
static int start(struct invpkg_gpu *gpu) { return -ENODEV; }
static int check(struct invpkg_gpu *gpu, bool privileged) { return -ENODEV; }
static void set_exclusive(bool exclusive) {}
static void stop(struct invpkg_gpu *gpu, bool unbinding) {}
static bool hurry(struct invpkg_gpu_package *package) { return false; }

/* No job is ever gated, so there is no job_ended(). */
const struct invpkg_gpu_backend invpkg_panfrost = {
	.driver = "panfrost",
	.job_size = sizeof(struct invpkg_job),
	.package_size = sizeof(struct invpkg_gpu_package),
	.init = init,
	.exit = nothing,
	.find_node = find_node,
	.describe = describe,
	.start = start,
	.check = check,
	.set_exclusive = set_exclusive,
	.stop = stop,
	.sync = nothing,
	.adopt = nothing,
	.hurry = hurry,
};
