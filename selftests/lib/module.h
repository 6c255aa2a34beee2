/* SPDX-License-Identifier: GPL-2.0 */
/* Loading and unloading the module, for tests. All return 0 on success. */
#ifndef SELFTESTS_MODULE_H
#define SELFTESTS_MODULE_H

#include <stdbool.h>

/* Loads it afresh, with @parameters as for modprobe. */
int load_module(const char *parameters);

/* Waits for its last user to go. It is no error if the module is not loaded. */
int unload_module(void);

/* Writes the "events" parameter; fails with a negative errno value. */
int set_base_events(const char *events);

/* It is several times slower, and its allocations are larger. */
bool debug_kernel(void);
bool kernel_is_5_10(void);

#endif /* SELFTESTS_MODULE_H */
