// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: its commands, and rows as attributes. */
#include <linux/module.h>

#include "netlink.h"
#include "snapshot.h"
#include "subscriber.h"
#include "util/compat.h"

struct dump {
	struct invpkg_rows rows;
	size_t offset;
};

static size_t gpu_size(const struct invpkg_row *row)
{
	return row->gpu_offset ? row->size - row->gpu_offset : 0;
}

size_t invpkg_netlink_row_size(const struct invpkg_row *row)
{
	size_t u64_size = nla_total_size_64bit(sizeof(u64));
	size_t counts = nla_total_size((1 + 2 * row->nr_events) * u64_size);
	const char *command = invpkg_row_command(row);

	return 7 * u64_size + 9 * nla_total_size(sizeof(u32)) + nla_total_size(INVPKG_COMM_LEN) +
	       row->nr_core_types * counts + nla_total_size(gpu_size(row)) +
	       (command ? nla_total_size(strlen(command) + 1) : 0);
}

/* nla_put() calls memcpy(), and a row has dozens of numbers that one store would copy. */
static __always_inline int set_value(struct nlattr *attr, const void *value, size_t size)
{
	if (!attr)
		return -EMSGSIZE;
	memcpy(nla_data(attr), value, size);
	return 0;
}

static __always_inline int put_u32(struct sk_buff *skb, int type, u32 value)
{
	return set_value(nla_reserve(skb, type, sizeof(value)), &value, sizeof(value));
}

static __always_inline int put_u64(struct sk_buff *skb, int type, u64 value, int pad)
{
	return set_value(nla_reserve_64bit(skb, type, sizeof(value), pad), &value, sizeof(value));
}

