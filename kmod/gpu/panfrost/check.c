// SPDX-License-Identifier: GPL-2.0
/*
 * The self-check. A dump is a DMA write that rests on beliefs about hardware
 * with no public manual, so each belief is tried on the GPU in front of us, in
 * an order in which a false one does no harm. No dump precedes "read-back".
 */
#include <linux/iopoll.h>
#include <linux/platform_device.h>

#include "check.h"
#include "gate.h"
#include "hook.h"

/* The longest that other clients' jobs are held, which only a failing check comes near. */
#define HOLD_NS		(5LL * NSEC_PER_SEC)
#define READY_US	(50 * USEC_PER_MSEC)
#define SKIPPED		1
/* Every session needs the first steps, and other clients may run beside those. */
#define SET_UP_STEPS	3

int invpkg_mali_say(struct check *check, int result, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vscnprintf(check->step->detail, sizeof(check->step->detail), format, args);
	va_end(args);
	check->explained = result < 0;
	return result;
}

static const char *explain(int err)
{
	switch (err) {
	case -EBUSY:
		return "another profiler has the counters";
	case -ECONNRESET:
		return "the counters switched off, or the GPU was reset";
	case -ESTALE:
		return "not exactly one address space is ours";
	case -EIO:
		return "a dump did not arrive in memory";
	case -ETIME:
		return "a dump or a command did not end in time";
	case -EOVERFLOW:
		return "a counter was saturated";
	case -EINPROGRESS:
		return "one of our jobs did not end in time";
	case -ENOEXEC:
		return "one of our jobs did not do its work";
	case -ENOMEM:
		return "out of memory";
	default:
		return "the driver refused";
	}
}

static int check_client(struct check *check)
{
	struct mali *mali = check->mali;
	struct resource *registers;
	size_t dump_bytes = mali_nr_blocks(mali) * BLOCK_BYTES;
	int err;

	registers = platform_get_resource(to_platform_device(mali->dev), IORESOURCE_MEM, 0);
	if (!registers || resource_size(registers) < AS_TRANSTAB(fls(mali->features.spaces)))
		return say(check, -ENXIO, "the device has too few registers");
	if (!invpkg_jobs_traced())
		return say(check, -ENXIO, "the scheduler's tracepoint was not found");
	mali->io = ioremap(registers->start, resource_size(registers));
	if (!mali->io)
		return -ENOMEM;
	err = invpkg_mali_client_open(&mali->client, mali->dev);
	if (err)
		return say(check, err, "cannot open the render node in devtmpfs (error %d)", err);
	err = invpkg_mali_parameter_open(&mali->unstable_ioctls) ?:
	      invpkg_mali_client_map(&mali->client,
				     MALI_DUMP_OFFSET + dump_bytes + MALI_GUARD_BYTES, true);
	if (err)
		return err;
	mali->client.valhall = mali->features.info.product_id >= MALI_FIRST_VALHALL;
	return say(check, 0, "room for a dump of %zu bytes at GPU address %#llx", dump_bytes,
		   mali->client.address + MALI_DUMP_OFFSET);
}

/* This step only reads. Clients are still running, so a reset may be in progress. */
static int check_hardware(struct check *check)
{
	struct mali *mali = check->mali;
	const struct invpkg_gpu_info *info = &mali->features.info;
	u32 value;

	for (int queue = 0; queue < MALI_QUEUES; queue++)
		if (!(mali->features.job_types[queue] & BIT(MALI_JOB_NULL)))
			return say(check, -ENXIO, "slot %d takes no null jobs", queue);
	if (info->address_spaces <= MALI_QUEUES)
		return say(check, -ENXIO, "only %u address spaces", info->address_spaces);
	if (invpkg_mali_parameter_is_on(&mali->unstable_ioctls))
		return say(check, -EBUSY, "panfrost's unstable_ioctls parameter is on");
	if (invpkg_mali_power_get(mali))
		return say(check, -ENXIO, "the GPU does not power up");
	if (read_poll_timeout(invpkg_mali_is_ready, value, value, 1000, READY_US, false, mali))
		return say(check, -ENXIO, "of cores %#llx only %#llx have power", info->core_mask,
			   mali_read64(mali, SHADER_READY));
	if (readl_poll_timeout(mali->io + GPU_STATUS, value, !(value & STATUS_COUNTERS_BUSY), 1000,
			       READY_US))
		return say(check, -ETIME, "the counters are busy, and stay so until a GPU reset");
	if (mali_read(mali, COUNTER_CONFIG) & CONFIG_MODE_BITS)
		return -EBUSY;
	return say(check, 0, "id %#x revision %#x, cores %#llx, L2 slices %u, address spaces %u",
		   info->product_id, info->revision, info->core_mask, info->l2_slices,
		   info->address_spaces);
}

