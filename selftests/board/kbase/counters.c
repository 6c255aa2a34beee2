// SPDX-License-Identifier: GPL-2.0
/* The stand-in's kinstr_prfcnt: samples on demand, in a ring that the client maps. */
#include <linux/anon_inodes.h>
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "standin.h"

#define REQUEST(direction, number)	_IOC(direction, 0xbf, number, 16)
#define NR_BLOCKS			(SHADER + NR_CORES)
#define RING_SAMPLES			4
#define MAX_REQUESTS			16
/* A request this soon after another client's dump is served from that dump. */
#define REUSE_NS			200000
/* CSF's counters start this long after they are asked to. */
#define CSF_START_NS			3000000
#define SAMPLE_FAILED			BIT(30)

enum { COMMAND_START = 1, COMMAND_SAMPLE = 3 };

/* An item of the list of blocks, or a request. */
struct wish {
	u16 type, version, pad[2];
	u8 unit, set, pad1[2];
	u16 instances, words;
	u64 mask[2];
};

struct item {
	u16 type, version, pad[2];
	union {
		u64 words[5];
		struct {
			u8 unit, index, set, pad;
			u32 state, offset;
		} block;
	};
};

struct sample {
	struct item items[NR_BLOCKS + 3];
	u64 blocks[NR_BLOCKS][NR_WORDS];
};

struct client {
	struct sample *ring;
	u64 masks[NR_UNITS][2];
	u64 written, read, counting_ns, time_ns;
	bool started, fetched;
	struct totals seen;
};

static struct totals dump;
static const struct client *dumper;
static u64 dump_ns;

static unsigned int block_words(void)
{
	return settings.csf ? NR_WORDS : 64;
}

/* CSF lists more instances than there are, a second set of counters, and blocks of other kinds. */
int counters_list(void __user *argument)
{
	const struct wish list[] = {
		{ .unit = FRONT_END, .instances = 1, .words = block_words() },
		{ .unit = TILER, .instances = 1, .words = block_words() },
		{ .unit = MEMORY, .instances = settings.csf ? 8 : 1, .words = block_words() },
		{ .unit = SHADER, .instances = settings.csf ? 32 : NR_CORES, .words = block_words() },
		{ .unit = SHADER, .set = 1, .instances = NR_CORES, .words = 8 },
		{ .unit = NR_UNITS, .instances = 1, .words = 8 },
		{ .type = 1 },
		{}
	};
	struct {
		u32 size, count;
		u64 address;
	} request;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (request.address && request.count < ARRAY_SIZE(list))
		return -EINVAL;
	if (request.address && copy_to_user(u64_to_user_ptr(request.address), list, sizeof(list)))
		return -EFAULT;
	request.size = sizeof(*list);
	request.count = strikes(&settings.bad_list) ? U32_MAX : ARRAY_SIZE(list);
	return copy_to_user(argument, &request, sizeof(request)) ? -EFAULT : 0;
}

/* A dump stays in the GPU's cache, and the driver reads the last one that a clean wrote out. */
static void take_stale_dump(const struct totals *now)
{
	static struct totals last, cached, in_memory;

	if (!last.cleans)
		last = *now;
	if (now->cleans != last.cleans)
		in_memory = cached;
	for (int unit = 0; unit < NR_UNITS; unit++) {
		for (int i = 0; i < NR_WORDS; i++) {
			cached.words[unit][i] = now->words[unit][i] - last.words[unit][i];
			dump.words[unit][i] += in_memory.words[unit][i];
		}
	}
	last = *now;
}

/* The time is read first, and the GPU goes on while the dump is on its way. */
static void take_dump(const struct client *client)
{
	u64 now_ns = ktime_get_raw_ns();

	if (dumper != client && now_ns - dump_ns < REUSE_NS)
		return;
	if (settings.dump_us)
		usleep_range(settings.dump_us, settings.dump_us + 1);
	spin_lock_irq(&standin_lock);
	if (settings.stale)
		take_stale_dump(gpu_totals());
	else if (!settings.frozen)
		dump = *gpu_totals();
	dump.cycles = gpu_cycles(now_ns);
	spin_unlock_irq(&standin_lock);
	dumper = client;
	dump_ns = now_ns;
}

static void fill_block(struct client *client, u64 *values, enum unit unit, bool counting)
{
	for (int half = 0; half < 2; half++) {
		for (u64 mask = client->masks[unit][half]; mask; mask &= mask - 1) {
			unsigned int i = 64 * half + __ffs64(mask);

			if (i < block_words())
				values[i] = counting ? dump.words[unit][i] - client->seen.words[unit][i] : 0;
		}
	}
	values[2] = counting && client->masks[unit][0] & 4 ? 0xffff : 0;
}

