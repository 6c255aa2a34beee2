// SPDX-License-Identifier: GPL-2.0
/*
 * A KVM guest counts a loop on five counters at once, beside a base set or a session that has
 * them. KVM backs each with a pinned perf event, which reads 0 for good if it ever lacks one.
 *
 * board: --kernel 6.12 --el2 --icount --cpus 1
 * board-all: --kernel 6.12 --el2 --icount --core a72
 */
#include <sys/mman.h>

#include "cpu/fixture.h"

#ifdef __aarch64__

/* 32-bit Arm has no KVM, and lacks a header that this one includes. */
#include <linux/kvm.h>

MODULE_FIXTURE(kvm, "events=cycles,instructions,r40,r41");

#define NR_COUNTERS	5
#define MEMORY_SIZE	0x10000
/* The guest's loop has two instructions, and makes 2^24 passes. */
#define LOOP_LENGTH	(2 << 24)

#include "kvm_guest.h"

struct guest {
	int vm, vcpu;
	struct kvm_run *run;
	size_t run_size;
};

static struct guest guest_create(void)
{
	struct kvm_device_attr start_pmu = {
		.group = KVM_ARM_VCPU_PMU_V3_CTRL, .attr = KVM_ARM_VCPU_PMU_V3_INIT,
	};
	void *memory = shared_memory(MEMORY_SIZE);
	struct kvm_userspace_memory_region region = {
		.memory_size = MEMORY_SIZE, .userspace_addr = (uintptr_t)memory,
	};
	int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	struct kvm_vcpu_init init;
	struct guest guest;

	must(kvm >= 0);
	memcpy(memory, guest_start, guest_end - guest_start);
	guest.vm = ioctl(kvm, KVM_CREATE_VM, 0);
	must(guest.vm >= 0 && !ioctl(guest.vm, KVM_SET_USER_MEMORY_REGION, &region));
	guest.vcpu = ioctl(guest.vm, KVM_CREATE_VCPU, 0);
	must(guest.vcpu >= 0 && !ioctl(guest.vm, KVM_ARM_PREFERRED_TARGET, &init));
	init.features[0] |= 1 << KVM_ARM_VCPU_PMU_V3;
	must(!ioctl(guest.vcpu, KVM_ARM_VCPU_INIT, &init));
	must(!ioctl(guest.vcpu, KVM_SET_DEVICE_ATTR, &start_pmu));
	guest.run_size = ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
	guest.run = mmap(NULL, guest.run_size, PROT_READ | PROT_WRITE, MAP_SHARED, guest.vcpu, 0);
	must(guest.run != MAP_FAILED);
	close(kvm);
	return guest;
}

static uint64_t guest_next_count(const struct guest *guest)
{
	uint64_t count;

	while (ioctl(guest->vcpu, KVM_RUN, 0))
		must(errno == EINTR);
	must(guest->run->exit_reason == KVM_EXIT_MMIO);
	memcpy(&count, guest->run->mmio.data, sizeof(count));
	return count;
}

static void expect_guest_counts(struct __test_metadata *_metadata, const struct guest *guest)
{
	/* The emulator also counts a few instructions around each trap. */
	for (int i = 0; i < NR_COUNTERS; i++)
		EXPECT_BETWEEN(LOOP_LENGTH, LOOP_LENGTH + 100, guest_next_count(guest));
}

static void guest_destroy(const struct guest *guest)
{
	munmap(guest->run, guest->run_size);
	close(guest->vcpu);
	close(guest->vm);
}

TEST_F(kvm, guest_counts_on_five_counters)
{
	struct guest guest = guest_create();
	struct tally instructions, yielding;
	struct invpkg_self *counter;

	/* KVM saves and restores a self-reader's access to the registers, which we must undo. */
	ASSERT_EQ(0, invpkg_self_open("instructions", &counter));
	ASSERT_EQ(4, dev_info().core_types[0].held);
	expect_guest_counts(_metadata, &guest);

	instructions = tally_process(getpid(), INSTRUCTIONS);
	EXPECT_EQ(instructions.run_ns, instructions.counted_ns);
	EXPECT_BETWEEN(LOOP_LENGTH, instructions.run_ns, instructions.value);
	yielding = tally_process(getpid(), 2);
	EXPECT_BETWEEN(LOOP_LENGTH, yielding.run_ns, yielding.run_ns - yielding.counted_ns);

	guest_destroy(&guest);
	EXPECT_TRUE(eventually(all_counters_held()));
}

TEST_F(kvm, guest_comes_before_a_session)
{
	/* A child that came later would keep the guest open. */
	struct runner runner = runner_start(0);
	struct guest guest = guest_create();
	struct dev_session session;
	struct tally own;

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_ALL, 0,
				      "{instructions:u,r40,r41,r42,r43}"));
	ASSERT_EQ(NR_COUNTERS + 2, dev_info().core_types[0].held);
	expect_guest_counts(_metadata, &guest);
	own = session_count(&session, getpid(), 0);
	EXPECT_BETWEEN(LOOP_LENGTH, own.run_ns, own.run_ns - own.counted_ns);

	guest_destroy(&guest);
	ASSERT_TRUE(eventually(all_counters_held()));
	runner_run(runner, MILLION);
	EXPECT_EXACT(MILLION, session_count(&session, runner.pid, 0));
}

#endif /* __aarch64__ */

TEST_HARNESS_MAIN
