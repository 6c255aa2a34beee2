// SPDX-License-Identifier: GPL-2.0
/*
 * The stand-in's GPU. As a job manager it runs the Mali model's priced jobs. As
 * CSF it runs nothing, like kbase's dummy: groups hold slots, and inject counts.
 * Its log of the truth is kept from the jobs, whatever the counters are doing.
 */
#include <linux/debugfs.h>
#include <linux/hrtimer.h>
#include <linux/math64.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "standin.h"

#define GPU_ACTIVE		6
#define SLOT_JOBS(slot)		(8 + 8 * (slot))
#define SLOT_ACTIVE(slot)	(10 + 8 * (slot))
#define SLOT_DEPTH		2
#define SERIALIZE_INTRA		1
#define SERIALIZE_INTER		2
/* Unless the GPU is always on, a job starts this long before the counters do. */
#define POWER_UP_NS		50000
/* On an idle GPU the dump's interrupt comes before the cycle counter is read, and takes this long. */
#define INTERRUPT_NS		4000
#define NR_OWNERS		256
#define INJECTED_WORDS		65
#define FIRST_CORE_BLOCK	10

enum { COST_CORE, COST_ARITHMETIC, COST_TEXTURE = 4, NR_COSTS };

static const u8 cost_words[NR_COSTS] = { [COST_CORE] = 26, [COST_ARITHMETIC] = 28, [COST_TEXTURE] = 43 };

struct atom {
	u64 sequence, chain, unused[4];
	u8 number, priority, device, slot;
	u32 requirements;
	u64 pad;
};

/* A null job of mali-test.h, and the start of its struct mali_work. */
struct chain {
	u64 header[4];
	u32 magic, owner;
	u64 cycles, costs[NR_COSTS];
};

struct job {
	struct list_head link;
	struct context *context;
	unsigned int slot;
	u64 length_ns, done_ns, costs[NR_COSTS];
};

static struct truth {
	pid_t owner;
	u64 jobs, costs[NR_COSTS];
} truths[NR_OWNERS];

/* The counts for the next dump. As in the dummy, a second injection replaces the first. */
static struct injection {
	pid_t owner;
	u32 front_end[INJECTED_WORDS], core[INJECTED_WORDS];
} pending;

/* Only the addresses of these matter. */
const u8 job_slot_names[NR_JOB_SLOTS];

static LIST_HEAD(waiting);
static struct job *slots[NR_JOB_SLOTS][SLOT_DEPTH];
static struct context *groups[NR_GROUP_SLOTS];
static struct totals totals;
static struct hrtimer timer;
static u64 time_ns, blind_until_ns, active_ns;

static struct truth *truth_of(pid_t owner)
{
	struct truth *truth = &truths[owner % NR_OWNERS];

	if (truth->owner != owner)
		*truth = (struct truth){ .owner = owner };
	return truth;
}

static u64 gained(u64 total, const struct job *job, u64 step_ns)
{
	return div64_u64(total * (job->done_ns + step_ns), job->length_ns) -
	       div64_u64(total * job->done_ns, job->length_ns);
}

static void run_job(struct job *job, u64 step_ns, bool counted)
{
	struct truth *truth = truth_of(job->context->tgid);
	u64 *front_end = totals.words[FRONT_END];

	for (int i = 0; i < NR_COSTS; i++) {
		u64 cycles = cost_words[i] ? gained(job->costs[i], job, step_ns) : 0;

		truth->costs[i] += NR_CORES * cycles;
		totals.words[SHADER][cost_words[i]] += counted ? cycles : 0;
	}
	if (counted)
		front_end[SLOT_ACTIVE(job->slot)] += gained(job->length_ns / NS_PER_CYCLE, job, step_ns);
	job->done_ns += step_ns;
	if (job->done_ns == job->length_ns) {
		truth->jobs++;
		front_end[SLOT_JOBS(job->slot)] += counted;
	}
}

/* A job that is done keeps its place until the interrupt, but the next one starts at once. */
static struct job *running_in(unsigned int slot)
{
	for (int i = 0; i < SLOT_DEPTH; i++)
		if (slots[slot][i] && slots[slot][i]->done_ns < slots[slot][i]->length_ns)
			return slots[slot][i];
	return NULL;
}

static u64 next_end_ns(void)
{
	u64 left_ns = U64_MAX;

	for (int slot = 0; slot < NR_JOB_SLOTS; slot++) {
		const struct job *job = running_in(slot);

		if (job)
			left_ns = min(left_ns, job->length_ns - job->done_ns);
	}
	return left_ns;
}

