/* SPDX-License-Identifier: GPL-2.0 */
/* Lets the "events" parameter change the base set between these calls, as well as at load. */
#ifndef INVPKG_ABI_PARAM_H
#define INVPKG_ABI_PARAM_H

void invpkg_param_start(void);
void invpkg_param_stop(void);

#endif /* INVPKG_ABI_PARAM_H */
