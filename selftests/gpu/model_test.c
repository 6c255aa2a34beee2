// SPDX-License-Identifier: GPL-2.0
/*
 * The Mali model itself, with no invpkg: its log against arithmetic, its dumps
 * through panfrost's own ioctl, and each rule that it holds a driver to.
 *
 * board: --kernel 6.12 --icount --gpu g57
 * board-all: --kernel debug --icount --gpu t860
 * board-all: --kernel debug --icount --gpu g31
 * board-all: --kernel debug --icount --gpu g52
 * board-all: --kernel debug --icount --gpu g57
 * board-all: --kernel 6.1 --icount --gpu g57-2l2
 * board-all: --kernel latest --icount --gpu g57,aarch64=on
 * board-all: --kernel rt --icount --gpu t860
 * board-all: --kernel 6.12 --icount --gpu g57-mp2,coherent=on
 */
#include "kselftest_harness.h"

#include "board/qemu/mali-regs.h"
#include "lib/gpu-session.h"

#define POISON	0xa5a5a5a5
#define WORD(block, i) ((block) * MALI_BLOCK_WORDS + (i))

static uint32_t *registers;

static uint32_t get(unsigned int offset)
{
	return __atomic_load_n(&registers[offset / 4], __ATOMIC_SEQ_CST);
}

static void put(unsigned int offset, uint32_t value)
{
	__atomic_store_n(&registers[offset / 4], value, __ATOMIC_SEQ_CST);
}

static void put_when_ready(unsigned int offset, uint32_t value)
{
	must(eventually(!(get(GPU_STATUS) & STATUS_COUNTERS_BUSY)));
	put(offset, value);
}

static void command(uint32_t command, uint32_t completion)
{
	put(GPU_INT + INT_CLEAR, completion);
	put_when_ready(GPU_COMMAND, command);
	must(eventually(get(GPU_INT + INT_RAW) & completion));
}

static const struct mali_record *last_chain(void)
{
	const struct mali_log *log = model_log();

	return &log->records[(log->nr_records - 1) % MALI_LOG_RECORDS];
}

static bool is_coherent(void)
{
	return !access("/sys/firmware/devicetree/base" MALI_NODE "/dma-coherent", F_OK);
}

static void run(struct gpu_client *client, struct gpu_pass pass)
{
	gpu_pass_submit(client, &pass, 1);
	gpu_client_finish(client);
}

/* @own plays the module: it has no name, and runs only NULL jobs. */
FIXTURE(model)
{
	struct gpu_client client, own;
	const struct gpu_shape *shape;
	uint32_t *dump;
};

FIXTURE_SETUP(model)
{
	if (!model_name())
		SKIP(return, "no Mali model");
	self->shape = model_shape();
	registers = model_map(MALI_ALIAS_BASE, MALI_REGS_SIZE);
	driver_keep_awake(true);
	gpu_client_open(&self->client, GPU_CANARY_SIZE);
	gpu_client_open(&self->own, GPU_CANARY_SIZE);
	self->dump = memset(self->own.canary.data, POISON & 0xff, GPU_CANARY_SIZE);
	model_clear_log();
}

FIXTURE_TEARDOWN(model)
{
	if (!model_name())
		return;
	gpu_client_close(&self->client);
	gpu_client_close(&self->own);
	driver_power_cycle();
	model_defaults();
}

static void start_counters(struct gpu_client *own)
{
	run(own, (struct gpu_pass){ .null = true });
	put(GPU_INT + INT_MASK, GPU_INT_FAULT);
	for (unsigned int mask = COUNTER_FRONT_END_EN; mask <= COUNTER_MEMORY_EN; mask += 4)
		put_when_ready(mask, UINT32_MAX);
	put_when_ready(COUNTER_CONFIG, CONFIG_MANUAL(last_chain()->address_space));
}

static void aim(uint64_t address)
{
	put_when_ready(COUNTER_BASE, address);
	put_when_ready(COUNTER_BASE + 4, address >> 32);
}

static void sample(const struct gpu_client *own)
{
	aim(own->canary.address);
	command(COMMAND_SAMPLE, GPU_INT_SAMPLED);
}