static int put_counts(struct sk_buff *skb, const struct invpkg_counts *counts, unsigned int nr)
{
	struct nlattr *nest = nla_nest_start(skb, INVPKG_A_COUNTS);

	if (!nest || put_u64(skb, INVPKG_A_COUNTS_RUN_NS, counts->run_ns, INVPKG_A_COUNTS_PAD))
		return -EMSGSIZE;
	for (unsigned int i = 0; i < nr; i++)
		if (put_u64(skb, INVPKG_A_COUNTS_VALUE, counts->event[i].value, INVPKG_A_COUNTS_PAD) ||
		    put_u64(skb, INVPKG_A_COUNTS_COUNTED_NS, counts->event[i].counted_ns,
			    INVPKG_A_COUNTS_PAD))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int invpkg_netlink_put_row(struct sk_buff *skb, const struct invpkg_row *row)
{
	const char *command = invpkg_row_command(row);

	if (put_u32(skb, INVPKG_A_KIND, row->kind) ||
	    put_u32(skb, INVPKG_A_FLAGS, row->flags) ||
	    put_u64(skb, INVPKG_A_ID, row->id, INVPKG_A_PAD) ||
	    put_u64(skb, INVPKG_A_START_NS, row->start_ns, INVPKG_A_PAD) ||
	    put_u64(skb, INVPKG_A_CGROUP, row->cgroup, INVPKG_A_PAD) ||
	    put_u64(skb, INVPKG_A_SWITCHES, row->switches, INVPKG_A_PAD) ||
	    put_u64(skb, INVPKG_A_MIGRATIONS, row->migrations, INVPKG_A_PAD) ||
	    put_u64(skb, INVPKG_A_FAULTS, row->faults, INVPKG_A_PAD) ||
	    put_u32(skb, INVPKG_A_PID, row->pid) ||
	    put_u32(skb, INVPKG_A_TID, row->tid) ||
	    put_u32(skb, INVPKG_A_PPID, row->ppid) ||
	    put_u32(skb, INVPKG_A_UID, row->uid) ||
	    put_u32(skb, INVPKG_A_NR_THREADS, row->nr_threads) ||
	    put_u32(skb, INVPKG_A_EXIT_STATUS, row->exit_status) ||
	    put_u32(skb, INVPKG_A_GENERATION, row->generation) ||
	    nla_put_string(skb, INVPKG_A_COMM, row->comm) ||
	    (row->end_ns && put_u64(skb, INVPKG_A_END_NS, row->end_ns, INVPKG_A_PAD)) ||
	    (command && nla_put_string(skb, INVPKG_A_COMMAND, command)))
		return -EMSGSIZE;
	for (unsigned int t = 0; t < row->nr_core_types; t++)
		if (put_counts(skb, invpkg_row_counts(row, t), row->nr_events))
			return -EMSGSIZE;
	if (!row->gpu_offset)
		return 0;
	return nla_put(skb, INVPKG_A_GPU, gpu_size(row), (const void *)row + row->gpu_offset);
}

/* Both the socket's opener and the sender must have the capability. */
static int check_access(struct sk_buff *skb, struct netlink_ext_ack *extack)
{
	if (netlink_capable(skb, CAP_PERFMON) || netlink_capable(skb, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(extack, "invpkg's netlink needs CAP_PERFMON; /dev/invpkg does not");
	return -EPERM;
}

/* Sends the reply that @fill writes. */
static int reply(struct genl_info *request, int (*fill)(struct sk_buff *, const void *),
		 const void *data)
{
	struct sk_buff *skb = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, request, &invpkg_family, 0, request->genlhdr->cmd);
	if (!header || fill(skb, data)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, request);
}

static int put_info(struct sk_buff *skb, const void *data)
{
	const struct invpkg_info *info = data;
	int err = nla_put_u32(skb, INVPKG_A_GENERATION, info->generation);

	for (unsigned int i = 0; i < info->nr_events && !err; i++)
		err = nla_put_string(skb, INVPKG_A_EVENT, info->events[i].name);
	for (unsigned int t = 0; t < info->nr_core_types && !err; t++)
		err = nla_put_string(skb, INVPKG_A_PMU, info->core_types[t].pmu);
	return err;
}

static int info_get(struct sk_buff *skb, struct genl_info *request)
{
	int err = check_access(skb, request->extack);
	struct invpkg_viewer viewer;
	struct invpkg_info *info;

	if (err)
		return err;
	info = kmalloc(sizeof(*info), GFP_KERNEL);
	if (!info)
		return -ENOMEM;
	invpkg_viewer_init_privileged(&viewer);
	invpkg_snapshot_info(info, &viewer);
	err = reply(request, put_info, info);
	kfree(info);
	return err;
}

static int dump_done(struct netlink_callback *cb)
{
	struct dump *dump = (struct dump *)cb->args[0];

	invpkg_rows_free(&dump->rows);
	kfree(dump);
	return 0;
}

static int dump_start(struct netlink_callback *cb)
{
	struct nlattr **attrs = invpkg_dump_attrs(cb);
	pid_t pid = attrs && attrs[INVPKG_A_PID] ? nla_get_u32(attrs[INVPKG_A_PID]) : 0;
	int err = check_access(cb->skb, cb->extack);
	struct invpkg_viewer viewer;
	struct dump *dump;

	if (err)
		return err;
	dump = kzalloc(sizeof(*dump), GFP_KERNEL);
	if (!dump)
		return -ENOMEM;
	cb->args[0] = (long)dump;
	/* The largest message has a GPU block, and does not fit the default page. */
	cb->min_dump_alloc = SZ_8K;
	invpkg_viewer_init_privileged(&viewer);
	err = invpkg_snapshot(&dump->rows, &viewer, &(struct invpkg_read){
		.flags = attrs && attrs[INVPKG_A_THREADS] ? INVPKG_READ_THREADS : 0, .pid = pid,
	}, NULL);
	if (err)
		dump_done(cb);
	return err;
}

static int dump_rows(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = (struct dump *)cb->args[0];

	while (dump->offset < dump->rows.size) {
		const struct invpkg_row *row = dump->rows.data + dump->offset;
		void *header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
					   &invpkg_family, NLM_F_MULTI, INVPKG_CMD_PACKAGE_GET);

		if (!header || invpkg_netlink_put_row(skb, row)) {
			genlmsg_cancel(skb, header);
			return skb->len ?: -EMSGSIZE;
		}
		genlmsg_end(skb, header);
		dump->offset += row->size;
	}
	return 0;
}

static int subscribe(struct sk_buff *skb, struct genl_info *request)
{
	int err = check_access(skb, request->extack) ?:
		  invpkg_subscribe(NETLINK_CB(skb).sk, request->attrs[INVPKG_A_STAGES]);

	if (err == -EDQUOT)
		NL_SET_ERR_MSG(request->extack, "too many subscribers");
	return err;
}

static int put_lost(struct sk_buff *skb, const void *data)
{
	return nla_put_u64_64bit(skb, INVPKG_A_LOST, *(const u64 *)data, INVPKG_A_PAD);
}

static int unsubscribe(struct sk_buff *skb, struct genl_info *request)
{
	u64 lost;
	int err = check_access(skb, request->extack) ?:
		  invpkg_unsubscribe(NETLINK_CB(skb).sk, &lost);

	if (err == -ENOENT)
		NL_SET_ERR_MSG(request->extack, "this socket has not subscribed");
	return err ?: reply(request, put_lost, &lost);
}

static const struct nla_policy package_get_policy[INVPKG_A_THREADS + 1] = {
	[INVPKG_A_PID] = NLA_POLICY_MIN(NLA_U32, 1),
	[INVPKG_A_THREADS] = { .type = NLA_FLAG },
};

static const struct nla_policy subscribe_policy[INVPKG_A_STAGES + 1] = {
	[INVPKG_A_STAGES] = { .type = NLA_FLAG },
};

/* An operation with no policy takes no attributes. */
static const struct genl_ops ops[] = {
	{ .cmd = INVPKG_CMD_INFO_GET, .doit = info_get },
	{
		.cmd = INVPKG_CMD_PACKAGE_GET,
		.start = dump_start,
		.dumpit = dump_rows,
		.done = dump_done,
		.policy = package_get_policy,
		.maxattr = INVPKG_A_THREADS,
	},
	{
		.cmd = INVPKG_CMD_SUBSCRIBE,
		.doit = subscribe,
		.policy = subscribe_policy,
		.maxattr = INVPKG_A_STAGES,
	},
	{ .cmd = INVPKG_CMD_UNSUBSCRIBE, .doit = unsubscribe },
};

struct genl_family invpkg_family __ro_after_init = {
	.name = INVPKG_FAMILY_NAME,
	.version = INVPKG_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int invpkg_netlink_init(void)
{
	return genl_register_family(&invpkg_family);
}

void invpkg_netlink_exit(void)
{
	genl_unregister_family(&invpkg_family);
	invpkg_subscribers_exit();
}
