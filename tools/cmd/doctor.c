// SPDX-License-Identifier: GPL-2.0
/* invpkg doctor: what works here, and the cause and the fix for what does not. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "commands.h"
#include "doctor_frame.h"
#include "lib/kbase.h"
#include "options.h"
#include "output/json.h"
#include "output/table.h"
#include "source/host.h"
#include "util/text.h"

enum {
	OPT_GPU = 0x100,
};

struct doctor {
	struct output output;
	bool gpu, broken;
	struct json_stream json;
	struct table *table;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct doctor *doctor = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &doctor->output;
	else if (key == OPT_GPU)
		doctor->gpu = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp doctor_argp = {
	.parser = parse_option,
	.options = (const struct argp_option[]){
		{ "gpu", OPT_GPU, NULL, 0, "Also run the GPU's self-check, and print each step", 0 },
		{}
	},
	.children = (const struct argp_child[]){ { .argp = &output_argp }, {} },
	.doc = "Say what works here, and the cause and the fix for what does not.\vAs root it tries the module, and leaves it as it was. The exit status is 1 if a check failed.",
};

static const char *const keys[] = { "status", "subject", "code", "cause", "fix" };

static void begin_output(struct doctor *doctor)
{
	output_open(&doctor->output);
	if (doctor->output.format == OUTPUT_JSON) {
		json_stream_begin(&doctor->json, doctor->output.file);
		json_stream_array(&doctor->json, "checks");
		return;
	}
	doctor->table = table_new(&doctor->output);
	if (doctor->output.format == OUTPUT_CSV) {
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			table_column(doctor->table, keys[i], 0);
		return;
	}
	/* If a check hangs the board, the lines before it have been printed. */
	table_live(doctor->table);
	table_hide_headings(doctor->table);
	table_column(doctor->table, "status", 0);
	table_width(doctor->table, strlen("warning"));
	table_column(doctor->table, "subject", 0);
	table_width(doctor->table, strlen("gpu-check"));
	table_column(doctor->table, "cause", COLUMN_WRAP);
}

static void end_output(struct doctor *doctor)
{
	if (doctor->json.file) {
		json_stream_member(&doctor->json, "ok", json_object_new_boolean(!doctor->broken));
		json_stream_end(&doctor->json);
	} else {
		table_end(doctor->table);
	}
	output_close(&doctor->output);
}

static void put_row(struct table *table, const char *const *cells, size_t count)
{
	table_row(table);
	for (size_t i = 0; i < count; i++)
		table_text(table, cells[i]);
}

static void print_check(struct doctor *doctor, const char *status, const struct invpkg_finding *f)
{
	const char *const values[] = { status, f->subject, f->code, f->cause, f->fix };

	doctor->broken |= !strcmp(status, "failed");
	if (doctor->json.file) {
		struct json_object *object = json_dict();

		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			json_set_text(object, keys[i], values[i]);
		json_stream_item(&doctor->json, object);
	} else if (doctor->output.format == OUTPUT_CSV) {
		put_row(doctor->table, values, ARRAY_SIZE(values));
	} else {
		put_row(doctor->table, (const char *[]){ status, f->subject, f->cause }, 3);
		if (*f->fix)
			put_row(doctor->table, (const char *[]){ "", "fix:", f->fix }, 3);
	}
}

static void found(const struct invpkg_finding *finding, void *data)
{
	static const char *const statuses[] = {
		[INVPKG_FINE] = "ok", [INVPKG_LIMITED] = "warning", [INVPKG_BROKEN] = "failed",
	};

	print_check(data, statuses[finding->severity], finding);
}

/* This frees @cause. */
static void tell(struct doctor *doctor, const char *status, const char *subject, const char *code,
		 char *cause, const char *fix)
{
	print_check(doctor, status, &(struct invpkg_finding){
		.subject = subject, .code = code, .cause = cause, .fix = fix,
	});
	free(cause);
}

/* This leaves out the host name and other personal data, as it goes into bug reports. */
static void tell_system(struct doctor *doctor)
{
	struct machine machine;
	struct utsname system;
	char *text;

	uname(&system);
	host_machine(&machine);
	text = xasprintf("invpkg " INVPKG_VERSION ", Linux %s, %s", system.release, system.machine);
	for (unsigned int i = 0; i < machine.nr_core_types; i++)
		append(&text, ", ", "%s", core_type_title(&machine.core_types[i]));
	tell(doctor, "info", "system", "system", text, "");
}

