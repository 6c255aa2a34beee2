// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/counting.h"
#include "lib/device.h"
#include "lib/meter.h"
#include "lib/peer.h"
#include "lib/process.h"

#define ARM_CONFIG1_RDPMC	(1 << 1)

static uint64_t event_code(const char *name)
{
	if (!strncmp(name, "cycles", strlen("cycles")))
		return ARM_CYCLES;
	if (!strncmp(name, "instructions", strlen("instructions")))
		return ARM_INSTRUCTIONS;
	must(name[0] == 'r');
	return strtoull(name + 1, NULL, 16);
}

int bench_perf_group(const char *events, unsigned int flags, int *fds)
{
	char *list = strdupa(events);
	int count = 0;

	while (list) {
		const char *name = strsep(&list, ",");
		struct perf_event_attr attr = peer_event(bench_cpu(), event_code(name));

		attr.exclude_kernel = !!strstr(name, ":u");
		attr.exclude_hv = attr.exclude_kernel;
		attr.read_format = PERF_FORMAT_GROUP;
		attr.disabled = !count;
		attr.inherit = !!(flags & BENCH_INHERIT);
		attr.config1 = flags & BENCH_USER_READ ? ARM_CONFIG1_RDPMC : 0;
		must(count < BENCH_MAX_EVENTS);
		fds[count] = peer_open(&attr, 0, -1, count ? fds[0] : -1);
		count++;
	}
	must(!ioctl(fds[0], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
	return count;
}

void bench_count_self(const char *how, const char *events, unsigned int flags)
{
	static struct dev_session session;
	int fds[BENCH_MAX_EVENTS];

	if (!strcmp(how, "perf")) {
		bench_perf_group(events, flags, fds);
	} else if (!strcmp(how, "session")) {
		dev_session_prepare(&session, INVPKG_TARGET_THREAD, gettid(), events);
		session.request.flags = INVPKG_SESSION_NO_ROTATE;
		if (!(flags & BENCH_INHERIT))
			session.request.flags |= INVPKG_SESSION_NO_INHERIT;
		must(!dev_session_start(&session));
		for (unsigned int i = 0; i < session.request.nr_events; i++)
			must(!session.events[i].absent[dev_core_type(bench_cpu())]);
	} else {
		must(!strcmp(how, "none"));
	}
}
