/* SPDX-License-Identifier: GPL-2.0 */
/* The backend for Mali GPUs under panfrost, which main.c hands to invpkg_gpu_init(). */
#ifndef INVPKG_GPU_PANFROST_BACKEND_H
#define INVPKG_GPU_PANFROST_BACKEND_H

#include "gpu/backend.h"
#include "util/compat.h"

#ifdef INVPKG_HAVE_DRM
extern const struct invpkg_gpu_backend invpkg_panfrost;
#define INVPKG_PANFROST (&invpkg_panfrost)
#else
#define INVPKG_PANFROST NULL
#endif

#endif /* INVPKG_GPU_PANFROST_BACKEND_H */