static void advance(void)
{
	u64 now_ns = ktime_get_raw_ns(), step_ns;

	for (; time_ns < now_ns && (step_ns = next_end_ns()) != U64_MAX; time_ns += step_ns) {
		bool counted = time_ns >= blind_until_ns;

		step_ns = min3(step_ns, now_ns - time_ns, counted ? U64_MAX : blind_until_ns - time_ns);
		for (int slot = 0; slot < NR_JOB_SLOTS; slot++)
			if (running_in(slot))
				run_job(running_in(slot), step_ns, counted);
		active_ns += counted ? step_ns : 0;
		totals.words[FRONT_END][GPU_ACTIVE] = active_ns / NS_PER_CYCLE;
	}
	time_ns = now_ns;
}

static void take_injection(void)
{
	struct truth *truth = truth_of(pending.owner);

	truth->jobs++;
	for (int i = 0; i < INJECTED_WORDS; i++) {
		totals.words[FRONT_END][4 + i] += pending.front_end[i];
		totals.words[SHADER][4 + i] += pending.core[i];
	}
	for (int i = 0; i < NR_COSTS; i++)
		truth->costs[i] += cost_words[i] ? pending.core[cost_words[i] - 4] : 0;
	pending.owner = 0;
}

const struct totals *gpu_totals(void)
{
	advance();
	if (pending.owner)
		take_injection();
	return &totals;
}

u64 gpu_cycles(u64 dump_ns)
{
	if (settings.csf)
		return settings.csf_clock ? dump_ns / NS_PER_CYCLE : 0;
	return (dump_ns + (next_end_ns() == U64_MAX ? INTERRUPT_NS : 0)) / NS_PER_CYCLE;
}

static void take_out(unsigned int slot, unsigned int place)
{
	struct job *job = slots[slot][place];

	stream_tell(MESSAGE_NRET_ATOM, ADDRESS(job), ADDRESS(&job_slot_names[slot]));
	stream_tell(MESSAGE_NRET_CTX, ADDRESS(job->context), ADDRESS(&job_slot_names[slot]));
	slots[slot][place] = place ? NULL : slots[slot][1];
	slots[slot][1] = NULL;
	totals.cleans++;
	job->context->nr_ended++;
	wake_up(&job->context->ended);
	kfree(job);
}

static bool has_room(unsigned int wanted)
{
	for (int slot = 0; slot < NR_JOB_SLOTS; slot++)
		if (slots[slot][0] && settings.serialize & (slot == wanted ? SERIALIZE_INTRA : SERIALIZE_INTER))
			return false;
	return !slots[wanted][1];
}

static void put_in(struct job *job)
{
	u64 lpu = ADDRESS(&job_slot_names[job->slot]);

	stream_tell(MESSAGE_NOISE, ADDRESS(job), job->length_ns);
	stream_tell(MESSAGE_RET_CTX, ADDRESS(job->context), lpu);
	stream_tell(MESSAGE_RET_ATOM, ADDRESS(job), lpu);
	advance();
	if (!settings.always_on && next_end_ns() == U64_MAX)
		blind_until_ns = time_ns + POWER_UP_NS;
	totals.cleans++;
	list_del(&job->link);
	slots[job->slot][!!slots[job->slot][0]] = job;
}

static void schedule_jobs(void)
{
	u64 left_ns = U64_MAX;
	struct job *job, *next;

	for (int slot = 0; slot < NR_JOB_SLOTS; slot++)
		while (slots[slot][0] && slots[slot][0]->done_ns == slots[slot][0]->length_ns)
			take_out(slot, 0);
	list_for_each_entry_safe(job, next, &waiting, link)
		if (has_room(job->slot))
			put_in(job);
	for (int slot = 0; slot < NR_JOB_SLOTS; slot++)
		if (slots[slot][0])
			left_ns = min(left_ns, slots[slot][0]->length_ns - slots[slot][0]->done_ns);
	if (left_ns != U64_MAX)
		hrtimer_start(&timer, ns_to_ktime(left_ns), HRTIMER_MODE_REL);
}

static enum hrtimer_restart interrupt(struct hrtimer *unused)
{
	unsigned long flags;

	spin_lock_irqsave(&standin_lock, flags);
	advance();
	schedule_jobs();
	spin_unlock_irqrestore(&standin_lock, flags);
	return HRTIMER_NORESTART;
}

