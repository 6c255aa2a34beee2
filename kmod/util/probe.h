/* SPDX-License-Identifier: GPL-2.0 */
/* Attaches probes to the kernel's tracepoints, which a module can find only by name. */
#ifndef INVPKG_UTIL_PROBE_H
#define INVPKG_UTIL_PROBE_H

#include <linux/build_bug.h>
#include <linux/tracepoint.h>

struct invpkg_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/*
 * Defines @variable as a probe that calls @function_ at tracepoint @name_, whose
 * header must be included. Registering by name takes a void pointer, so a kernel
 * with other arguments would hand the function wrong values unnoticed. The build
 * therefore fails unless the function has exactly the tracepoint's signature.
 */
#define INVPKG_PROBE(variable, name_, function_)				\
	struct invpkg_probe variable = {					\
		.name = #name_,							\
		.function = function_,						\
	};									\
	static_assert(__same_type(check_trace_callback_type_##name_,		\
				  void (typeof(function_) *)),			\
		      #function_ " does not have the signature of " #name_)

int invpkg_probe_register(struct invpkg_probe *probe);
/* The probe may still be running, until tracepoint_synchronize_unregister() has returned. */
void invpkg_probe_unregister(struct invpkg_probe *probe);

/* Registers all in order, or none. The second goes in reverse, and waits for those that run. */
int invpkg_probes_register(struct invpkg_probe *const *probes, unsigned int nr);
void invpkg_probes_unregister(struct invpkg_probe *const *probes, unsigned int nr);

#endif /* INVPKG_UTIL_PROBE_H */
