// SPDX-License-Identifier: GPL-2.0
/* Sends each ended process's row to the subscribed sockets, and counts what they lose. */
#include "netlink.h"
#include "snapshot.h"
#include "store/reaper.h"
#include "subscriber.h"

#define LOST_DELAY (HZ / 4)
/*
 * A reader finds a dropped exit among the recent ones, but a dropped stage nowhere. So stages
 * may fill a socket to this size, which holds twice as many rows as there are recent exits.
 */
#define STAGES_QUEUE_SIZE SZ_32M

struct subscriber {
	struct list_head node;
	/* Held, and not found again by its port id, which anybody may take once it closes. */
	struct sock *sock;
	struct invpkg_viewer viewer;
	u64 lost;
	u64 lost_told;
	bool stages;
	/* The size that the socket had before we raised it for stages, or INT_MAX. */
	int own_size;
};

/* These are under invpkg_lock. */
static LIST_HEAD(subscribers);
static struct invpkg_rows final_row;
static unsigned int nr_following_stages;

static void lost_work_fn(struct work_struct *work);
static DECLARE_DELAYED_WORK(lost_work, lost_work_fn);

static void subscriber_free(struct subscriber *subscriber)
{
	nr_following_stages -= subscriber->stages;
	invpkg_stages_follow(nr_following_stages);
	list_del(&subscriber->node);
	sock_put(subscriber->sock);
	invpkg_viewer_release(&subscriber->viewer);
	kfree(subscriber);
}

/*
 * Drops the subscribers whose sockets have closed, and returns how many are left. Nothing
 * tells us of a close, so this runs at the next exit at the latest.
 */
static unsigned int drop_closed(void)
{
	struct subscriber *subscriber, *next;
	unsigned int nr = 0;

	list_for_each_entry_safe(subscriber, next, &subscribers, node) {
		if (sock_flag(subscriber->sock, SOCK_DEAD))
			subscriber_free(subscriber);
		else
			nr++;
	}
	return nr;
}

static struct subscriber *find(const struct sock *sock)
{
	struct subscriber *subscriber;

	list_for_each_entry(subscriber, &subscribers, node)
		if (subscriber->sock == sock)
			return subscriber;
	return NULL;
}

/* The answer to "unsubscribe" comes straight after a last burst, and must still fit. */
static bool has_room(const struct subscriber *subscriber, bool for_stage)
{
	const struct sock *sock = subscriber->sock;
	int size = min(READ_ONCE(sock->sk_rcvbuf), for_stage ? INT_MAX : subscriber->own_size);

	return atomic_read(&sock->sk_rmem_alloc) < size - min(size / 2, SZ_16K);
}

/* Sends @row, or if that is NULL only the number of lost rows. It never waits for the listener. */
static int deliver(struct subscriber *subscriber, const struct invpkg_row *row)
{
	size_t size = nla_total_size_64bit(sizeof(u64)) + (row ? invpkg_netlink_row_size(row) : 0);
	struct sk_buff *skb;
	void *header;

	if (!has_room(subscriber, row && !(row->flags & INVPKG_ROW_FINAL)))
		return -ENOBUFS;
	skb = genlmsg_new(size, GFP_KERNEL | __GFP_NOWARN);
	if (!skb)
		return -ENOMEM;
	header = genlmsg_put(skb, 0, 0, &invpkg_family, 0,
			     row ? INVPKG_CMD_PACKAGE_NTF : INVPKG_CMD_LOST_NTF);
	if (!header || (row && invpkg_netlink_put_row(skb, row)) ||
	    nla_put_u64_64bit(skb, INVPKG_A_LOST, subscriber->lost, INVPKG_A_PAD))
		goto drop;
	genlmsg_end(skb, header);
	if (sock_queue_rcv_skb(subscriber->sock, skb))
		goto drop;
	subscriber->lost_told = subscriber->lost;
	return 0;
drop:
	nlmsg_free(skb);
	return -ENOBUFS;
}

