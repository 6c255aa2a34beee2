// SPDX-License-Identifier: GPL-2.0
/* Defines the mutex that every layer shares. */
#include "lock.h"

DEFINE_MUTEX(invpkg_lock);
