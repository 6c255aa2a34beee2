/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family "invpkg". invpkg.yaml describes the same thing
 * for ynl, and invpkg.h gives each field's meaning. Commands and attributes
 * are only ever added. Every command needs CAP_PERFMON.
 */
#ifndef _UAPI_INVPKG_NETLINK_H
#define _UAPI_INVPKG_NETLINK_H

#define INVPKG_FAMILY_NAME	"invpkg"
#define INVPKG_FAMILY_VERSION	1

#define INVPKG_MAX_SUBSCRIBERS	64

enum {
	/* do: GENERATION and an EVENT for each base event, a PMU for each core type. */
	INVPKG_CMD_INFO_GET = 1,
	/* dump: a message for each package. Takes PID and THREADS. */
	INVPKG_CMD_PACKAGE_GET,
	/* do: send this socket INVPKG_CMD_PACKAGE_NTF until it unsubscribes or closes. Takes STAGES. */
	INVPKG_CMD_SUBSCRIBE,
	/* do: first sends what has ended so far; the reply carries LOST. */
	INVPKG_CMD_UNSUBSCRIBE,
	/*
	 * A process's final package, with LOST. After STAGES there is also one that is
	 * not final whenever a process runs exec or changes its name or cgroup. It has
	 * the old ones, and the counts from birth until then. It is sent before any
	 * read returns that shows the change. These may fill the socket up to 32 MB,
	 * whatever its own size.
	 */
	INVPKG_CMD_PACKAGE_NTF,
	/* LOST alone, as soon as a socket that overflowed has room again. */
	INVPKG_CMD_LOST_NTF,

	__INVPKG_CMD_MAX,
	INVPKG_CMD_MAX = __INVPKG_CMD_MAX - 1
};

enum {
	INVPKG_A_PAD = 1,
	INVPKG_A_KIND,		/* u32 */
	INVPKG_A_FLAGS,		/* u32 */
	INVPKG_A_ID,		/* u64 */
	INVPKG_A_START_NS,	/* u64 */
	INVPKG_A_CGROUP,	/* u64 */
	INVPKG_A_SWITCHES,	/* u64 */
	INVPKG_A_MIGRATIONS,	/* u64 */
	INVPKG_A_FAULTS,	/* u64 */
	INVPKG_A_PID,		/* u32 */
	INVPKG_A_TID,		/* u32 */
	INVPKG_A_PPID,		/* u32 */
	INVPKG_A_UID,		/* u32 */
	INVPKG_A_NR_THREADS,	/* u32 */
	INVPKG_A_EXIT_STATUS,	/* u32 */
	INVPKG_A_GENERATION,	/* u32 */
	INVPKG_A_COMM,		/* string */
	INVPKG_A_COUNTS,	/* nest of INVPKG_A_COUNTS_*, one for each core type */
	INVPKG_A_GPU,		/* binary: the GPU block of invpkg_gpu.h */
	INVPKG_A_LOST,		/* u64: final packages lost since subscribing */
	INVPKG_A_THREADS,	/* flag: add the threads' packages */
	INVPKG_A_EVENT,		/* string, repeated */
	INVPKG_A_PMU,		/* string, repeated */
	INVPKG_A_END_NS,	/* u64, in a notification */
	INVPKG_A_COMMAND,	/* string, if it is known */
	INVPKG_A_STAGES,	/* flag: see INVPKG_CMD_PACKAGE_NTF */

	__INVPKG_A_MAX,
	INVPKG_A_MAX = __INVPKG_A_MAX - 1
};

enum {
	INVPKG_A_COUNTS_PAD = 1,
	INVPKG_A_COUNTS_RUN_NS,		/* u64 */
	INVPKG_A_COUNTS_VALUE,		/* u64, one for each base event */
	INVPKG_A_COUNTS_COUNTED_NS,	/* u64, after each value */

	__INVPKG_A_COUNTS_MAX,
	INVPKG_A_COUNTS_MAX = __INVPKG_A_COUNTS_MAX - 1
};

#endif /* _UAPI_INVPKG_NETLINK_H */
