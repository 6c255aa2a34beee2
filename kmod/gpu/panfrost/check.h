/* SPDX-License-Identifier: GPL-2.0 */
/* What the self-check's steps share. Each returns 0, or an error that ends the check. */
#ifndef INVPKG_GPU_PANFROST_CHECK_H
#define INVPKG_GPU_PANFROST_CHECK_H

#include "mali.h"

struct check {
	struct mali *mali;
	struct invpkg_gpu_step *step;
	/* A kind of job that this GPU counts. */
	enum mali_job_type counted;
	u32 interrupt_mask;
	/* The step's detail describes a failure. */
	bool explained;
};

/* Records what the step saw, and returns @result. */
__printf(3, 4) int invpkg_mali_say(struct check *check, int result, const char *format, ...);
#define say invpkg_mali_say

/* check_dumps.c */
int invpkg_mali_check_layout(struct check *check);
int invpkg_mali_check_counting(struct check *check);
int invpkg_mali_check_clearing(struct check *check);
int invpkg_mali_check_holding(struct check *check);
int invpkg_mali_check_timing(struct check *check);

#endif /* INVPKG_GPU_PANFROST_CHECK_H */