#define EXPECT_VIOLATION(text, action) do {					\
	uint64_t before = model_log()->violations;				\
										\
	model_set(MALI_SET_EXPECT_VIOLATIONS, 1);				\
	action;									\
	EXPECT_TRUE(eventually(model_log()->violations > before));		\
	EXPECT_NE(NULL, strstr(model_log()->last_violation, text))		\
		TH_LOG("it was: %s", model_log()->last_violation);		\
} while (0)

TEST_F(model, the_log_follows_the_costs)
{
	const struct gpu_shape *shape = self->shape;
	const uint64_t *counts;

	run(&self->client, (struct gpu_pass){
		.us = 100,
		.chain = 3,
		.cost = { [MALI_COST_CORE] = 40000, [MALI_COST_READ_BYTES] = 6400,
			  [MALI_COST_PIXELS] = 10240 },
	});
	counts = model_account(getpid())->counts;
	EXPECT_EQ(3U, counts[MALI_JS_JOBS(0)]);
	EXPECT_EQ(0U, counts[MALI_JS_JOBS(1)]);
	EXPECT_EQ(150000U, counts[MALI_GPU_ACTIVE]);
	EXPECT_EQ(150000U, counts[MALI_JS_ACTIVE(0)]);
	/* A task is 32 by 32 pixels, on Midgard too. */
	EXPECT_EQ(3 * 10240U / (32 * 32), counts[MALI_JS_TASKS(0)]);
	EXPECT_EQ(120000U * __builtin_popcount(shape->cores), counts[WORD(MALI_SHADER, 26)]);
	EXPECT_EQ(19200 / shape->bus_bytes, counts[WORD(MALI_MEMORY, shape->midgard ? 31 : 32)]);
}

TEST_F(model, panfrosts_own_dump_equals_the_log)
{
	uint64_t sums[MALI_COUNTERS] = {};
	unsigned int slices = self->shape->slices;
	const uint64_t *total;

	ASSERT_EQ(0, driver_profiler_start(&self->client));
	run(&self->client, gpu_pass_typical(0, 300));
	run(&self->client, gpu_pass_typical(1, 200));
	ASSERT_EQ(0, driver_profiler_dump(&self->client, self->dump));
	driver_profiler_stop(&self->client);
	for (unsigned int i = MALI_HEADER_WORDS; i < MALI_BLOCK_WORDS; i++) {
		sums[WORD(MALI_FRONT_END, i)] = self->dump[WORD(0, i)];
		sums[WORD(MALI_TILER, i)] = self->dump[WORD(1, i)];
		for (unsigned int slice = 0; slice < slices; slice++)
			sums[WORD(MALI_MEMORY, i)] += self->dump[WORD(2 + slice, i)];
		for (unsigned int core = 0; core < 32; core++)
			if (self->shape->cores >> core & 1)
				sums[WORD(MALI_SHADER, i)] += self->dump[WORD(2 + slices + core, i)];
	}
	total = model_log()->total;
	EXPECT_EQ(250000U, sums[MALI_GPU_ACTIVE]);
	EXPECT_TRUE(counts_between("the dump", total, sums, total));
}

TEST_F(model, a_cached_dump_needs_a_clean_and_a_plain_clean_leaves_stale_lines)
{
	start_counters(&self->own);
	sample(&self->own);
	/* A coherent GPU has no cache between its dump and the CPU. */
	if (is_coherent()) {
		EXPECT_EQ(0xffffU, self->dump[2]);
		return;
	}
	EXPECT_EQ(POISON, self->dump[2]);
	command(COMMAND_CLEAN, GPU_INT_CLEANED);
	EXPECT_EQ(0xffffU, self->dump[2]);
	self->dump[2] = POISON;
	command(COMMAND_CLEAN_INVALIDATE, GPU_INT_CLEANED);
	EXPECT_EQ(0xffffU, self->dump[2]);
	self->dump[2] = POISON;
	command(COMMAND_CLEAN, GPU_INT_CLEANED);
	EXPECT_EQ(POISON, self->dump[2]);
}

