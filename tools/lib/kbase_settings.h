/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* kbase's settings in sysfs, which are changed while we count and then put back. */
#ifndef INVPKG_KBASE_SETTINGS_H
#define INVPKG_KBASE_SETTINGS_H

#include "kbase.h"

struct kbase_settings {
	/* The process that puts them back when @fd is closed, or 0. */
	pid_t keeper;
	int fd;
};

/* Keeps the GPU powered and, with @serialize, runs one job at a time. @state says what holds. */
void invpkg_kbase_settings_change(struct kbase_settings *settings, bool serialize,
				  struct kbase_state *state);
void invpkg_kbase_settings_restore(struct kbase_settings *settings);

#endif
