#include "runtime/run/vm/peek.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/bundle/carried.h"
#include "runtime/run/load/layout.h"
#include "runtime/system/kernel/access.h"

struct peek {
	const struct manifest *manifest;
	struct running_kernel kernel;
	const struct ntap_layout **layouts; /* NULL until asked for */
	int buffer, program;
	char *read; /* the buffer, mapped: a system call on a map makes the kernel skip kprobes */
};

struct peek *peek_new(const struct manifest *manifest, const struct plan *plan,
		      struct supply *supply)
{
	struct arena *arena = arena_new();
	struct peek *peek = NEW(
		arena, struct peek, manifest,
		{ arena, .types = kernel_types_of_running(choose_supply(arena, manifest, supply)) },
		arena_alloc(arena, manifest->layouts.count * sizeof(struct ntap_layout *)), -1, -1,
		MAP_FAILED);

	for (size_t i = 0; plan && i < manifest->layouts.count; i++)
		if (plan->layout_is_known[i])
			peek->layouts[i] = &plan->layouts[i];
	return peek;
}

void peek_free(struct peek *peek)
{
	if (!peek)
		return;
	if (peek->program >= 0)
		close(peek->program);
	if (peek->read != MAP_FAILED)
		munmap(peek->read, NTAP_STRING_BYTES);
	if (peek->buffer >= 0)
		close(peek->buffer);
	kernel_types_free(peek->kernel.types);
	arena_free(peek->kernel.arena);
}

/* Its arguments are an address, a size and a request. It gives what the kernel's helper does. */
static int load_program(int buffer)
{
	const uint8_t load = BPF_LDX | BPF_MEM | BPF_DW;
	const struct bpf_insn code[] = {
		{ load, BPF_REG_3, BPF_REG_1, .off = 0 },
		{ load, BPF_REG_2, BPF_REG_1, .off = 8 },
		{ load, BPF_REG_4, BPF_REG_1, .off = 16 },
		{ BPF_LD | BPF_DW, BPF_REG_6, BPF_PSEUDO_MAP_VALUE, .imm = buffer },
		{ 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, .src_reg = BPF_REG_6 },
		{ BPF_JMP | BPF_JLE, BPF_REG_2, .off = 1, .imm = NTAP_STRING_BYTES },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_2, .imm = NTAP_STRING_BYTES },

		{ BPF_JMP | BPF_JNE, BPF_REG_4, .off = 2, .imm = PEEK_BYTES },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ .code = BPF_JMP | BPF_EXIT },

		{ BPF_JMP | BPF_JNE, BPF_REG_4, .off = 2, .imm = PEEK_STRING },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel_str },
		{ .code = BPF_JMP | BPF_EXIT },

		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_task },
		{ BPF_STX | BPF_MEM | BPF_DW, BPF_REG_6, .src_reg = BPF_REG_0 },
		{ BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "ntap_peek", "GPL", code,
			     ARRAY_SIZE(code), NULL);
}

static bool prepare(struct peek *peek, struct error *error)
{
	LIBBPF_OPTS(bpf_map_create_opts, mappable, .map_flags = BPF_F_MMAPABLE);

	if (peek->program >= 0)
		return true;
	if (!check_privileges(error) || !check_lockdown(error))
		return false;
	if (peek->buffer < 0)
		peek->buffer = bpf_map_create(BPF_MAP_TYPE_ARRAY, "ntap_peek", sizeof(uint32_t),
					      NTAP_STRING_BYTES, 1, &mappable);
	if (peek->buffer >= 0 && peek->read == MAP_FAILED)
		peek->read = mmap(NULL, NTAP_STRING_BYTES, PROT_READ, MAP_SHARED, peek->buffer, 0);
	peek->program = peek->read == MAP_FAILED ? -1 : load_program(peek->buffer);
	return peek->program >= 0 ||
	       fail(error, "cannot read the kernel's memory: %s", strerror(errno));
}

/* An address in the kernel's half is a secret, and the message may end up in a report. */
static bool fail_to_read(int64_t address, struct error *error)
{
	if ((intptr_t)address < 0)
		return fail(error, "the kernel's memory could not be read there");
	return fail(error, "the kernel's memory at %#llx could not be read",
		    (unsigned long long)address);
}

bool peek_memory(struct peek *peek, int64_t address, size_t bytes, enum peek_request request,
		 void *to, struct error *error)
{
	const uint64_t arguments[] = { address, bytes, request };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = sizeof(arguments));

	if (!prepare(peek, error))
		return false;
	if (bytes > NTAP_STRING_BYTES || bpf_prog_test_run_opts(peek->program, &run) != 0 ||
	    (int)run.retval < 0)
		return fail_to_read(address, error);
	memcpy(to, peek->read, bytes);
	return true;
}

const struct ntap_layout *peek_layout(struct peek *peek, uint64_t index, struct error *error)
{
	struct ntap_layout answer = { 0 };

	if (index >= peek->manifest->layouts.count) {
		fail(error, "the bundle is corrupt: its bytecode names no layout");
		return NULL;
	}
	if (!peek->layouts[index] &&
	    layout_resolve(&peek->kernel, peek->manifest, peek->manifest->layouts.items[index],
			   &answer, error))
		peek->layouts[index] = arena_copy(peek->kernel.arena, &answer, sizeof(answer));
	return peek->layouts[index];
}
