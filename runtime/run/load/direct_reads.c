#include "runtime/run/load/direct_reads.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "runtime/bpf/blank_abi.h"

#define SET(number, value) { BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = (number), .imm = (value) }

/* As ntap_load_or_zero() has it. */
static const struct bpf_insn blank[] = { SET(0, NTAP_DIRECT_READ_TAG), SET(0, 0), SET(0, 0) };

/* From the address in r1 to the word in r0. */
static void write_load(struct direct_reads reads, void *to)
{
	const struct bpf_insn load[ARRAY_SIZE(blank)] = {
		SET(2, (int32_t)reads.type_id),
		{ BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_KFUNC_CALL,
		  .imm = (int32_t)reads.cast_id },
		{ .code = BPF_LDX | BPF_MEM | BPF_DW },
	};

	memcpy(to, load, sizeof(load));
}

static bool is_allowed(struct direct_reads reads, enum bpf_prog_type kind)
{
	struct bpf_insn trial[] = { SET(1, 0),
				    [1 + ARRAY_SIZE(blank)] = { .code = BPF_JMP | BPF_EXIT } };

	write_load(reads, &trial[1]);

	int program = bpf_prog_load(kind, NULL, "GPL", trial, ARRAY_SIZE(trial), NULL);

	if (program >= 0)
		close(program);
	return program >= 0;
}

struct direct_reads direct_reads_find(struct kernel_types *types)
{
	const struct btf *btf = kernel_btf_is_supplied(types, KERNEL_PROPER)
					? NULL
					: kernel_btf(types, KERNEL_PROPER);
	int cast_id = btf ? btf__find_by_name_kind(btf, "bpf_rdonly_cast", BTF_KIND_FUNC) : -1;
	int type_id = btf ? btf__find_by_name_kind(btf, "__kernel_timespec", BTF_KIND_STRUCT) : -1;
	struct direct_reads reads = { cast_id, type_id };

	if (cast_id > 0 && type_id > 0 && is_allowed(reads, BPF_PROG_TYPE_KPROBE) &&
	    is_allowed(reads, BPF_PROG_TYPE_RAW_TRACEPOINT) &&
	    is_allowed(reads, BPF_PROG_TYPE_PERF_EVENT))
		return reads;
	return (struct direct_reads){ 0 };
}

void direct_read_fill_in(struct direct_reads reads, struct bpf_insn *code, size_t count)
{
	static const struct bpf_insn zero[ARRAY_SIZE(blank)] = { SET(0, 0), NO_INSTRUCTION,
								 NO_INSTRUCTION };

	if (count < ARRAY_SIZE(blank) || memcmp(code, blank, sizeof(blank)) != 0)
		return;
	if (reads.cast_id)
		write_load(reads, code);
	else
		memcpy(code, zero, sizeof(zero));
}