static void tell_gpu_model(struct doctor *doctor, const struct invpkg_gpu_info *gpu)
{
	const char *title = gpu_type_title(&(struct gpu_type){ .product_id = gpu->product_id });

	tell(doctor, "info", "gpu", "model",
	     xasprintf("%s (id %#x, revision %#x) on %s: %u core%s (mask %#llx), %u L2 slice%s, %u-byte bus, %u address spaces, %.0f of %.0f MHz",
		       title ?: "a Mali", gpu->product_id, gpu->revision, gpu->driver, gpu->cores,
		       text_plural(gpu->cores), gpu->core_mask, gpu->l2_slices,
		       text_plural(gpu->l2_slices), gpu->bus_bytes, gpu->address_spaces,
		       (double)gpu->clock_hz / 1e6, (double)gpu->max_clock_hz / 1e6), "");
}

static void run_self_check(struct doctor *doctor, struct invpkg *device)
{
	static const char *const statuses[] = {
		[INVPKG_GPU_STEP_NOT_RUN] = "not-run", [INVPKG_GPU_STEP_PASSED] = "ok",
		[INVPKG_GPU_STEP_FAILED] = "failed", [INVPKG_GPU_STEP_SKIPPED] = "skipped",
	};
	struct invpkg_gpu_check check;
	int err = invpkg_check_gpu(device, &check, sizeof(check));

	if (err == -EBUSY) {
		tell(doctor, "failed", "gpu", "no-self-check",
		     xstrdup("the self-check cannot run while the GPU is in use"),
		     "run it under sudo, with no GPU session open");
		return;
	}
	if (err) {
		tell(doctor, "failed", "gpu", "no-self-check",
		     xasprintf("the self-check cannot run: %s", strerror(-err)),
		     err == -EPERM ? "run it under sudo" : "");
		return;
	}
	for (unsigned int i = 0; i < check.nr_steps; i++) {
		const struct invpkg_gpu_step *step = &check.steps[i];
		char *text = xasprintf("%u/%u %s", i + 1, check.nr_steps, step->name);

		if (step->detail[0])
			append(&text, ": ", "%s", step->detail);
		if (step->duration_us)
			append(&text, " ", "(%u us)", step->duration_us);
		tell(doctor, step->verdict < ARRAY_SIZE(statuses) ? statuses[step->verdict] : "info",
		     "gpu-check", step->name, text, "");
	}
}

static void check_frame(struct doctor *doctor)
{
	char *detail;
	const char *status = check_known_frame(&detail);

	tell(doctor, status, "gpu-check", "frame", xasprintf("known frame: %s", detail),
	     strcmp(status, "failed") ? "" : "send this output with a bug report");
	free(detail);
}

static const char *gpu_fix(unsigned int absence)
{
	switch (absence) {
	case INVPKG_GPU_ABSENT_NO_DRIVER:
		return "run \"sudo modprobe panfrost\"";
	case INVPKG_GPU_ABSENT_NO_DRM:
		return "build the module against a kernel with CONFIG_DRM_SCHED";
	case INVPKG_GPU_ABSENT_NO_ACCESS:
		return "join the node's group, usually with \"sudo usermod -aG render $USER\", and log in again";
	case INVPKG_GPU_ABSENT_PROFILER:
		return "stop the other profiler, and turn off panfrost's unstable_ioctls";
	case INVPKG_GPU_ABSENT_UNKNOWN_GPU:
	case INVPKG_GPU_ABSENT_SELF_CHECK:
	case INVPKG_GPU_ABSENT_DUMP_HUNG:
		return "send the output of \"sudo invpkg doctor --gpu\" with a bug report";
	default:
		return "";
	}
}

