// SPDX-License-Identifier: GPL-2.0
/* A user's report, from its bytes to its lines. Seeds: tools/metrics/data/reports. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "metrics.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("report", 0);
	struct plan *plan = fuzz_plan();
	char path[32];

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!plan_add_reports(plan, path) && !plan_pack(plan))
		fuzz_use(plan);
	plan_free(plan);
	close(fd);
	return 0;
}