/* A job on each queue shows us its scheduler. Those jobs may yet wait behind other clients'. */
static int check_gate(struct check *check)
{
	struct drm_gpu_scheduler *sched[MALI_QUEUES];
	struct mali *mali = check->mali;
	int err;

	for (int queue = 0; queue < MALI_QUEUES; queue++) {
		err = invpkg_mali_client_submit(&mali->client, queue, MALI_JOB_NULL, 1);
		if (err)
			return err;
		sched[queue] = mali->client.chain[queue].job.sched;
	}
	invpkg_gate_setup(mali->dev, mali->features.info.address_spaces);
	err = invpkg_hook_install(sched);
	if (err) {
		invpkg_gate_teardown();
		return say(check, err, "the driver's schedulers have no room for the gate");
	}
	mali->reset_wq = sched[0]->timeout_wq;
	/* The gate knows nothing of the jobs that came before it, so none may be left. */
	if (invpkg_hook_outwait())
		return say(check, -ETIMEDOUT, "other clients' jobs did not end");
	return say(check, 0, "the gate fits both slots' schedulers");
}

static int check_drain(struct check *check)
{
	struct mali *mali = check->mali;
	int err;

	check->interrupt_mask = mali_read(mali, GPU_INT_MASK);
	if (invpkg_hook_drain())
		return say(check, -ETIMEDOUT, "other clients' jobs did not end");
	err = invpkg_mali_client_wait(&mali->client, 0) ?:
	      invpkg_mali_client_wait(&mali->client, 1);
	return err ?: say(check, 0, "a null job ran on each slot, and the GPU is drained");
}

/* Returns the space in which a job of @client's has just run. */
static int locate(struct mali *mali, struct mali_client *client)
{
	return invpkg_mali_client_run(client, 1, MALI_JOB_NULL, 1) ?:
	       invpkg_mali_space_mapping(mali, client);
}

int invpkg_mali_find_table(struct mali *mali)
{
	int space = invpkg_mali_space_mapping(mali, &mali->client);

	if (space < 0)
		return space;
	mali->space = space;
	mali->table = mali_read64(mali, AS_TRANSTAB(space));
	return 0;
}

static int check_ownership(struct check *check)
{
	struct mali *mali = check->mali;
	int err = invpkg_mali_client_run(&mali->client, 1, MALI_JOB_NULL, 1) ?:
		  invpkg_mali_find_table(mali);
	bool legacy;

	if (err)
		return err;
	legacy = (mali->table & TRANSTAB_MODE) == TRANSTAB_LEGACY;
	return say(check, 0, "only address space %u maps our buffer, with %s tables", mali->space,
		   legacy ? "Mali LPAE" : "AArch64");
}

/* Nothing depends on an idle queue's registers, but they must not contradict the tables. */
static int compare_queue(struct check *check, struct mali_client *client, bool *kept)
{
	int space = locate(check->mali, client);
	unsigned int seen;

	if (space < 0)
		return space;
	seen = mali_read(check->mali, JS_CONFIG(1)) & JS_CONFIG_SPACE;
	if (seen && seen != space)
		return say(check, -ENXIO, "JS_CONFIG names address space %u, the tables %d", seen,
			   space);
	*kept &= seen == space;
	return space;
}

/* Of two clients, at least one has a space other than 0. */
static int compare_clients(struct check *check, bool *kept)
{
	struct mali *mali = check->mali;
	struct mali_client second;
	int theirs, ours;

	theirs = invpkg_mali_client_open(&second, mali->dev);
	if (theirs)
		return theirs;
	second.valhall = mali->client.valhall;
	theirs = invpkg_mali_client_map(&second, MALI_DUMP_OFFSET, false) ?:
		 compare_queue(check, &second, kept);
	ours = theirs < 0 ? theirs : compare_queue(check, &mali->client, kept);
	invpkg_mali_client_close(&second);
	if (ours < 0)
		return ours;
	return ours == theirs ? say(check, -ENXIO, "two clients have address space %d", ours) : 0;
}