/* This changes kbase's settings for a moment, as any run does. */
static void try_kbase(struct doctor *doctor)
{
	const struct kbase_state *state;
	struct invpkg_kbase *kbase;
	int err = invpkg_kbase_open(NULL, 0, false, &kbase);

	if (err) {
		tell(doctor, "failed", "gpu", "no-units",
		     xasprintf("kbase gives no samples: %s", strerror(-err)), "");
		return;
	}
	state = invpkg_kbase_state(kbase);
	if (state->stream_error)
		tell(doctor, "warning", "gpu", "whole-gpu",
		     xasprintf("only the whole GPU can be counted, as kbase's timeline does not open: %s",
			       strerror(state->stream_error)),
		     "run it under sudo, with no other profiler running");
	else if (!state->stays_on)
		tell(doctor, "warning", "gpu", "power-policy",
		     xstrdup("counts may be too low, as the power policy cannot be held at always_on"),
		     "run it under sudo");
	else
		tell(doctor, "ok", "gpu", "ok", xstrdup("the units can be counted for each process"), "");
	invpkg_kbase_close(kbase);
}

/* Returns whether the GPU's driver is kbase, which leaves the module no part. */
static bool check_kbase(struct doctor *doctor)
{
	struct invpkg_gpu_info gpu;

	if (invpkg_kbase_info(&gpu))
		return false;
	if (gpu.product_id)
		tell(doctor, "info", "gpu", "model",
		     xasprintf("%s (id %#x) on kbase: %u core%s (mask %#llx), %u L2 slice%s, %u-byte bus",
			       gpu_type_title(&(struct gpu_type){ .product_id = gpu.product_id }) ?: "a Mali",
			       gpu.product_id, gpu.cores, text_plural(gpu.cores), gpu.core_mask,
			       gpu.l2_slices, text_plural(gpu.l2_slices), gpu.bus_bytes), "");
	if (gpu.absent)
		tell(doctor, doctor->gpu ? "failed" : "info", "gpu", "no-units",
		     xasprintf("nothing is counted: %s", gpu.reason), "");
	else if (doctor->gpu)
		try_kbase(doctor);
	else
		tell(doctor, "ok", "gpu", "ok",
		     xstrdup("the units can be counted, even without the module; --gpu tries it"), "");
	return true;
}

static void check_gpu(struct doctor *doctor)
{
	struct invpkg_gpu_info gpu;
	struct invpkg *device;
	char *text;

	/* The checks before this one have said why. */
	if (invpkg_open(&device))
		return;
	if (!invpkg_get_gpu_info(device, &gpu, sizeof(gpu)) && gpu.product_id)
		tell_gpu_model(doctor, &gpu);
	if (doctor->gpu)
		run_self_check(doctor, device);

	if (invpkg_get_gpu_info(device, &gpu, sizeof(gpu))) {
		tell(doctor, "failed", "gpu", "no-answer", xstrdup("the module does not answer"), "");
	} else if (gpu.absent) {
		text = xasprintf("%s: %s", gpu.flags & INVPKG_GPU_INFO_JOBS ?
				 "jobs are counted, but not the units" : "nothing is counted",
				 gpu.reason);
		tell(doctor, doctor->gpu ? "failed" : "info", "gpu", "no-units", text,
		     gpu_fix(gpu.absent));
	} else {
		if (doctor->gpu && !doctor->broken)
			check_frame(doctor);
		tell(doctor, "ok", "gpu", "ok", xstrdup(doctor->gpu ? "the units can be counted" :
		     "the units can be counted if the self-check passes; --gpu runs it"), "");
	}
	invpkg_close(device);
}

int cmd_doctor(int argc, char **argv)
{
	struct doctor doctor = {};
	int loaded = 1;

	parse_options(&doctor_argp, argc, argv, &doctor);
	begin_output(&doctor);

	/* Only the kernel knows whether it will take the module. */
	if (!geteuid())
		loaded = invpkg_load(NULL);
	tell_system(&doctor);
	invpkg_diagnose(loaded < 0 ? loaded : 0, found, &doctor);
	if (!check_kbase(&doctor))
		check_gpu(&doctor);
	if (!loaded && !invpkg_unload())
		tell(&doctor, "warning", "module", "not-loaded",
		     xstrdup("the module is not loaded, so nothing is being counted"),
		     "run \"sudo modprobe invpkg\"; as root, invpkg does that when it needs to");

	end_output(&doctor);
	return doctor.broken ? EXIT_FAILURE : EXIT_SUCCESS;
}
