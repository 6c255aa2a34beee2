// SPDX-License-Identifier: GPL-2.0
/* The counter registers: starting, stopping, clearing and dumping. */
#include <linux/iopoll.h>

#include "gate.h"
#include "mali.h"

#define SPIN_US		100
#define TIMEOUT_US	(50 * USEC_PER_MSEC)
/* With TIMEOUT_US, this is less than the 500 ms for which the driver lets its scheduler stall. */
#define LINGER_US	(350 * USEC_PER_MSEC)
#define OUR_INTERRUPTS	(INT_SAMPLED | INT_CLEANED)

static void write(const struct mali *mali, unsigned int reg, u32 value)
{
	writel(value, mali->io + reg);
}

/* The GPU is held up while we wait, and usually for less time than a sleep takes. */
static int await(const struct mali *mali, unsigned int reg, u32 mask, u32 want, u32 timeout_us)
{
	void __iomem *address = mali->io + reg;
	u32 value;

	if (!readl_poll_timeout_atomic(address, value, (value & mask) == want, 1, SPIN_US))
		return 0;
	if (!readl_poll_timeout(address, value, (value & mask) == want, 200, timeout_us))
		return 0;
	return -ETIME;
}

/* Arm's driver waits for this before each write. What a busy GPU does with one is unknown. */
static int await_idle(const struct mali *mali)
{
	return await(mali, GPU_STATUS, STATUS_COUNTERS_BUSY, 0, TIMEOUT_US);
}

/* A block without power loses its counts. */
bool invpkg_mali_is_ready(const struct mali *mali)
{
	const struct mali_features *features = &mali->features;

	return mali_read64(mali, SHADER_READY) == features->info.core_mask &&
	       mali_read64(mali, TILER_READY) == features->tilers &&
	       mali_read64(mali, L2_READY) == features->l2_caches;
}

bool invpkg_mali_is_stuck(const struct mali *mali)
{
	return mali->hung && (mali->overdue || mali_read(mali, GPU_STATUS) & STATUS_COUNTERS_BUSY);
}

static int verify_config(const struct mali *mali, u32 ours)
{
	u32 config = mali_read(mali, COUNTER_CONFIG);

	if (config == ours)
		return 0;
	return config & CONFIG_MODE_BITS ? -EBUSY : -ECONNRESET;
}

/* Checks that the counters have been ours all along, and that a dump would land in our buffer. */
static int verify(const struct mali *mali)
{
	int err = verify_config(mali, mali->config);

	if (err)
		return err;
	if (!invpkg_mali_is_ready(mali))
		return -ECONNRESET;
	return mali_read64(mali, AS_TRANSTAB(mali->space)) == mali->table ? 0 : -ESTALE;
}

/* The GPU may move the base as it dumps, so it is written before every dump. */
static void write_base(const struct mali *mali)
{
	u64 address = mali->client.address + MALI_DUMP_OFFSET;

	write(mali, COUNTER_BASE, lower_32_bits(address));
	write(mali, COUNTER_BASE + 4, upper_32_bits(address));
}

int invpkg_mali_clear(struct mali *mali)
{
	int err = await_idle(mali) ?: verify_config(mali, mali->config);

	if (err)
		return err;
	write(mali, GPU_COMMAND, COMMAND_CLEAR);
	return await_idle(mali) ?: verify_config(mali, mali->config);
}

/*
 * panfrost answers a GPU fault by zeroing the mask, and that must not be undone.
 * Its handler zeroes the mask before it acknowledges the fault, so if we find no
 * fault and then a mask, it has not begun. It can still begin before we write.
 */
static bool change_mask(const struct mali *mali, u32 clear, u32 set, u32 *old)
{
	unsigned long flags;
	bool faulted;

	local_irq_save(flags);
	faulted = mali_read(mali, GPU_INT_RAW) & INT_FAULTS;
	*old = mali_read(mali, GPU_INT_MASK);
	faulted &= !!(*old & INT_FAULTS);
	if (*old && !faulted)
		write(mali, GPU_INT_MASK, (*old & ~clear) | set);
	local_irq_restore(flags);
	return !faulted;
}

/* The driver would answer our interrupts as if they were its own. */
static int hide_interrupts(struct mali *mali)
{
	u32 mask;

	if (!change_mask(mali, OUR_INTERRUPTS, 0, &mask))
		return -EIO;
	mali->hidden = mask & OUR_INTERRUPTS;
	write(mali, GPU_INT_CLEAR, OUR_INTERRUPTS);
	return 0;
}

/* Fails if the GPU has faulted since they were hidden. */
static int restore_interrupts(struct mali *mali)
{
	u32 mask;

	write(mali, GPU_INT_CLEAR, OUR_INTERRUPTS);
	if (!change_mask(mali, 0, mali->hidden, &mask))
		return -EIO;
	return mali->hidden && !mask ? -EIO : 0;
}

