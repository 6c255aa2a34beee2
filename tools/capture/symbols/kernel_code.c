// SPDX-License-Identifier: GPL-2.0
/* Keeps the symbols of the kernel, of its modules and of BPF programs up to date. */
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "kallsyms.h"
#include "kernel_code.h"
#include "kernel_modules.h"
#include "spaces.h"

/* The verifier's limit on the functions of one program. */
#define BPF_MAX_FUNCTIONS	256
/*
 * BPF programs are kept as the mapped areas of this made-up process. Each area's @module
 * is the number of the program's name in @bpf_names.
 */
#define BPF_SPACE		0

struct kernel_code {
	struct symbols own;
	struct kernel_modules modules;
	struct spaces bpf;
	struct names bpf_names;
	/*
	 * Two thirds of /proc/kallsyms lie between the kernel's own code and its modules', and
	 * many recordings need no module's name. So the file waits here, open after the kernel's
	 * own code, until a sample falls outside that or another module is loaded.
	 */
	FILE *unread;
};

/* One pass through /proc/kallsyms. */
struct pass {
	struct kernel_code *code;
	/* This is the first pass, and it has not yet reached the end of the kernel's own code. */
	bool wants_own;
	/* From the start of each BPF function to its size, which kallsyms does not give. */
	struct index bpf_sizes;
	/* The module of the last symbol, which is mostly that of the next. */
	char module_name[80];
	struct kernel_module *module;
};

static int call_bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static void read_bpf_program(struct index *sizes, uint32_t id)
{
	uint64_t starts[BPF_MAX_FUNCTIONS] = {};
	uint32_t lengths[BPF_MAX_FUNCTIONS] = {};
	struct bpf_prog_info info = {
		.nr_jited_ksyms = BPF_MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_func_lens = BPF_MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)lengths,
	};
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	fd = call_bpf(BPF_PROG_GET_FD_BY_ID, &attr);
	if (fd < 0)
		return;
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	call_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	for (size_t i = 0; i < BPF_MAX_FUNCTIONS && starts[i] && lengths[i]; i++)
		index_set(sizes, 0, starts[i], lengths[i]);
	close(fd);
}

static void read_bpf_sizes(struct index *sizes)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	for (; !call_bpf(BPF_PROG_GET_NEXT_ID, &attr); attr.start_id = attr.next_id)
		read_bpf_program(sizes, attr.next_id);
}

/* The kernel's own symbols are in order. What follows _etext was freed after boot. */
static void take_own_symbol(struct pass *pass, uint64_t address, const char *name)
{
	struct symbols *own = &pass->code->own;

	for (size_t i = own->count; i-- && own->list[i].start < address && !own->list[i].end;)
		own->list[i].end = address;
	if (!strcmp(name, KALLSYMS_END))
		pass->wants_own = false;
	else
		symbols_add_label(own, name, address, 0);
}

static void take_symbol(uint64_t address, const char *name, const char *module, void *data)
{
	struct pass *pass = data;

	if (!module) {
		if (pass->wants_own)
			take_own_symbol(pass, address, name);
		return;
	}
	if (!strcmp(module, "[bpf]")) {
		kernel_code_bpf(pass->code, address, index_get(&pass->bpf_sizes, 0, address),
				name);
		return;
	}
	if (strcmp(module, pass->module_name) != 0) {
		*(char *)mempcpy(pass->module_name, module,
				 strnlen(module, sizeof(pass->module_name) - 1)) = '\0';
		pass->module = kernel_modules_fresh(&pass->code->modules, module);
	}
	if (pass->module)
		symbols_add_label(&pass->module->symbols, name, address, 0);
}

static FILE *open_kallsyms(const struct kernel_code *code)
{
	char *path = xasprintf("%s/proc/kallsyms", code->modules.root);
	FILE *file = fopen(path, "re");

	free(path);
	return file;
}

