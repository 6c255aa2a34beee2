// SPDX-License-Identifier: GPL-2.0
/* The stand-in's timeline stream: a ring of packets that overwrites what was not read. */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/uaccess.h>

#include "standin.h"

#define PACKET_SIZE	4096
#define NR_PACKETS	128
#define KIND(class, type)	(1 << 26 | (class) << 19 | (type) << 16 | 1)
#define NUMBERED	BIT(24)
/* Closing the stream waits until it has been open for this long. */
#define LEAST_OPEN_MS	500

enum { DIRECTORY, BODY, SUMMARY };

static const struct {
	const char *name, *types;
} messages[NR_MESSAGES] = {
	[MESSAGE_NOISE]		= { "KBASE_TL_ATTRIB_ATOM_CONFIG", "@pLs" },
	[MESSAGE_DEPROGRAM]	= { "KBASE_TL_KBASE_DEVICE_DEPROGRAM_CSG", "@II" },
	[MESSAGE_PROGRAM]	= { "KBASE_TL_KBASE_DEVICE_PROGRAM_CSG", "@IIIII" },
	[MESSAGE_RESET]		= { "KBASE_JD_GPU_SOFT_RESET", "@p" },
	[MESSAGE_NRET_CTX]	= { "KBASE_TL_NRET_CTX_LPU", "@pp" },
	[MESSAGE_NRET_ATOM]	= { "KBASE_TL_NRET_ATOM_LPU", "@pp" },
	[MESSAGE_RET_ATOM]	= { "KBASE_TL_RET_ATOM_LPU", "@pps" },
	[MESSAGE_RET_CTX]	= { "KBASE_TL_RET_CTX_LPU", "@pp" },
	[MESSAGE_NEW_LPU]	= { "KBASE_TL_NEW_LPU", "@pII" },
	[MESSAGE_DEL_CTX]	= { "KBASE_TL_DEL_CTX", "@p" },
	[MESSAGE_NEW_CTX]	= { "KBASE_TL_NEW_CTX", "@pII" },
};

static struct packet {
	size_t size;
	u8 data[PACKET_SIZE];
} ring[NR_PACKETS];

static DECLARE_WAIT_QUEUE_HEAD(readable);
static bool acquired;
static unsigned long acquired_jiffies;
static u32 written, read, number, type;

static struct packet *filling(void)
{
	return &ring[written % NR_PACKETS];
}

static void put(u64 value, size_t size)
{
	memcpy(filling()->data + filling()->size, &value, size);
	filling()->size += size;
}

static void put_string(const char *text)
{
	put(strlen(text) + 1, 4);
	do
		put(*text, 1);
	while (*text++);
}

static void begin_packet(u32 class)
{
	filling()->size = 0;
	put(KIND(class, type), 4);
	put(0, 4);
	if (type == BODY)
		put(class ? 1000 : number++, 4);
}

static void end_packet(void)
{
	u32 length;

	/* kbase loses a packet only by overwriting it, so a later one is always there to read. */
	if (type == BODY && strikes(&settings.drop_packet))
		begin_packet(0);
	length = (filling()->size - 8) | (type == BODY ? NUMBERED : 0);
	memcpy(filling()->data + 4, &length, 4);
	if (type == BODY && strikes(&settings.bad_packet))
		memset(filling()->data + 12, 0x7f, filling()->size - 12);
	written++;
	filling()->size = 0;
	if (written - read >= NR_PACKETS)
		read = written - NR_PACKETS + 1;
	wake_up(&readable);
}

void stream_tell_words(enum message message, const u64 *words)
{
	if (!acquired)
		return;
	if (filling()->size > PACKET_SIZE - 64)
		end_packet();
	if (!filling()->size)
		begin_packet(0);
	put(message, 4);
	put(ktime_get_raw_ns(), 8);
	for (const char *letter = messages[message].types + 1; *letter; letter++) {
		if (*letter == 's')
			put_string("ctx_nr,atom_nr");
		else
			put(*words++, *letter == 'I' ? 4 : *letter == 'p' ? sizeof(void *) : 8);
	}
}

static void flush(void)
{
	if (acquired && filling()->size)
		end_packet();
}

void stream_flush(void)
{
	spin_lock_irq(&standin_lock);
	flush();
	spin_unlock_irq(&standin_lock);
}

/* The second class has the same numbers for other messages, and packet numbers of its own. */
static void tell_directory(u32 class)
{
	begin_packet(class);
	put(3, 1);
	put(sizeof(void *), 1);
	put(NR_MESSAGES, 4);
	for (int i = 0; i < NR_MESSAGES; i++) {
		put(i, 4);
		put_string(class ? "KBASE_AUX_PM_STATE" : messages[i].name);
		put_string("");
		put_string(class ? "@IL" : messages[i].types);
		put_string("");
	}
	end_packet();
}

/* The summary has no jobs. On CSF it has the groups, and their contexts come after it. */
static void tell_summary(void)
{
	const struct context *context;

	type = DIRECTORY;
	tell_directory(0);
	tell_directory(1);
	type = SUMMARY;
	for (int slot = 0; !settings.csf && slot < NR_JOB_SLOTS; slot++)
		stream_tell(MESSAGE_NEW_LPU, ADDRESS(&job_slot_names[slot]), slot, 0);
	gpu_tell_groups();
	if (settings.csf) {
		flush();
		type = BODY;
	}
	list_for_each_entry(context, &contexts, link)
		stream_tell(MESSAGE_NEW_CTX, ADDRESS(context), context->id, context->tgid);
	flush();
	type = BODY;
	begin_packet(1);
	put(MESSAGE_RESET, 4);
	put(0, 8);
	put(0, 4);
	put(0, 8);
	end_packet();
}

static ssize_t stream_read(struct file *file, char __user *to, size_t size, loff_t *offset)
{
	static struct packet packet;

	if (wait_event_interruptible(readable, READ_ONCE(read) != READ_ONCE(written)))
		return -ERESTARTSYS;
	spin_lock_irq(&standin_lock);
	packet.size = ring[read % NR_PACKETS].size <= size ? ring[read % NR_PACKETS].size : 0;
	memcpy(packet.data, ring[read % NR_PACKETS].data, packet.size);
	read += !!packet.size;
	spin_unlock_irq(&standin_lock);
	return copy_to_user(to, packet.data, packet.size) ? -EFAULT : packet.size;
}

static __poll_t stream_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &readable, table);
	return READ_ONCE(read) != READ_ONCE(written) ? EPOLLIN : 0;
}

static int stream_release(struct inode *inode, struct file *file)
{
	unsigned int open_ms = jiffies_to_msecs(jiffies - acquired_jiffies);

	if (open_ms < LEAST_OPEN_MS)
		msleep_interruptible(LEAST_OPEN_MS - open_ms);
	WRITE_ONCE(acquired, false);
	return 0;
}

static const struct file_operations stream_operations = {
	.owner = THIS_MODULE,
	.read = stream_read,
	.poll = stream_poll,
	.release = stream_release,
};

int stream_acquire(void __user *argument)
{
	int fd = -EBUSY;

	if (!perfmon_capable())
		return -EPERM;
	spin_lock_irq(&standin_lock);
	if (!acquired) {
		acquired = true;
		acquired_jiffies = jiffies;
		read = written;
		number = 0;
		filling()->size = 0;
		tell_summary();
		fd = 0;
	}
	spin_unlock_irq(&standin_lock);
	if (fd)
		return fd;
	fd = anon_inode_getfd("[mali_tlstream]", &stream_operations, NULL, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		WRITE_ONCE(acquired, false);
	return fd;
}