TEST_F(model, counters_saturate_and_a_dump_clears_them)
{
	unsigned int word = WORD(MALI_TILER, self->shape->midgard ? 45 : 4);

	start_counters(&self->own);
	run(&self->client, (struct gpu_pass){ .us = 10, .cost[MALI_COST_TILER] = 1ULL << 33 });
	for (int i = 0; i < 2; i++) {
		sample(&self->own);
		command(COMMAND_CLEAN_INVALIDATE, GPU_INT_CLEANED);
		EXPECT_EQ(i ? 0 : UINT32_MAX, self->dump[word]);
		EXPECT_EQ(0U, self->dump[0]) TH_LOG("the timestamp is not frozen");
	}
}

TEST_F(model, a_faulted_dump_completes_with_part_of_its_data)
{
	start_counters(&self->own);
	model_set(MALI_SET_DUMP_FAULT, 1);
	sample(&self->own);
	command(COMMAND_CLEAN_INVALIDATE, GPU_INT_CLEANED);
	EXPECT_EQ(0xffffU, self->dump[WORD(1, 2)]);
	EXPECT_EQ(POISON, self->dump[WORD(2, 2)]);
}

TEST_F(model, bad_dumps_are_violations)
{
	EXPECT_VIOLATION("counters off", put_when_ready(GPU_COMMAND, COMMAND_SAMPLE));
	start_counters(&self->own);
	aim(self->own.canary.address + 1024);
	EXPECT_VIOLATION("2048", put_when_ready(GPU_COMMAND, COMMAND_SAMPLE));
	run(&self->client, (struct gpu_pass){ .null = true });
	put_when_ready(COUNTER_CONFIG, CONFIG_MANUAL(last_chain()->address_space));
	aim(self->client.canary.address);
	EXPECT_VIOLATION("client's", put_when_ready(GPU_COMMAND, COMMAND_SAMPLE));
	EXPECT_TRUE(gpu_canary_intact(&self->client.canary));
	start_counters(&self->own);
	sample(&self->own);
	EXPECT_VIOLATION("not writable", put_when_ready(GPU_COMMAND, COMMAND_SAMPLE));
}

TEST_F(model, a_late_dump_keeps_the_counters_busy)
{
	start_counters(&self->own);
	aim(self->own.canary.address);
	model_set(MALI_SET_DUMP_LATE, 1);
	put_when_ready(GPU_COMMAND, COMMAND_SAMPLE);
	EXPECT_VIOLATION("in flight", put(GPU_COMMAND, COMMAND_SAMPLE));
	EXPECT_VIOLATION("busy", put(COUNTER_CONFIG, 0));
	EXPECT_EQ(1U, CONFIG_MODE(get(COUNTER_CONFIG)));
	EXPECT_VIOLATION("changed hands", gpu_client_close(&self->own));
	gpu_client_open(&self->own, GPU_CANARY_SIZE);
}

/* Another CPU may take its turn between the two, for longer than a clean lasts. */
static bool overlap_two_cleans(void)
{
	uint64_t before = model_log()->violations;

	put(GPU_COMMAND, COMMAND_CLEAN);
	put(GPU_COMMAND, COMMAND_CLEAN);
	return model_log()->violations > before;
}

TEST_F(model, overlapping_cleans_and_a_stale_mask_are_violations)
{
	/* On the CPU that takes the interrupt, we never see the driver's handler half done. */
	pin_to_cpu(0);
	put(GPU_INT + INT_MASK, GPU_INT_FAULT);
	EXPECT_VIOLATION("second cache clean", must(eventually(overlap_two_cleans())));
	sleep_ms(1);
	model_set(MALI_SET_GPU_FAULT, 1);
	command(COMMAND_CLEAN, GPU_INT_CLEANED);
	ASSERT_TRUE(eventually(!get(GPU_INT + INT_MASK)));
	EXPECT_VIOLATION("unmasked", put(GPU_INT + INT_MASK, GPU_INT_FAULT));
}

TEST_F(model, a_suspended_gpu_has_no_registers)
{
	driver_power_cycle();
	EXPECT_VIOLATION("suspended", EXPECT_EQ(0U, get(GPU_JS_PRESENT)));
}

