// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a session on the calling thread, and reads it by ioctl where registers cannot be read. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "private.h"
#include "self_private.h"

static int split_events(const struct invpkg_info *info, const char *list, struct invpkg_event *events)
{
	int nr = 0;

	do {
		size_t length;
		int err;

		list += strspn(list, " \t");
		length = strcspn(list, ", \t");
		if (!length)
			return -EINVAL;
		if (nr == INVPKG_MAX_COUNTERS)
			return -ENOSPC;
		err = invpkg_event_from_name(info, list, length, &events[nr++]);
		if (err)
			return err;
		list += length + strspn(list + length, " \t");
	} while (*list++ == ',');
	return list[-1] ? -EINVAL : nr;
}

static int counted_somewhere(const struct invpkg_event *event, const uint8_t *rounds)
{
	for (int type = 0; type < INVPKG_MAX_CORE_TYPES; type++)
		if (rounds[type] && !event->absent[type])
			return 1;
	return 0;
}

static int open_session(struct invpkg_self *self, const char *list)
{
	struct invpkg_event events[INVPKG_MAX_COUNTERS] = {};
	struct invpkg_session_open request = {
		.events = (uintptr_t)events,
		.target = INVPKG_TARGET_SELF,
		.actions = (uintptr_t)invpkg_self_actions,
	};
	struct invpkg_info info;
	int nr;

	self->fd = invpkg_open_fd();
	if (self->fd < 0)
		return self->fd;
	nr = invpkg_ioctl(self->fd, INVPKG_IOC_INFO, &info, sizeof(info)) ?: split_events(&info, list, events);
	if (nr < 0)
		return nr;
	self->nr_events = nr;
	request.nr_events = nr;
	if (ioctl(self->fd, INVPKG_IOC_SESSION_OPEN, &request))
		return -errno;
	for (int i = 0; i < nr; i++)
		if (!counted_somewhere(&events[i], request.rounds))
			return -EOPNOTSUPP;
	return 0;
}

static struct invpkg_self *allocate(void)
{
	size_t size = getpagesize();
	char *memory = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	return (struct invpkg_self *)(memory + size - offsetof(struct invpkg_self, fd));
}

int invpkg_self_open(const char *events, struct invpkg_self **result)
{
	struct invpkg_self *self;
	int err;

	if (!events || !result)
		return -EINVAL;
	self = allocate();
	if (!self)
		return -ENOMEM;
	self->fd = -1;
	err = open_session(self, events);
	if (err) {
		invpkg_self_close(self);
		return err;
	}
	invpkg_self_go_direct(self);
	*result = self;
	return 0;
}

int invpkg_self_read_ioctl(struct invpkg_self *self, uint64_t *values)
{
	struct invpkg_self_values read;

	if (ioctl(self->fd, INVPKG_IOC_SELF_READ, &read))
		return -errno;
	for (unsigned int i = 0; i < self->nr_events; i++)
		values[i] = read.value[i];
	return read.missed_ns ? -ENODATA : 0;
}

int invpkg_self_missed_ns(struct invpkg_self *self, uint64_t *ns)
{
	struct invpkg_self_values read;

	if (ioctl(self->fd, INVPKG_IOC_SELF_READ, &read))
		return -errno;
	*ns = read.missed_ns;
	return 0;
}

int invpkg_self_is_direct(const struct invpkg_self *self)
{
	return !!self->page;
}

void invpkg_self_close(struct invpkg_self *self)
{
	if (!self)
		return;
	if (self->page)
		munmap(self->page, sizeof(*self->page));
	if (self->fd >= 0)
		close(self->fd);
	munmap(invpkg_self_memory(self), 2 * (size_t)getpagesize());
}
