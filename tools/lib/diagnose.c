// SPDX-License-Identifier: LGPL-2.1-or-later
/* Why counting does not work here, and what to do about it. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "private.h"

#define DEVICE_TREE	"/sys/firmware/devicetree/base"

struct doctor {
	invpkg_finding_fn *found;
	void *data;
	enum invpkg_severity worst;
	struct utsname system;
};

#define REBUILD	"install this kernel's headers, then run \"sudo dkms autoinstall\", " \
		"or \"make && sudo make install\" in invpkg's source"

enum verdict {
	MODULE_OK, NOT_LOADED, NO_MODULE, NOT_INDEXED, WRONG_KERNEL, SIGNATURE, LOAD_FAILED,
	ACCESS_OK, NO_DEVICE, NO_PERMISSION, WRONG_VERSION,
	PMU_OK, NO_PMU_NODE, NO_PMU, PMU_MISSING, NO_INTERRUPT,
	OWN_DRIVER, NO_SAMPLING, PMU_STILL, PMU_IN_USE,
	COUNTERS_OK, NO_BASE_SET, SOME_TAKEN, ALL_TAKEN, GIVEN_WAY, FEW_COUNTERS,
};

#define RELEASE_COUNTERS "stop the perf, profiler or virtual machine that has pinned them; " \
			 "\"sysctl kernel.nmi_watchdog=0\" frees the watchdog's"

#define NEEDS_INTERRUPT	"none is needed for counts; samples of the PMU's events need a pmu node " \
			"with an interrupt for each CPU, which not every SoC has"

static const struct invpkg_finding verdicts[] = {
#define VERDICT(how, about, name, what) \
	{ .severity = INVPKG_##how, .subject = (about), .code = (name), .fix = (what) }
	[MODULE_OK]	= VERDICT(FINE, "module", "ok", ""),
	[NOT_LOADED]	= VERDICT(BROKEN, "module", "not-loaded",
				  "run \"sudo modprobe invpkg\", or run invpkg as root"),
	[NO_MODULE]	= VERDICT(BROKEN, "module", "no-module",
				  "install invpkg-dkms, or run \"make && sudo make install\" in invpkg's source"),
	[NOT_INDEXED]	= VERDICT(BROKEN, "module", "no-module", "run \"sudo depmod\""),
	[WRONG_KERNEL]	= VERDICT(BROKEN, "module", "wrong-kernel",
				  "rebuild the module: " REBUILD),
	[SIGNATURE]	= VERDICT(BROKEN, "module", "signature",
				  "sign the module and enrol the key (with DKMS: \"sudo mokutil --import /var/lib/dkms/mok.pub\" and reboot), or turn off Secure Boot and module.sig_enforce"),
	[LOAD_FAILED]	= VERDICT(BROKEN, "module", "load-failed",
				  "see the end of \"sudo dmesg\", and any invpkg options in /etc/modprobe.d"),
	[ACCESS_OK]	= VERDICT(FINE, "access", "ok", ""),
	[NO_DEVICE]	= VERDICT(BROKEN, "access", "no-device",
				  "mount devtmpfs on /dev, or pass the device into the container"),
	[NO_PERMISSION]	= VERDICT(BROKEN, "access", "no-permission",
				  "use sudo, or join the group that the udev rule gives it to: \"sudo usermod -aG invpkg $USER\", and log in again"),
	[WRONG_VERSION]	= VERDICT(BROKEN, "access", "device-failed",
				  "install the module and the tools from one release, then \"sudo rmmod invpkg; sudo modprobe invpkg\""),
	[PMU_OK]	= VERDICT(FINE, "pmu", "ok", ""),
	[NO_PMU_NODE]	= VERDICT(BROKEN, "pmu", "no-pmu-node",
				  "add a pmu node to the device tree, with compatible = \"arm,armv8-pmuv3\" and the interrupt that the SoC's manual gives"),
	[NO_PMU]	= VERDICT(BROKEN, "pmu", "no-pmu",
				  "in a virtual machine, turn on its virtual PMU; otherwise use a kernel with CONFIG_HW_PERF_EVENTS, and see \"sudo dmesg | grep -i perf\""),
	[PMU_MISSING]	= VERDICT(LIMITED, "pmu", "pmu-missing",
				  "give each cluster a pmu node in the device tree"),
	[NO_INTERRUPT]	= VERDICT(BROKEN, "pmu", "no-interrupt",
				  "give the \"interrupts\" property of the device tree's pmu node the numbers in the SoC's manual"),
	[OWN_DRIVER]	= VERDICT(LIMITED, "pmu", "own-driver", NEEDS_INTERRUPT),
	[NO_SAMPLING]	= VERDICT(LIMITED, "pmu", "no-sampling", NEEDS_INTERRUPT),
	[PMU_STILL]	= VERDICT(BROKEN, "pmu", "pmu-still",
				  "use firmware or a hypervisor that lets the PMU count; some 32-bit boards need \"secure-reg-access\" in the device tree's pmu node"),
	[PMU_IN_USE]	= VERDICT(BROKEN, "pmu", "pmu-in-use",
				  "unload the module that programs the PMU, and then reload invpkg"),
	[GIVEN_WAY]	= VERDICT(LIMITED, "counters", "gave-way",
				  "none is needed: the module takes them back when that user has finished"),
	[FEW_COUNTERS]	= VERDICT(LIMITED, "counters", "few-counters",
				  "none is needed for stat and record, whose events take turns; choose what is always counted in /sys/module/invpkg/parameters/events"),
	[COUNTERS_OK]	= VERDICT(FINE, "counters", "ok", ""),
	[NO_BASE_SET]	= VERDICT(LIMITED, "counters", "no-events",
				  "write a list such as \"cycles,instructions\" to /sys/module/invpkg/parameters/events"),
	[SOME_TAKEN]	= VERDICT(LIMITED, "counters", "counters-taken", RELEASE_COUNTERS),
	[ALL_TAKEN]	= VERDICT(BROKEN, "counters", "counters-taken", RELEASE_COUNTERS),
#undef VERDICT
};

__attribute__((__format__(printf, 3, 4)))
static void say(struct doctor *doctor, enum verdict verdict, const char *format, ...)
{
	struct invpkg_finding finding = verdicts[verdict];
	char cause[512];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	finding.cause = cause;
	if (finding.severity > doctor->worst)
		doctor->worst = finding.severity;
	doctor->found(&finding, doctor->data);
}

static bool file_contains(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char contents[256];
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, contents, sizeof(contents));
	close(fd);
	return size > 0 && memmem(contents, size, text, strlen(text));
}

static bool signatures_are_enforced(void)
{
	return file_contains("/sys/module/module/parameters/sig_enforce", "Y") ||
	       file_contains("/sys/kernel/security/lockdown", "[integrity]") ||
	       file_contains("/sys/kernel/security/lockdown", "[confidentiality]");
}

/* modprobe does not know the module. It may be there all the same, or for another kernel. */
static void check_missing_module(struct doctor *doctor)
{
	const char *release = doctor->system.release, *here = NULL;
	glob_t files = {};

	glob("/lib/modules/*/*/invpkg.ko*", 0, NULL, &files);
	glob("/lib/modules/*/updates/*/invpkg.ko*", GLOB_APPEND, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *name = files.gl_pathv[i] + strlen("/lib/modules/");

		if (!strncmp(name, release, strlen(release)) && name[strlen(release)] == '/')
			here = files.gl_pathv[i];
	}

	if (here)
		say(doctor, NOT_INDEXED, "%s is missing from modprobe's index", here);
	else if (files.gl_pathc)
		say(doctor, WRONG_KERNEL, "the module is installed for another kernel (%s), not %s",
		    files.gl_pathv[0], release);
	else
		say(doctor, NO_MODULE, "the module is not installed for kernel %s", release);
	globfree(&files);
}

