#include "runtime/run/load/tailor.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>

#include "runtime/run/load/blanks.h"
#include "runtime/run/load/fentry.h"
#include "runtime/run/trim/trim.h"

/* libbpf's section handlers belong to the process, and so does this. */
static struct {
	const struct manifest *manifest;
	const struct plan *plan;
} run;

static int64_t site_of(const struct bpf_program *program)
{
	static const char lead[] = "site_";
	const char *name = bpf_program__name(program);
	uint64_t site = strncmp(name, lead, strlen(lead)) == 0
				? strtoull(name + strlen(lead), NULL, 10)
				: UINT64_MAX;

	return site < run.manifest->sites.count ? (int64_t)site : -1;
}

/* Before it loads a program, libbpf freezes the sections that programs may only read. */
static struct data_section *read_section(struct arena *arena, int descriptor)
{
	struct data_section *section = NEW(arena, struct data_section, .descriptor = descriptor);
	struct bpf_map_info info = { 0 };

	if (bpf_obj_get_info_by_fd(descriptor, &info, &(uint32_t){ sizeof(info) }) != 0 ||
	    info.type != BPF_MAP_TYPE_ARRAY)
		return section;
	section->size = info.value_size;
	if (info.map_flags & BPF_F_RDONLY_PROG) {
		char *bytes = arena_alloc(arena, info.value_size);

		if (bpf_map_lookup_elem(descriptor, &(uint32_t){ 0 }, bytes) == 0)
			section->frozen = bytes;
	}
	return section;
}

static section_list sections_of(struct arena *arena, const struct bpf_insn *code, size_t count)
{
	section_list sections = { 0 };
	number_list descriptors = { 0 };

	for (size_t i = 0; i < count; i++)
		if (code[i].code == (BPF_LD | BPF_IMM | BPF_DW) &&
		    code[i].src_reg == BPF_PSEUDO_MAP_VALUE)
			PUSH_ONCE(arena, descriptors, code[i].imm);
	EACH (descriptor, descriptors)
		PUSH(arena, sections, read_section(arena, (int)descriptor));
	return sections;
}

/*
 * A record of a function or of a line begins with the position from which it holds, and it goes
 * with the last of its instructions. libbpf has made the records for this program alone.
 */
static uint32_t move_records(const void *records, uint32_t count, size_t record_bytes,
			     const uint32_t *moved, uint32_t length)
{
	char *bytes = (char *)records;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t *record = (uint32_t *)(bytes + i * record_bytes);
		uint32_t end = i + 1 < count ? record[record_bytes / sizeof(*record)] : length;

		if (*record >= end || end > length || moved[*record] == moved[end])
			continue;
		*record = moved[*record];
		memmove(bytes + kept++ * record_bytes, record, record_bytes);
	}
	return kept;
}

static int tailor(struct bpf_program *program, struct bpf_prog_load_opts *how, long type)
{
	struct arena *arena = arena_new();
	int64_t site = site_of(program);
	uint32_t count = bpf_program__insn_cnt(program);
	struct bpf_insn *code =
		arena_copy(arena, bpf_program__insns(program), count * sizeof(*code));

	blanks_fill_in(run.manifest, run.plan, site, code, count);

	const uint32_t *moved = trim(arena, code, count, sections_of(arena, code, count));

	if (moved) {
		how->func_info_cnt = move_records(how->func_info, how->func_info_cnt,
						  how->func_info_rec_size, moved, count);
		how->line_info_cnt = move_records(how->line_info, how->line_info_cnt,
						  how->line_info_rec_size, moved, count);
		count = moved[count];
	}

	int status = bpf_program__set_insns(program, code, count);

	arena_free(arena);
	if (type == BPF_PROG_TYPE_TRACING && !fentry_aim(site, how))
		return -EINVAL;
	return status;
}

static void handle(const char *section, enum bpf_prog_type type, enum bpf_attach_type attach_type)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, how, .cookie = type, .prog_prepare_load_fn = tailor);

	libbpf_register_prog_handler(section, type, attach_type, &how);
}

void tailor_to(const struct manifest *manifest, const struct plan *plan)
{
	bool is_first = !run.manifest;

	run.manifest = manifest;
	run.plan = plan;
	if (!is_first) /* they stay for good: libbpf 1.1 frees its list twice if it is emptied */
		return;
	handle("fentry/", BPF_PROG_TYPE_TRACING, BPF_TRACE_FENTRY);
	handle("fexit/", BPF_PROG_TYPE_TRACING, BPF_TRACE_FEXIT);
	handle("raw_tp", BPF_PROG_TYPE_RAW_TRACEPOINT, 0);
	handle("kprobe", BPF_PROG_TYPE_KPROBE, 0);
	handle("uprobe", BPF_PROG_TYPE_KPROBE, 0);
	handle("perf_event", BPF_PROG_TYPE_PERF_EVENT, 0);
}
