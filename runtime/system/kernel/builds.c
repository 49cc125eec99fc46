#include "runtime/system/kernel/builds.h"

#include <bpf/bpf.h>
#include <elf.h>
#include <fnmatch.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/system/kernel/kallsyms.h"
#include "runtime/system/kernel/types.h"
#include "runtime/system/user/build_id.h"

enum {
	MAX_NOTE_BYTES = 1 << 16,
	FUNCTIONS_FOR_EACH_STRAY = 500,
};

static uint64_t padded(uint32_t size)
{
	return (size + 3ULL) & ~3ULL;
}

const char *running_build_id(struct arena *arena, const char *module)
{
	const char *id = "", *path = "/sys/kernel/notes";
	struct text notes = { 0 };
	Elf32_Nhdr note;

	if (!same(module, KERNEL_PROPER))
		path = arena_printf(arena, "/sys/module/%s/notes/.note.gnu.build-id", module);
	file_read(path, MAX_NOTE_BYTES, &notes, &(struct error){ 0 });
	for (uint64_t at = 0; at + sizeof(note) <= notes.length;) {
		memcpy(&note, notes.bytes + at, sizeof(note));

		uint64_t name = at + sizeof(note), contents = name + padded(note.n_namesz);

		at = contents + padded(note.n_descsz);
		if (at <= notes.length && note.n_type == NT_GNU_BUILD_ID &&
		    same(notes.bytes + name, ELF_NOTE_GNU))
			id = user_hex(arena, notes.bytes + contents, (ssize_t)note.n_descsz);
	}
	text_free(&notes);
	return id;
}

/* The kernel may drop, or not list, what runs only when a driver that is built in is unloaded. */
static bool may_be_unlisted(const char *function)
{
	return fnmatch("*@(exit|fini|cleanup|remove|unreg|unload|term)*", function, FNM_EXTMATCH) ==
	       0;
}

static bool has_these_functions(struct arena *arena, const struct btf *btf, struct error *why)
{
	const struct kallsyms *symbols = kallsyms_read(arena, RUNNING_KALLSYMS, why);
	const char *example = NULL;
	size_t count = 0, strays = 0;

	if (!symbols || !kallsyms_named(symbols, "_stext")) /* a container may mask the list */
		return true;
	for (uint32_t id = 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		const char *name = btf__name_by_offset(btf, type->name_off) ?: "";

		count += btf_is_func(type);
		if (btf_is_func(type) && !kallsyms_named(symbols, name) && !may_be_unlisted(name)) {
			example = name;
			strays++;
		}
	}
	return strays <= count / FUNCTIONS_FOR_EACH_STRAY ||
	       fail(why, "this kernel lacks %zu of the %zu functions there, such as %s", strays,
		    count, example);
}

/* False if it cannot be tried, as without privileges. */
static bool read_own_task(uint32_t offset, uint32_t *word)
{
	const struct bpf_insn code[] = {
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_task },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_3, .src_reg = BPF_REG_0 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_3, .imm = (int32_t)offset },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = -8 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_2, .imm = sizeof(*word) },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0, BPF_REG_10, .off = -8 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_test_run_opts, run);
	int program = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "ntap_own_task", "GPL", code,
				    ARRAY_SIZE(code), NULL);

	if (program < 0)
		return false;

	bool has_run = bpf_prog_test_run_opts(program, &run) == 0;

	close(program);
	*word = run.retval;
	return has_run;
}

/* A task's name lies deep in a struct that many of the kernel's options add to. */
static bool has_this_task(const struct btf *btf, struct error *why)
{
	int task = btf__find_by_name_kind(btf, "task_struct", BTF_KIND_STRUCT);
	struct kernel_member name;
	char own[16] = "";
	uint32_t found;

	if (task < 0 || !kernel_find_member((struct kernel_type){ btf, task }, "comm", &name))
		return fail(why, "it has no struct task_struct, so it is no kernel's");
	prctl(PR_GET_NAME, own);
	return !read_own_task(name.bit_offset / 8, &found) ||
	       strncmp(own, (const char *)&found, sizeof(found)) == 0 ||
	       fail(why, "struct task_struct has another layout there");
}

static enum build_verdict judge(struct arena *arena, const struct supplied_types *types,
				const struct btf *btf, struct error *why)
{
	const char *running = running_build_id(arena, types->module);

	if (types->build_id[0] && running[0]) {
		fail(why, "its build-id is %s, and %s is running", types->build_id, running);
		return same(types->build_id, running) ? BUILD_IS_SAME : BUILD_DIFFERS;
	}
	if (same(types->module, KERNEL_PROPER) &&
	    !(has_this_task(btf, why) && has_these_functions(arena, btf, why)))
		return BUILD_DIFFERS;
	return BUILD_IS_PLAUSIBLE;
}

enum build_verdict compare_with_running(const struct supplied_types *types, const struct btf *btf,
					struct error *error)
{
	struct arena *arena = arena_new();
	struct error why;
	enum build_verdict verdict = judge(arena, types, btf, &why);
	bool is_kernel = same(types->module, KERNEL_PROPER);

	if (verdict == BUILD_DIFFERS) {
		fail(error, "%s is of another build than %s%s: %s", types->origin,
		     is_kernel ? "this kernel" : "the loaded module ",
		     is_kernel ? "" : types->module, why.cause);
		with_help(error, "give --btf the files of the very build that runs; 'uname -rv' "
				 "says which that is");
	}
	arena_free(arena);
	return verdict;
}