static void check_module_file(struct doctor *doctor, int error)
{
	const char *release = doctor->system.release;
	struct invpkg_module_file file;
	int err = invpkg_find_module(&file);

	if (err == -ENOENT)
		check_missing_module(doctor);
	else if (err)
		say(doctor, WRONG_KERNEL, "%s cannot be read as a module: %s", file.path,
		    strerror(-err));
	else if (strcmp(file.release, release) != 0)
		say(doctor, WRONG_KERNEL, "%s was built for kernel %s, and this is %s", file.path,
		    file.release, release);
	else if (!file.is_signed && signatures_are_enforced())
		say(doctor, SIGNATURE, "the kernel demands a signature, and %s has none",
		    file.path);
	else if (error == -EKEYREJECTED || error == -ENOKEY || error == -EBADMSG ||
		 (error == -EPERM && signatures_are_enforced()))
		say(doctor, SIGNATURE, "the kernel rejected the signature of %s", file.path);
	else if (error == -ENOEXEC || error == -ENOENT)
		say(doctor, WRONG_KERNEL, "%s was built for another build of kernel %s", file.path,
		    release);
	else if (file_contains("/proc/sys/kernel/modules_disabled", "1"))
		say(doctor, LOAD_FAILED, "kernel.modules_disabled forbids loading until a reboot");
	else if (error < 0)
		say(doctor, LOAD_FAILED, "the kernel refused %s: %s", file.path, strerror(-error));
	else
		say(doctor, NOT_LOADED, "the module is installed but not loaded");
}