static void tell_lost_later(void)
{
	queue_delayed_work(system_freezable_power_efficient_wq, &lost_work, LOST_DELAY);
}

static void lost_work_fn(struct work_struct *work)
{
	struct subscriber *subscriber;

	mutex_lock(&invpkg_lock);
	drop_closed();
	list_for_each_entry(subscriber, &subscribers, node)
		if (subscriber->lost != subscriber->lost_told && deliver(subscriber, NULL))
			tell_lost_later();
	mutex_unlock(&invpkg_lock);
}

void invpkg_subscribers_send(const struct invpkg_process *process)
{
	struct subscriber *subscriber;

	lockdep_assert_held(&invpkg_lock);
	drop_closed();
	list_for_each_entry(subscriber, &subscribers, node) {
		int err = invpkg_snapshot_final(&final_row, &subscriber->viewer, process);

		if (err == -ESRCH || (!err && !deliver(subscriber, final_row.data)))
			continue;
		subscriber->lost++;
		tell_lost_later();
	}
}

/* A stage that does not fit loses no counts: they arrive with the process's next row. */
static void send_stage(const struct invpkg_stage *stage)
{
	struct subscriber *subscriber;

	list_for_each_entry(subscriber, &subscribers, node)
		if (subscriber->stages &&
		    !invpkg_snapshot_stage(&final_row, &subscriber->viewer, stage))
			deliver(subscriber, final_row.data);
}

void invpkg_subscribers_send_stages(void)
{
	lockdep_assert_held(&invpkg_lock);
	invpkg_stages_flush(send_stage);
}

static int add(struct sock *sock, bool stages)
{
	struct subscriber *subscriber;
	struct invpkg_viewer viewer;

	if (find(sock))
		return 0;
	if (drop_closed() >= INVPKG_MAX_SUBSCRIBERS)
		return -EDQUOT;
	subscriber = kzalloc(sizeof(*subscriber), GFP_KERNEL_ACCOUNT);
	if (!subscriber)
		return -ENOMEM;
	sock_hold(sock);
	subscriber->sock = sock;
	subscriber->stages = stages;
	subscriber->own_size = INT_MAX;
	if (stages && READ_ONCE(sock->sk_rcvbuf) < STAGES_QUEUE_SIZE)
		subscriber->own_size = xchg(&sock->sk_rcvbuf, STAGES_QUEUE_SIZE);
	nr_following_stages += stages;
	invpkg_stages_follow(nr_following_stages);
	invpkg_viewer_init_privileged(&viewer);
	invpkg_viewer_hold(&subscriber->viewer, &viewer);
	list_add_tail(&subscriber->node, &subscribers);
	return 0;
}

int invpkg_subscribe(struct sock *sock, bool stages)
{
	int err;

	mutex_lock(&invpkg_lock);
	/* Processes that ended before the subscription must not be sent to it. */
	invpkg_reap();
	err = add(sock, stages);
	mutex_unlock(&invpkg_lock);
	return err;
}

int invpkg_unsubscribe(struct sock *sock, u64 *lost)
{
	struct subscriber *subscriber;

	mutex_lock(&invpkg_lock);
	invpkg_reap();
	subscriber = find(sock);
	if (subscriber) {
		*lost = subscriber->lost;
		subscriber_free(subscriber);
	}
	mutex_unlock(&invpkg_lock);
	return subscriber ? 0 : -ENOENT;
}

void invpkg_subscribers_exit(void)
{
	struct subscriber *subscriber, *next;

	mutex_lock(&invpkg_lock);
	list_for_each_entry_safe(subscriber, next, &subscribers, node)
		subscriber_free(subscriber);
	invpkg_rows_free(&final_row);
	mutex_unlock(&invpkg_lock);
	cancel_delayed_work_sync(&lost_work);
}