static void fill_sample(struct client *client, struct sample *sample)
{
	bool counting = client->time_ns >= client->counting_ns;
	struct item *item = sample->items;

	*item++ = (struct item){
		.type = 0x2000,
		.words = { client->time_ns, dump_ns, client->written, 0,
			   strikes(&settings.failed_sample) ? SAMPLE_FAILED : 0 },
	};
	*item++ = (struct item){ .type = 0x2001, .words = { 1, dump.cycles - client->seen.cycles } };
	for (int block = 0; block < NR_BLOCKS; block++) {
		enum unit unit = min_t(int, block, SHADER);

		if (!(client->masks[unit][0] | client->masks[unit][1]))
			continue;
		fill_block(client, sample->blocks[block], unit, counting && !(settings.csf && block > SHADER));
		*item++ = (struct item){
			.type = 0x2002,
			.block = { unit, block - unit, .offset = (u8 *)sample->blocks[block] - (u8 *)client->ring },
		};
	}
	if (strikes(&settings.bad_sample))
		item[-1].block.offset = 0x7ffffff8;
	*item = (struct item){};
}

static int obey(struct client *client, u16 command)
{
	if (command != COMMAND_START && (command != COMMAND_SAMPLE || !client->started))
		return -EINVAL;
	if (client->written - client->read == RING_SAMPLES - 1)
		return -EBUSY;
	if (command == COMMAND_START)
		dumper = client;
	take_dump(client);
	if (command == COMMAND_START) {
		client->counting_ns = dump_ns + (settings.csf ? CSF_START_NS : 0);
	} else {
		fill_sample(client, &client->ring[client->written % RING_SAMPLES]);
		client->written++;
	}
	client->started = true;
	client->seen = dump;
	client->time_ns = dump_ns;
	return 0;
}

static long serve(struct client *client, unsigned int request, void __user *argument)
{
	u64 access[2] = { client->read, client->read % RING_SAMPLES * sizeof(struct sample) }, given[2];

	if (request != REQUEST(_IOC_READ, 1) && copy_from_user(given, argument, sizeof(given)))
		return -EFAULT;
	switch (request) {
	case REQUEST(_IOC_WRITE, 0):
		return obey(client, given[0]);
	case REQUEST(_IOC_READ, 1):
		if (client->fetched || client->read == client->written)
			return client->fetched ? -EBUSY : -EINVAL;
		client->fetched = true;
		return copy_to_user(argument, access, sizeof(access)) ? -EFAULT : 0;
	case REQUEST(_IOC_WRITE, 0x10):
		if (!client->fetched || memcmp(given, access, sizeof(access)))
			return -EINVAL;
		client->fetched = false;
		client->read++;
		return 0;
	default:
		return -EINVAL;
	}
}

static long client_ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	/* It covers the dump, and every client. */
	static DEFINE_MUTEX(lock);
	long result;

	mutex_lock(&lock);
	result = serve(file->private_data, request, (void __user *)argument);
	mutex_unlock(&lock);
	return result;
}

static int client_mmap(struct file *file, struct vm_area_struct *area)
{
	return remap_vmalloc_range(area, ((struct client *)file->private_data)->ring, 0);
}

static void free_client(struct client *client)
{
	vfree(client->ring);
	kfree(client);
}

static int client_release(struct inode *inode, struct file *file)
{
	free_client(file->private_data);
	return 0;
}

static const struct file_operations client_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = client_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = client_mmap,
	.release = client_release,
};

int counters_setup(void __user *argument)
{
	struct {
		u32 count, size;
		u64 address;
	} request;
	struct wish wishes[MAX_REQUESTS];
	struct client *client;
	int fd = -EFAULT;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (request.count < 2 || request.count > MAX_REQUESTS || request.size != sizeof(*wishes))
		return -EINVAL;
	if (copy_from_user(wishes, u64_to_user_ptr(request.address), request.count * sizeof(*wishes)))
		return -EFAULT;
	if (wishes[0].type != 0x1000 || wishes[request.count - 1].type)
		return -EINVAL;
	client = kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	for (const struct wish *wish = wishes; wish < wishes + request.count; wish++)
		if (wish->type == 0x1001 && wish->unit < NR_UNITS)
			memcpy(client->masks[wish->unit], wish->mask, sizeof(wish->mask));
	request.count = sizeof(struct item);
	request.size = RING_SAMPLES * sizeof(struct sample);
	client->ring = vmalloc_user(request.size);
	if (client->ring && !copy_to_user(argument, &request, sizeof(request)))
		fd = anon_inode_getfd("[mali_kinstr_prfcnt_desc]", &client_operations, client,
				      O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		free_client(client);
	return fd;
}
