#include "runtime/run/load/fentry.h"

#include <errno.h>
#include <unistd.h>

#include "runtime/run/load/layout.h"

struct module_btf {
	const char *name;
	int descriptor;
};

/* libbpf's section handlers belong to the process, and so does this. */
static struct {
	struct arena *arena;
	const struct manifest *manifest;
	const struct plan *plan;
	LIST(struct module_btf) modules;
} aim;

static int open_module_btf(const char *module)
{
	for (uint32_t id = 0; bpf_btf_get_next_id(id, &id) == 0;) {
		char name[64] = "";
		struct bpf_btf_info info = { .name = (uintptr_t)name, .name_len = sizeof(name) };
		uint32_t size = sizeof(info);
		int descriptor = bpf_btf_get_fd_by_id(id);

		if (descriptor < 0)
			continue;
		if (bpf_obj_get_info_by_fd(descriptor, &info, &size) == 0 && info.kernel_btf &&
		    same(name, module))
			return descriptor;
		close(descriptor);
	}
	return -1;
}

/* 0 stands for the kernel proper. */
static int btf_descriptor(const char *module)
{
	if (same(module, KERNEL_PROPER))
		return 0;
	EACH (known, aim.modules)
		if (same(known.name, module))
			return known.descriptor;

	struct module_btf opened = { module, open_module_btf(module) };

	PUSH(aim.arena, aim.modules, opened);
	return opened.descriptor;
}

bool fentry_aim(int64_t site, struct bpf_prog_load_opts *how)
{
	const struct probe_target *target = site < 0 ? NULL : aim.plan->target_of_site[site];

	if (!target || !target->module)
		return false;
	how->attach_btf_obj_fd = btf_descriptor(target->module);
	how->attach_btf_id = target->btf_id;
	return true;
}

void fentry_begin(const struct manifest *manifest, const struct plan *plan)
{
	aim = (__typeof__(aim)){ arena_new(), .manifest = manifest, .plan = plan };
}

void fentry_end(void)
{
	EACH (module, aim.modules)
		if (module.descriptor >= 0)
			close(module.descriptor);
	arena_free(aim.arena);
}

static bool try_loading(const struct probe_target *target, int64_t site, char *log, size_t log_size)
{
	uint32_t words = site_words(aim.manifest, aim.plan->layouts, site);
	struct bpf_insn code[MAX_LISTED_ARGUMENTS + 2];
	size_t length = 0;
	LIBBPF_OPTS(bpf_prog_load_opts, how, .attach_btf_id = target->btf_id,
		    .attach_btf_obj_fd = btf_descriptor(target->module), .log_buf = log,
		    .log_size = log_size, .log_level = 1,
		    .expected_attach_type = aim.manifest->sites.items[site]->is_return
						    ? BPF_TRACE_FEXIT
						    : BPF_TRACE_FENTRY);

	for (int word = 0; word < MAX_LISTED_ARGUMENTS; word++)
		if (words >> word & 1)
			code[length++] = (struct bpf_insn){ BPF_LDX | BPF_MEM | BPF_DW,
							    .src_reg = BPF_REG_1, .off = 8 * word };
	code[length++] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K };
	code[length++] = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };

	int descriptor = bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "GPL", code, length, &how);

	if (descriptor >= 0)
		close(descriptor);
	return descriptor >= 0;
}

static const char *in_plain_words(const char *log)
{
	static const struct {
		const char *phrase, *meaning;
	} objections[] = {
		{ "variable args", "it is variadic" },
		{ "arguments. Too many", "it has too many parameters" },
		{ "return type", "it returns a struct" },
		{ "is unsupported", "it takes a struct by value" },
		{ "invalid bpf_context access",
		  "the verifier does not know the type of what is read" },
		{ "noreturn", "it never returns" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(objections); i++)
		if (strstr(log, objections[i].phrase))
			return objections[i].meaning;
	return NULL;
}

const char *fentry_objection(struct arena *arena, const struct probe_target *target)
{
	char log[8192] = "";

	if (btf_descriptor(target->module) < 0)
		return "it takes CAP_SYS_ADMIN to open a module's BTF";
	EACH (site, target->sites)
		if (!try_loading(target, site, log, sizeof(log)))
			return in_plain_words(log) ?: arena_strdup(arena, strerror(errno));
	return NULL;
}