/* The steps are kbase's, which finds the GPU as panfrost left it. */
TEST_F(model, a_probe_wakes_it_and_the_l2_and_the_tiler_follow_each_other)
{
	bool coherent = is_coherent() && !self->shape->midgard;

	driver_power_cycle();
	EXPECT_EQ(self->shape->product, get(GPU_ID) >> 16);
	EXPECT_EQ(coherent ? COHERENCY_ACE_LITE : 0U, get(GPU_COHERENCY_FEATURES));
	put(POWER_ON + DOMAIN_TILER, 1);
	EXPECT_EQ(1U, get(POWER_READY + DOMAIN_L2));
	put(POWER_OFF + DOMAIN_L2, 1);
	EXPECT_EQ(0U, get(POWER_READY + DOMAIN_TILER));
	EXPECT_EQ(7U, get(GPU_JS_PRESENT));
	/* A resume resets the GPU, and so leaves it as panfrost expects. */
	driver_keep_awake(true);
}

static void submit_raw(struct gpu_client *client, unsigned int offset, unsigned int slot)
{
	gpu_submit(client, client->chains, client->chains->address + offset, slot);
	gpu_client_finish(client);
}

TEST_F(model, bad_jobs_are_violations)
{
	struct gpu_client *client = &self->client;

	gpu_job_add(client, client->chains, 0, MALI_JOB_NULL);
	submit_raw(client, 0, 1);
	EXPECT_VIOLATION("status word", submit_raw(client, 0, 1));
	EXPECT_VIOLATION("misaligned", submit_raw(client, client->valhall ? 64 : 32, 1));
	gpu_job_add(client, client->chains, 0, MALI_JOB_FRAGMENT);
	EXPECT_VIOLATION("type", submit_raw(client, 0, 1));
	EXPECT_EQ(1U, model_log()->total[MALI_JS_JOBS(1)]);
}

/* The jobs' indices are 1 and 2. */
static void submit_pair(struct gpu_client *client, uint32_t first_needs, uint32_t second_needs)
{
	gpu_job_add(client, client->chains, 0, MALI_JOB_NULL)->header.dependencies = first_needs;
	gpu_job_add(client, client->chains, 1, MALI_JOB_NULL)->header.dependencies = second_needs;
	submit_raw(client, 0, 1);
}

TEST_F(model, a_job_may_depend_only_on_earlier_ones)
{
	submit_pair(&self->client, 0, 1 << 16 | 1);
	EXPECT_EQ(2U, model_log()->total[MALI_JS_JOBS(1)]);
	EXPECT_VIOLATION("depends", submit_pair(&self->client, 1, 0));
	EXPECT_VIOLATION("depends", submit_pair(&self->client, 2, 0));
	EXPECT_VIOLATION("depends", submit_pair(&self->client, 0, 2 << 16));
}

TEST_F(model, js_config_keeps_or_loses_its_address_space)
{
	run(&self->client, (struct gpu_pass){ .null = true });
	for (int zero = 0; zero < 2; zero++) {
		model_set(MALI_SET_ZERO_JS_AS, zero);
		run(&self->own, (struct gpu_pass){ .null = true });
		EXPECT_EQ(zero ? 0U : 1U,
			  get(JS(0) + JS_CONFIG) & (JS_CONFIG_AS | JS_CONFIG_PRIORITY));
		EXPECT_EQ(0U, get(JS(0) + JS_STATUS));
	}
}

TEST_F(model, a_job_survives_a_lost_interrupt_and_a_neighbours_hang)
{
	struct gpu_pass hang = { .slot = 1, .hangs = true }, pass = gpu_pass_typical(0, 400000);

	model_set(MALI_SET_LOST_IRQ, 1);
	run(&self->client, gpu_pass_typical(0, 1000));
	EXPECT_EQ(1U, model_log()->resets);
	gpu_pass_submit(&self->own, &hang, 1);
	sleep_ms(300);
	run(&self->client, pass);
	EXPECT_EQ(2U, model_log()->resets);
	EXPECT_EQ(2U, model_log()->total[MALI_JS_JOBS(0)]);
	EXPECT_EQ(401000U * MALI_CYCLES_PER_US, model_log()->total[MALI_JS_ACTIVE(0)]);
}

TEST_HARNESS_MAIN