int invpkg_mali_disable(struct mali *mali)
{
	int err = 0;

	if (mali->config && !verify_config(mali, mali->config)) {
		err = await_idle(mali);
		if (err)
			return err;
		/* A dump that we had given up on has ended after all. */
		if (mali->overdue)
			restore_interrupts(mali);
		write(mali, COUNTER_CONFIG, 0);
		err = await_idle(mali);
	}
	mali->config = 0;
	mali->overdue = 0;
	return err;
}

/* The order is that of Arm's driver: the address space first, with the mode still off. */
static int configure(struct mali *mali)
{
	u32 config = CONFIG_SPACE(mali->space);
	int err;

	if (mali_read(mali, COUNTER_CONFIG) & CONFIG_MODE_BITS)
		return -EBUSY;
	write(mali, COUNTER_CONFIG, config);
	err = await_idle(mali);
	if (err)
		return err;
	write_base(mali);
	write(mali, COUNTER_FRONT_END_EN, U32_MAX);
	write(mali, COUNTER_SHADER_EN, U32_MAX);
	write(mali, COUNTER_TILER_EN, U32_MAX);
	write(mali, COUNTER_MEMORY_EN, U32_MAX);
	err = verify_config(mali, config);
	if (err)
		return err;
	mali->config = config | CONFIG_MANUAL_MODE;
	write(mali, COUNTER_CONFIG, mali->config);
	return 0;
}

int invpkg_mali_enable(struct mali *mali)
{
	int space = invpkg_mali_space_holding(mali, mali->table);

	if (space < 0)
		return space;
	mali->space = space;
	return invpkg_mali_disable(mali) ?: await_idle(mali) ?: configure(mali) ?:
	       invpkg_mali_clear(mali);
}

static int await_interrupt(struct mali *mali, u32 interrupt, u32 timeout_us)
{
	int err = await(mali, GPU_INT_RAW, interrupt, interrupt, timeout_us);

	mali->overdue = err ? interrupt : 0;
	return err;
}

/* A profiler that came between the test and the command would get our dump: keep them close. */
static int sample(struct mali *mali)
{
	unsigned long flags;
	int err;

	write_base(mali);
	invpkg_gate_begin_dump();
	local_irq_save(flags);
	err = verify_config(mali, mali->config);
	if (!err)
		write(mali, GPU_COMMAND, COMMAND_SAMPLE);
	local_irq_restore(flags);
	invpkg_gate_end_dump();
	return err ?: await_interrupt(mali, INT_SAMPLED, TIMEOUT_US);
}

/* Invalidate too, or the GPU's copy of the buffer could overwrite the next poison. */
static int clean(struct mali *mali)
{
	write(mali, GPU_COMMAND, COMMAND_CLEAN_INV);
	return await_interrupt(mali, INT_CLEANED, TIMEOUT_US);
}

/* The GPU reports a dump as complete even if it faulted. */
static void poison(const struct mali *mali)
{
	for (unsigned int i = 0; i < mali_nr_blocks(mali); i++)
		mali_block(mali, i)[BLOCK_ENABLE_WORD] = cpu_to_le32(mali->poison);
}

static int add_block(struct mali *mali, unsigned int block, u64 *sums)
{
	__le32 words[BLOCK_WORDS];
	bool saturated = false;
	u32 enabled;

	/* In one go, since the mapping may be uncached. */
	memcpy(words, mali_block(mali, block), sizeof(words));
	enabled = le32_to_cpu(words[BLOCK_ENABLE_WORD]);
	if (!enabled || enabled == mali->poison)
		return -EIO;
	for (int i = BLOCK_FIRST_COUNTER; i < BLOCK_WORDS; i++) {
		u32 count = le32_to_cpu(words[i]);

		sums[i] += count;
		saturated |= count == U32_MAX;
	}
	return saturated ? -EOVERFLOW : 0;
}

static int collect(struct mali *mali)
{
	int result = 0;

	memset(mali->counts, 0, sizeof(mali->counts));
	for (unsigned int i = 0; i < mali_nr_blocks(mali) && result != -EIO; i++) {
		enum invpkg_gpu_unit unit = mali_unit_of(mali, i);

		if (unit != INVPKG_GPU_UNITS)
			result = add_block(mali, i, mali->counts[unit]) ?: result;
	}
	return result;
}

int invpkg_mali_dump(struct mali *mali)
{
	int err = await_idle(mali) ?: verify(mali) ?: hide_interrupts(mali), faulted;

	if (err)
		return err;
	poison(mali);
	err = sample(mali) ?: clean(mali);
	/* An interrupt that is still to come stays hidden. */
	if (mali->overdue)
		return err;
	faulted = restore_interrupts(mali);
	err = err ?: faulted ?: verify(mali);
	/* A fault in the dump makes the driver unload our table. */
	if (err == -ESTALE)
		return -EIO;
	return err ?: collect(mali);
}

int invpkg_mali_linger(struct mali *mali)
{
	u32 overdue = mali->overdue;

	if (!overdue)
		return await(mali, GPU_STATUS, STATUS_COUNTERS_BUSY, 0, LINGER_US);
	if (await_interrupt(mali, overdue, LINGER_US) || (overdue == INT_SAMPLED && clean(mali)))
		return -ETIME;
	restore_interrupts(mali);
	return 0;
}
