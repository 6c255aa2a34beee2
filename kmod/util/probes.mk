# SPDX-License-Identifier: GPL-2.0
# Stable kernels take backports, so a version number does not tell what a
# kernel has. $(call probe,NAME,header,pattern) defines INVPKG_HAVE_NAME if the
# header has a line that matches. Only compat.h looks at the answers.
probe = $(eval ccflags-y += \
	$(shell grep -Eqs '$(3)' $(srctree)/include/$(2) && echo -DINVPKG_HAVE_$(1)))

$(call probe,CLONE_FLAGS_U64,trace/events/task.h,u64 clone_flags)
$(call probe,CYCLE_IDX_31,linux/perf/arm_pmuv3.h,ARMV8_PMU_CYCLE_IDX)
$(call probe,EXEC_STATE,linux/sched/exec_state.h,dumpable)
$(call probe,EXIT_MMAP,trace/events/mmap.h,exit_mmap)
$(call probe,GENL_INFO_DUMP,net/genetlink.h,genl_info_dump)
$(call probe,HRTIMER_SETUP,linux/hrtimer.h,void hrtimer_setup\b)
$(call probe,VM_FLAGS_CLEAR,linux/mm.h,void vm_flags_clear\b)
$(call probe,PREPARE_JOB,drm/gpu_scheduler.h,\*prepare_job\b)
$(call probe,SCHED_CREDITS,drm/gpu_scheduler.h,atomic_t\s+credit_count)
$(call probe,SCHED_WORKQUEUE,drm/gpu_scheduler.h,work_struct\s+work_run_job)

# Only a whole source tree has the header that declares drm_sched's tracepoints.
INVPKG_KERNEL_SOURCE ?= $(srctree)
sched_trace := $(wildcard $(INVPKG_KERNEL_SOURCE)/drivers/gpu/drm/scheduler/gpu_scheduler_trace.h)
ifneq ($(sched_trace),)
ccflags-y += -DINVPKG_SCHED_TRACE_H='"$(abspath $(sched_trace))"' \
	$(shell grep -qw drm_sched_job_queue $(sched_trace) && echo -DINVPKG_HAVE_SCHED_JOB_QUEUE)
endif