static bool check_module(struct doctor *doctor, int load_error)
{
	if (access("/sys/module/" INVPKG_MODULE, F_OK)) {
		check_module_file(doctor, load_error);
		return false;
	}
	say(doctor, MODULE_OK, "the module loads on kernel %s", doctor->system.release);
	return true;
}

static bool check_access(struct doctor *doctor, struct invpkg_info *info)
{
	struct invpkg *device = NULL;
	int err = invpkg_open(&device);

	if (!err)
		err = invpkg_get_info(device, info, sizeof(*info));
	invpkg_close(device);

	if (err == -ENODEV)
		say(doctor, NO_DEVICE, INVPKG_DEVICE " does not exist");
	else if (err == -EACCES || err == -EPERM)
		say(doctor, NO_PERMISSION, "this user has no permission to open " INVPKG_DEVICE);
	else if (err)
		say(doctor, WRONG_VERSION, INVPKG_DEVICE ": %s", strerror(-err));
	else if (info->interface < INVPKG_INTERFACE)
		say(doctor, WRONG_VERSION, "the module that is loaded is older than the tools");
	else if (info->flags & INVPKG_INFO_PRIVILEGED)
		say(doctor, ACCESS_OK, "this user sees every process");
	else
		say(doctor, ACCESS_OK, "without CAP_PERFMON, this user sees only their own processes");
	return !err;
}

/* Vendors call their power management units "pmu" too. */
static bool device_tree_lacks_pmu(void)
{
	glob_t nodes = {};
	bool lacks;

	glob(DEVICE_TREE "/*/compatible", 0, NULL, &nodes);
	glob(DEVICE_TREE "/*/*/compatible", GLOB_APPEND, NULL, &nodes);
	lacks = nodes.gl_pathc;
	for (size_t i = 0; lacks && i < nodes.gl_pathc; i++)
		lacks = !(file_contains(nodes.gl_pathv[i], "arm,") &&
			  file_contains(nodes.gl_pathv[i], "-pmu"));
	globfree(&nodes);
	return lacks;
}

/* Returns false, and says nothing, if the module has found no PMU to give its word on. */
static bool check_module_pmus(struct doctor *doctor, const struct invpkg_info *info)
{
	unsigned int flags = 0, nr_pmus = 0;

	for (unsigned int i = 0; i < info->nr_core_types; i++) {
		nr_pmus += !!info->core_types[i].pmu[0];
		flags |= info->core_types[i].flags;
		if (info->core_types[i].absent && info->core_types[i].pmu[0])
			return true;
	}
	if (flags & INVPKG_CORE_OWN_DRIVER)
		say(doctor, OWN_DRIVER,
		    "%s, so the module drives the PMU itself; counts are exact, and record samples on a timer",
		    device_tree_lacks_pmu() ? "the device tree has no PMU node" :
					      "perf has no driver for some or all CPUs");
	else if (flags & INVPKG_CORE_NO_INTERRUPT)
		say(doctor, NO_SAMPLING,
		    "the PMU has no working overflow interrupt; counts are exact, and record samples on a timer");
	else if (nr_pmus)
		say(doctor, PMU_OK, "the kernel drives the CPU's PMU");
	return nr_pmus;
}