int gpu_submit(struct context *context, void __user *argument)
{
	struct chain chain;
	struct atom atom;
	struct job *job;
	u64 address;

	if (copy_from_user(&address, argument, sizeof(address)) ||
	    copy_from_user(&atom, u64_to_user_ptr(address), sizeof(atom)) ||
	    copy_from_user(&chain, u64_to_user_ptr(atom.chain), sizeof(chain)))
		return -EFAULT;
	if (!chain.cycles || chain.cycles > S32_MAX)
		return -EINVAL;
	job = kzalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		return -ENOMEM;
	job->context = context;
	job->slot = !(atom.requirements & 1);
	job->length_ns = chain.cycles * NS_PER_CYCLE;
	memcpy(job->costs, chain.costs, sizeof(job->costs));
	spin_lock_irq(&standin_lock);
	advance();
	list_add_tail(&job->link, &waiting);
	schedule_jobs();
	spin_unlock_irq(&standin_lock);
	return 0;
}

int gpu_start_group(struct context *context)
{
	int slot = 0;

	spin_lock_irq(&standin_lock);
	while (slot < NR_GROUP_SLOTS && groups[slot])
		slot++;
	if (slot < NR_GROUP_SLOTS) {
		groups[slot] = context;
		stream_tell(MESSAGE_PROGRAM, 0, context->id, 0, slot, 0);
	}
	spin_unlock_irq(&standin_lock);
	return slot < NR_GROUP_SLOTS ? 0 : -EBUSY;
}

void gpu_tell_groups(void)
{
	for (int slot = 0; slot < NR_GROUP_SLOTS; slot++)
		if (groups[slot])
			stream_tell(MESSAGE_PROGRAM, 0, groups[slot]->id, 0, slot, 0);
}

static void evict(const struct context *context)
{
	advance();
	for (int slot = 0; slot < NR_JOB_SLOTS; slot++)
		for (int place = SLOT_DEPTH - 1; place >= 0; place--)
			if (slots[slot][place] && slots[slot][place]->context == context)
				take_out(slot, place);
	for (int slot = 0; slot < NR_GROUP_SLOTS; slot++) {
		if (groups[slot] == context) {
			groups[slot] = NULL;
			stream_tell(MESSAGE_DEPROGRAM, 0, slot);
		}
	}
}

void gpu_stop(struct context *context)
{
	struct job *job, *next;

	spin_lock_irq(&standin_lock);
	list_for_each_entry_safe(job, next, &waiting, link) {
		if (job->context == context) {
			list_del(&job->link);
			kfree(job);
		}
	}
	evict(context);
	schedule_jobs();
	spin_unlock_irq(&standin_lock);
}

/* Jobs go on after a reset, at first with the counters off. */
void gpu_reset(void)
{
	spin_lock_irq(&standin_lock);
	advance();
	stream_tell(MESSAGE_RESET, ADDRESS(&timer));
	blind_until_ns = time_ns + POWER_UP_NS;
	spin_unlock_irq(&standin_lock);
}

/* Of the dummy's blocks, the front end's and the first core's are taken. */
int gpu_inject(struct context *context, void __user *argument)
{
	struct injection new = { .owner = context->tgid };
	u64 address;

	if (copy_from_user(&address, argument, sizeof(address)) ||
	    copy_from_user(new.front_end, u64_to_user_ptr(address), sizeof(new.front_end)) ||
	    copy_from_user(new.core, u64_to_user_ptr(address + FIRST_CORE_BLOCK * sizeof(new.core)),
			   sizeof(new.core)))
		return -EFAULT;
	spin_lock_irq(&standin_lock);
	pending = new;
	spin_unlock_irq(&standin_lock);
	return 0;
}

/* A line has a pid, its jobs, and its core, arithmetic and texture cycles over all cores. */
static int truth_show(struct seq_file *file, void *unused)
{
	spin_lock_irq(&standin_lock);
	advance();
	for (const struct truth *truth = truths; truth < truths + NR_OWNERS; truth++)
		if (truth->owner)
			seq_printf(file, "%d %llu %llu %llu %llu\n", truth->owner, truth->jobs,
				   truth->costs[COST_CORE], truth->costs[COST_ARITHMETIC],
				   truth->costs[COST_TEXTURE]);
	spin_unlock_irq(&standin_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(truth);

void gpu_init(struct dentry *directory)
{
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(&timer, interrupt, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
#else
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	timer.function = interrupt;
#endif
	debugfs_create_file("truth", 0444, directory, NULL, &truth_fops);
}

void gpu_exit(void)
{
	hrtimer_cancel(&timer);
}
