# SPDX-License-Identifier: GPL-2.0
# Stable kernels take backports, so a version number does not tell what a
# kernel has. $(call probe,NAME,header,pattern) defines INVPKG_HAVE_NAME if the
# header has a line that matches. Only compat.h looks at the answers.
probe = $(eval ccflags-y += \
	$(shell grep -Eqs '$(3)' $(srctree)/include/$(2) && echo -DINVPKG_HAVE_$(1)))

# Before 5.18 the kernel is C89.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

$(call probe,CLONE_FLAGS_U64,trace/events/task.h,u64 clone_flags)
$(call probe,COMM_PADDED,linux/sched.h,TASK_COMM_LEN = 16)
$(call probe,CYCLE_IDX_31,linux/perf/arm_pmuv3.h,ARMV8_PMU_CYCLE_IDX)
$(call probe,EXEC_STATE,linux/sched/exec_state.h,dumpable)
$(call probe,EXIT_MMAP,trace/events/mmap.h,exit_mmap)
$(call probe,GENL_INFO_DUMP,net/genetlink.h,genl_info_dump)
$(call probe,HRTIMER_SETUP,linux/hrtimer.h,void hrtimer_setup\b)
$(call probe,IRQ_WORK_INIT,linux/irq_work.h,IRQ_WORK_INIT_HARD)
$(call probe,LLIST_UNLOCKED,linux/llist.h,__llist_del_all)
$(call probe,PERF_USER_READ,linux/perf_event.h,PERF_EVENT_FLAG_USER_READ_CNT)
$(call probe,SEQ_ESCAPE_STR,linux/seq_file.h,seq_escape_str)
$(call probe,SWITCH_PREV_STATE,trace/events/sched.h,unsigned int prev_state)
$(call probe,TASK_STATE_RENAMED,linux/sched.h,unsigned int\s+__state;)
$(call probe,HRTIMER_WAS_ARMED,trace/events/timer.h,bool was_armed)
$(call probe,KVM_HYP_SERVICES,linux/arm-smccc.h,ARM_SMCCC_KVM_FUNC_FEATURES)
$(call probe,PERF_PMU_CONTEXT,linux/perf_event.h,struct perf_cpu_pmu_context)
$(call probe,VM_FLAGS_CLEAR,linux/mm.h,void vm_flags_clear\b)
$(call probe,PREPARE_JOB,drm/gpu_scheduler.h,\*prepare_job\b)
$(call probe,SCHED_CREDITS,drm/gpu_scheduler.h,atomic_t\s+credit_count)
$(call probe,SCHED_WORKQUEUE,drm/gpu_scheduler.h,work_struct\s+work_run_job)

# What gpu/panfrost/ needs of DRM came with 5.15 and 5.18. Kbuild asks too.
have_gate := $(and $(wildcard $(srctree)/include/linux/iosys-map.h), \
	$(shell grep -s -m1 timeout_wq $(srctree)/include/drm/gpu_scheduler.h))
ccflags-y += $(shell grep -qsw find_ge_pid $(objtree)/Module.symvers && echo -DINVPKG_HAVE_FIND_GE_PID)

# Only a whole source tree has the header that declares drm_sched's tracepoints.
INVPKG_KERNEL_SOURCE ?= $(srctree)
sched_trace := $(wildcard $(INVPKG_KERNEL_SOURCE)/drivers/gpu/drm/scheduler/gpu_scheduler_trace.h)
ifneq ($(sched_trace),)
ccflags-y += -DINVPKG_SCHED_TRACE_H='"$(abspath $(sched_trace))"' \
	$(shell grep -qw drm_sched_job_queue $(sched_trace) && echo -DINVPKG_HAVE_SCHED_JOB_QUEUE)
endif
