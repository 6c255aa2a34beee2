/* SPDX-License-Identifier: GPL-2.0 */
/* The "events" parameter can be set before the module starts, and between these two calls. */
#ifndef INVPKG_ABI_PARAM_H
#define INVPKG_ABI_PARAM_H

void invpkg_param_start(void);
void invpkg_param_stop(void);

#endif /* INVPKG_ABI_PARAM_H */
