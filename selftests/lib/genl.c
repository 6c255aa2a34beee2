// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "lib/genl.h"
#include "lib/process.h"

void bare_open(struct bare_socket *bare)
{
	struct nl_sock *resolver = nl_socket_alloc();

	must(resolver && !genl_connect(resolver));
	bare->family = genl_ctrl_resolve(resolver, INVPKG_FAMILY_NAME);
	nl_socket_free(resolver);

	bare->fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	must(bare->fd >= 0);
}

/* An acknowledgement and the end of a dump both start with the error. */
static int await_verdict(struct bare_socket *bare, unsigned int sequence)
{
	static char datagram[1 << 16] __attribute__((aligned(8)));

	for (bare->size = 0;;) {
		int size = (int)recv(bare->fd, datagram, sizeof(datagram), 0);

		if (size < 0)
			return -errno;
		if (bare->size + size <= sizeof(bare->replies)) {
			memcpy(bare->replies + bare->size, datagram, size);
			bare->size += size;
		}
		for (struct nlmsghdr *reply = (void *)datagram; nlmsg_ok(reply, size);
		     reply = nlmsg_next(reply, &size))
			if (reply->nlmsg_seq == sequence &&
			    (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE))
				return *(int *)nlmsg_data(reply);
	}
}

int bare_request(struct bare_socket *bare, int command, int flags, const void *attributes,
		 size_t size)
{
	static unsigned int sequence;
	struct genlmsghdr genl = { .cmd = command, .version = INVPKG_FAMILY_VERSION };
	struct nlmsghdr header = {
		.nlmsg_len = sizeof(header) + sizeof(genl) + size,
		.nlmsg_type = bare->family,
		.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags,
		.nlmsg_seq = ++sequence,
	};
	struct iovec parts[] = {
		{ &header, sizeof(header) }, { &genl, sizeof(genl) }, { (void *)attributes, size },
	};

	must(writev(bare->fd, parts, 3) == (ssize_t)header.nlmsg_len);
	return await_verdict(bare, sequence);
}