static int check_read_back(struct check *check)
{
	struct mali *mali = check->mali;
	bool space_kept = true, head_kept;
	int err = compare_clients(check, &space_kept);

	if (err)
		return err;
	head_kept = mali_read64(mali, JS_HEAD(1)) == invpkg_mali_chain_address(&mali->client, 1);
	err = invpkg_mali_operate(mali, invpkg_mali_enable);
	if (err)
		return err;
	if (mali_read64(mali, COUNTER_BASE) != mali->client.address + MALI_DUMP_OFFSET)
		return say(check, -ENXIO, "the base register does not read back");
	return say(check, 0,
		   "base and configuration read back; an idle slot %s its space, %s its head",
		   space_kept ? "keeps" : "loses", head_kept ? "keeps" : "loses");
}

static int check_resume(struct check *check)
{
	struct mali *mali = check->mali;
	u64 table = mali->table;
	int err = invpkg_mali_operate(mali, invpkg_mali_disable) ?: invpkg_mali_power_cycle(mali);
	bool slept = err != -EAGAIN;

	if (err && slept)
		return err;
	err = check_ownership(check);
	if (!err && mali->table != table)
		return say(check, -ENXIO, "our page table has moved");
	err = err ?: check_read_back(check) ?: invpkg_mali_check_layout(check) ?:
	      invpkg_mali_check_counting(check);
	if (err)
		return err;
	if (!slept)
		return say(check, SKIPPED, "the GPU does not suspend at run time");
	return say(check, 0, "from ownership to counting, all holds after a suspend");
}

static const struct step {
	const char *name;
	int (*run)(struct check *check);
} steps[] = {
	{ "client", check_client },
	{ "hardware", check_hardware },
	{ "gate", check_gate },
	[SET_UP_STEPS] = { "drain", check_drain },
	{ "ownership", check_ownership },
	{ "read-back", check_read_back },
	{ "layout", invpkg_mali_check_layout },
	{ "counting", invpkg_mali_check_counting },
	{ "clearing", invpkg_mali_check_clearing },
	{ "holding", invpkg_mali_check_holding },
	{ "resume", check_resume },
	{ "timing", invpkg_mali_check_timing },
};

static_assert(ARRAY_SIZE(steps) <= INVPKG_GPU_MAX_STEPS);

static int run_step(struct check *check, unsigned int index)
{
	struct invpkg_gpu_step *result = check->step;
	ktime_t start = ktime_get();
	int err = steps[index].run(check);

	if (err >= 0 && index >= SET_UP_STEPS && !invpkg_gate_is_closed())
		err = say(check, -ETIMEDOUT, "other clients could be held no longer");
	if (err < 0 && !check->explained)
		say(check, err, "%s (error %d)", explain(err), err);
	result->duration_us = ktime_us_delta(ktime_get(), start);
	result->verdict = err < 0 ? INVPKG_GPU_STEP_FAILED :
			  err ? INVPKG_GPU_STEP_SKIPPED : INVPKG_GPU_STEP_PASSED;
	return min(err, 0);
}

/* Runs the steps from @first to before @end. All from @first on lose their earlier results. */
static int run_steps(struct mali *mali, unsigned int first, unsigned int end,
		     struct invpkg_gpu_check *result)
{
	struct check check = { .mali = mali };
	int err = 0;

	result->nr_steps = ARRAY_SIZE(steps);
	for (unsigned int i = first; i < ARRAY_SIZE(steps); i++) {
		check.step = memset(&result->steps[i], 0, sizeof(*check.step));
		strscpy(check.step->name, steps[i].name, sizeof(check.step->name));
		if (!err && i < end)
			err = run_step(&check, i);
	}
	return err;
}

int invpkg_mali_set_up(struct mali *mali, struct invpkg_gpu_check *result)
{
	return run_steps(mali, 0, SET_UP_STEPS, result);
}

int invpkg_mali_check(struct mali *mali, bool insist, struct invpkg_gpu_check *result)
{
	int err;

	invpkg_gate_close(insist ? HOLD_NS : 0);
	err = run_steps(mali, SET_UP_STEPS, ARRAY_SIZE(steps), result);
	/* A step that ran beside another client's job proves nothing, either way. */
	if (err && !insist && !mali->hung && !invpkg_gate_is_closed())
		return MALI_UNCHECKED;
	return err;
}
