// SPDX-License-Identifier: LGPL-2.1-or-later
/* The netlink family: a dump of the packages, and a subscription to final ones. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "clock.h"
#include "invpkg_uapi/invpkg_netlink.h"
#include "package.h"

/* The kernel's datagrams are at most this large. */
#define DATAGRAM_SIZE	(64 * 1024)

/* This only limits the queue. It is enough for tens of thousands of exits while the reader stalls. */
#define QUEUE_SIZE	(32 * 1024 * 1024)

struct link {
	struct nl_sock *sock;
	int family;
	struct invpkg_rows *rows;
	uint64_t lost;
	bool answered;
};

struct invpkg_watch {
	struct link link;
	/* The offset in link.rows of the first row that has not been handed out. */
	size_t next;
};

/* libnl has codes of its own. The kernel's answers do not pass through here. */
static int from_libnl(int code)
{
	switch (-code) {
	case NLE_AGAIN:
		return -EAGAIN;
	case NLE_NOMEM:
		return -ENOMEM;
	case NLE_OBJ_NOTFOUND:
		return -ENODEV;
	case NLE_PERM:
	case NLE_NOACCESS:
		return -EPERM;
	default:
		return code < 0 ? -EIO : 0;
	}
}

static int take_message(struct link *link, struct nlmsghdr *header)
{
	size_t size = NLMSG_PAYLOAD(header, 0);

	/* Both an acknowledgement and the end of a dump start with 0 or an error. */
	if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE) {
		link->answered = true;
		return size < sizeof(int) ? -EBADMSG : *(int *)NLMSG_DATA(header);
	}
	if (size < GENL_HDRLEN)
		return -EBADMSG;
	return invpkg_parse_package(NLMSG_DATA(header) + GENL_HDRLEN, (int)(size - GENL_HDRLEN),
				    link->rows, &link->lost);
}

static int link_open(struct link *link)
{
	int code;

	link->sock = nl_socket_alloc();
	if (!link->sock)
		return -ENOMEM;
	code = genl_connect(link->sock);
	if (code)
		return from_libnl(code);
	link->family = genl_ctrl_resolve(link->sock, INVPKG_FAMILY_NAME);
	if (link->family < 0)
		return from_libnl(link->family);

	nl_socket_disable_msg_peek(link->sock);
	nl_socket_set_msg_buf_size(link->sock, DATAGRAM_SIZE);

	/* The kernel answers within sendmsg() or recvmsg(), so nothing needs to wait. */
	return from_libnl(nl_socket_set_nonblocking(link->sock));
}

/* Takes one datagram. libnl's own loop would copy each message in it to the heap. */
static int link_receive(struct link *link)
{
	unsigned char *datagram = NULL;
	struct sockaddr_nl sender;
	int left = nl_recv(link->sock, &sender, &datagram, NULL), err = 0;

	if (left <= 0)
		return left ? from_libnl(left) : -EAGAIN;
	for (struct nlmsghdr *header = (void *)datagram; nlmsg_ok(header, left);
	     header = nlmsg_next(header, &left))
		err = take_message(link, header) ?: err;
	free(datagram);
	return err;
}

/* -EAGAIN: the answer was dropped, as the socket was full. */
static int link_await(struct link *link, int sent)
{
	int err = from_libnl(sent);

	link->answered = false;
	while (!err && !link->answered)
		err = link_receive(link);
	return err;
}

/* @pid and @flag, the type of an attribute, are left out if they are 0. */
static int link_request(struct link *link, int command, int nlmsg_flags, pid_t pid, int flag)
{
	struct nl_msg *request = nlmsg_alloc();
	int err = -ENOMEM;

	if (request &&
	    genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, link->family, 0, nlmsg_flags,
			command, INVPKG_FAMILY_VERSION) &&
	    (!pid || !nla_put_u32(request, INVPKG_A_PID, pid)) &&
	    (!flag || !nla_put_flag(request, flag)))
		err = link_await(link, nl_send_auto(link->sock, request));
	nlmsg_free(request);
	return err;
}

int invpkg_dump(pid_t pid, unsigned int flags, struct invpkg_rows **rows)
{
	struct link link = {};
	int err;

	if (pid < 0 || flags & ~INVPKG_READ_THREADS)
		return -EINVAL;
	err = invpkg_rows_reset(rows);
	if (err)
		return err;
	link.rows = *rows;
	link.rows->time_ns = now_ns();

	err = link_open(&link);
	if (!err)
		err = link_request(&link, INVPKG_CMD_PACKAGE_GET, NLM_F_DUMP, pid,
				   flags & INVPKG_READ_THREADS ? INVPKG_A_THREADS : 0);
	if (err)
		link.rows->used = 0;
	nl_socket_free(link.sock);
	return err;
}

static int prepare_queue(int fd)
{
	int size = QUEUE_SIZE, on = 1;

	/* Without CAP_NET_ADMIN the queue is as large as net.core.rmem_max allows. */
	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) &&
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size)))
		return -errno;
	/* The module counts what it drops, which says more than ENOBUFS does. */
	return setsockopt(fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, &on, sizeof(on)) ? -errno : 0;
}

static int watch_open(struct invpkg_watch **watch, int flag)
{
	struct invpkg_watch *new = calloc(1, sizeof(*new));
	int err;

	if (!new)
		return -ENOMEM;
	err = invpkg_rows_reset(&new->link.rows);
	if (!err)
		err = link_open(&new->link);
	if (!err)
		err = prepare_queue(invpkg_watch_fd(new));
	if (!err)
		err = link_request(&new->link, INVPKG_CMD_SUBSCRIBE, 0, 0, flag);
	if (err) {
		invpkg_watch_close(new);
		return err;
	}
	*watch = new;
	return 0;
}

int invpkg_watch_open(struct invpkg_watch **watch)
{
	return watch_open(watch, 0);
}

int invpkg_watch_open_stages(struct invpkg_watch **watch)
{
	return watch_open(watch, INVPKG_A_STAGES);
}

void invpkg_watch_close(struct invpkg_watch *watch)
{
	if (!watch)
		return;
	nl_socket_free(watch->link.sock);
	invpkg_rows_free(watch->link.rows);
	free(watch);
}

int invpkg_watch_fd(const struct invpkg_watch *watch)
{
	return nl_socket_get_fd(watch->link.sock);
}

int invpkg_watch_next(struct invpkg_watch *watch, const struct invpkg_row **row)
{
	struct invpkg_rows *rows = watch->link.rows;

	while (watch->next == rows->used) {
		int err;

		watch->next = 0;
		rows->used = 0;
		err = link_receive(&watch->link);
		if (err)
			return err;
	}
	*row = (const struct invpkg_row *)(rows->data + watch->next);
	watch->next += (*row)->size;
	return 0;
}

int invpkg_watch_stop(struct invpkg_watch *watch)
{
	int err;

	/* Empty the socket first, so that the answer, which has the final count of lost rows, fits. */
	do
		err = link_receive(&watch->link);
	while (!err && watch->link.rows->used < 2 * (size_t)QUEUE_SIZE);
	if (err && err != -EAGAIN)
		return err;
	return link_request(&watch->link, INVPKG_CMD_UNSUBSCRIBE, 0, 0, 0);
}

uint64_t invpkg_watch_lost(const struct invpkg_watch *watch)
{
	return watch->link.lost;
}