/* Read the symbols of the fresh modules, and of the BPF programs whose sizes @pass has. */
static void read_modules(struct pass *pass, uint64_t oldest_ns)
{
	struct kernel_code *code = pass->code;
	FILE *file = code->unread ?: open_kallsyms(code);

	code->unread = NULL;
	if (file) {
		kallsyms_read(file, take_symbol, pass);
		kallsyms_read(file, take_symbol, pass);
		fclose(file);
	}
	kernel_modules_settle(&code->modules);
	/* The symbols count only for a module that is still the same one after the reading. */
	kernel_modules_look(&code->modules, oldest_ns);
}

struct kernel_code *kernel_code_open(const char *root, bool follows_bpf)
{
	struct kernel_code *code = xcalloc(1, sizeof(*code));
	struct pass pass = { .code = code, .wants_own = true };

	code->modules.root = root;
	kernel_modules_look(&code->modules, 0);
	if (follows_bpf)
		read_bpf_sizes(&pass.bpf_sizes);
	code->unread = open_kallsyms(code);
	kallsyms_read(code->unread, take_symbol, &pass);
	symbols_finish(&code->own);
	pass.wants_own = false;
	/* A BPF program takes its name with it when it is unloaded, so those cannot wait. */
	if (code->own.count && pass.bpf_sizes.used)
		read_modules(&pass, 0);
	index_free(&pass.bpf_sizes);
	return code;
}

void kernel_code_close(struct kernel_code *code)
{
	if (!code)
		return;
	if (code->unread)
		fclose(code->unread);
	symbols_free(&code->own);
	kernel_modules_free(&code->modules);
	spaces_free(&code->bpf);
	names_free(&code->bpf_names);
	free(code);
}

void kernel_code_look(struct kernel_code *code, uint64_t oldest_ns)
{
	uint64_t digest = code->modules.digest;

	if (!code->own.count || !kernel_modules_look(&code->modules, oldest_ns))
		return;
	if (code->unread && digest == code->modules.digest)
		return;
	/* What the open file has buffered may be older than the change. */
	if (code->unread)
		fclose(code->unread);
	code->unread = NULL;
	read_modules(&(struct pass){ .code = code }, oldest_ns);
}

void kernel_code_bpf(struct kernel_code *code, uint64_t start, uint64_t size, const char *name)
{
	struct area area = { .start = start, .end = start + size };

	if (area.start >= area.end)
		return;
	if (name)
		area.module = names_add(&code->bpf_names, name);
	spaces_map(&code->bpf, BPF_SPACE, &area);
}

void kernel_code_forget_bpf(struct kernel_code *code)
{
	spaces_forget(&code->bpf, BPF_SPACE);
}

struct kernel_function kernel_code_find(struct kernel_code *code, uint64_t address, uint64_t time_ns)
{
	const struct symbol *symbol = symbols_find(&code->own, address);
	enum unnamed why = code->own.count ? UNNAMED_UNLISTED : UNNAMED_HIDDEN;
	const struct area *area;

	if (symbol)
		return (struct kernel_function){ "[kernel]", symbol->name, .start = symbol->start };
	area = spaces_find(&code->bpf, BPF_SPACE, address);
	if (area)
		return (struct kernel_function){
			.module = "[bpf]", .name = names_text(&code->bpf_names, area->module)
		};
	if (code->unread && code->own.count)
		read_modules(&(struct pass){ .code = code }, 0);
	for (size_t i = 0; i < code->modules.count; i++) {
		const struct kernel_module *module = &code->modules.list[i];
		bool there = time_ns >= module->from_ns && time_ns <= module->until_ns;

		symbol = symbols_find(&module->symbols, address);
		if (there && symbol)
			return (struct kernel_function){ .module = module->name, .name = symbol->name };
		if (!there && (symbol || address - module->base < module->size))
			why = UNNAMED_MODULE_CHANGE;
	}
	return (struct kernel_function){ .module = "[kernel]", .why = why };
}