static void check_pmu(struct doctor *doctor)
{
	glob_t pmus = {};
	bool found;

	glob("/sys/bus/event_source/devices/*/cpus", 0, NULL, &pmus);
	found = pmus.gl_pathc || !access("/sys/bus/event_source/devices/cpu", F_OK);
	globfree(&pmus);

	if (found)
		say(doctor, PMU_OK, "the kernel drives the CPU's PMU");
	else if (device_tree_lacks_pmu())
		say(doctor, NO_PMU_NODE,
		    "the device tree has no PMU node, so perf has no counters");
	else
		say(doctor, NO_PMU, "the kernel found no PMU, so there are no counters");
}

static void check_room(struct doctor *doctor, const struct invpkg_info *info, unsigned int index)
{
	const struct invpkg_core_type *type = &info->core_types[index];
	char names[INVPKG_MAX_BASE_EVENTS * (INVPKG_NAME_LEN + 2)];
	int length = 0;

	for (unsigned int i = 0; i < info->nr_events; i++) {
		if (info->events[i].absent[index] == INVPKG_ABSENT_NO_COUNTER)
			length += snprintf(names + length, sizeof(names) - length, "%s%s",
					   length ? ", " : "", info->events[i].name);
	}
	if (length)
		say(doctor, FEW_COUNTERS,
		    "%s: the CPU has only %u counter%s beside the one for cycles, so the base set leaves out %s",
		    type->pmu, type->counters, type->counters == 1 ? "" : "s", names);
}

static void check_counters(struct doctor *doctor, const struct invpkg_core_type *type)
{
	if (type->absent == INVPKG_ABSENT_NO_PMU)
		say(doctor, PMU_MISSING, "some CPUs have no PMU, so time on them is not counted");
	else if (type->absent == INVPKG_ABSENT_NO_INTERRUPT)
		say(doctor, NO_INTERRUPT, "%s has no working interrupt, so overflows would go unseen",
		    type->pmu);
	else if (type->absent == INVPKG_ABSENT_PMU_STILL ||
		 type->absent == INVPKG_ABSENT_PMU_IN_USE)
		say(doctor, type->absent == INVPKG_ABSENT_PMU_STILL ? PMU_STILL : PMU_IN_USE,
		    "%s: %s", type->pmu, invpkg_absence_text(type->absent));
	else if (type->absent)
		say(doctor, COUNTERS_OK, "%s: %s", type->pmu, invpkg_absence_text(type->absent));
	else if (!type->wanted)
		say(doctor, NO_BASE_SET, "%s: the base set is empty, so only sessions count",
		    type->pmu);
	else if (!type->held)
		say(doctor, ALL_TAKEN, "%s: the counters are all taken by others", type->pmu);
	else if (type->yielded && type->held + type->yielded >= type->wanted)
		say(doctor, GIVEN_WAY,
		    "%s: the module has given %u of its %u counters to another user of perf",
		    type->pmu, type->yielded, type->wanted);
	else if (type->held < type->wanted)
		say(doctor, SOME_TAKEN,
		    "%s: the module has %u of the %u counters that it needs; the rest are all taken",
		    type->pmu, type->held, type->wanted);
	else
		say(doctor, COUNTERS_OK, "%s: the module has the %u counter%s that it needs",
		    type->pmu, type->held, type->held == 1 ? "" : "s");
}

int invpkg_diagnose(int load_error, invpkg_finding_fn *found, void *data)
{
	struct doctor doctor = { .found = found, .data = data };
	struct invpkg_info info;
	bool usable;

	uname(&doctor.system);
	usable = check_module(&doctor, load_error) && check_access(&doctor, &info);
	if (!usable || !check_module_pmus(&doctor, &info)) {
		check_pmu(&doctor);
		return doctor.worst;
	}
	for (unsigned int i = 0; i < info.nr_core_types; i++) {
		check_counters(&doctor, &info.core_types[i]);
		check_room(&doctor, &info, i);
	}
	return doctor.worst;
}
