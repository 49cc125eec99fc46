#include "runtime/run/load/blanks.h"

#include "runtime/bpf/blank_abi.h"

static const struct bpf_insn nothing = NO_INSTRUCTION;

struct filling {
	struct bpf_insn first, second;
};

/* For operations that change nothing when the operand is 0. */
static struct bpf_insn apply(uint8_t operation, uint8_t target, int64_t operand)
{
	return operand ? (struct bpf_insn){ BPF_ALU64 | operation | BPF_K, target,
					    .imm = (int32_t)operand }
		       : nothing;
}

static struct filling set(uint8_t target, int64_t value)
{
	return (struct filling){ { BPF_LD | BPF_IMM | BPF_DW, target, .imm = (int32_t)value },
				 { .imm = (int32_t)(value >> 32) } };
}

/* A parameter that this kernel lacks, or that is in no register, reads as 0. */
static struct filling load_parameter(uint8_t target, int64_t position, bool is_in_registers)
{
	static const int x86_words[] = { 14, 13, 12, 11, 9, 8 }; /* of struct pt_regs */

	if (position < 0 || (is_in_registers && position >= (int64_t)ARRAY_SIZE(x86_words)))
		return set(target, 0);
	if (is_in_registers && same(NATIVE_ARCH, "x86_64"))
		position = x86_words[position];
	return (struct filling){ { BPF_LDX | BPF_MEM | BPF_DW, target, target,
				   .off = (int16_t)(8 * position) },
				 nothing };
}

static struct filling cut(uint8_t target, int left, int right, bool is_signed)
{
	if (!is_signed && left == right && left == 32)
		return (struct filling){ { BPF_ALU | BPF_MOV | BPF_X, target, .src_reg = target },
					 nothing };
	if (!is_signed && left == right && left > 32 && left < 64)
		return (struct filling){ apply(BPF_AND, target, (int64_t)(~0ULL >> left)),
					 nothing };
	return (struct filling){ apply(BPF_LSH, target, left),
				 apply(is_signed ? BPF_ARSH : BPF_RSH, target, right) };
}

static struct filling filling_for(enum ntap_blank kind, uint8_t target, struct ntap_layout layout)
{
	int before = (int)ntap_bytes_before(layout.value, ntap_member_bytes(layout.bytes));

	switch (kind) {
	case NTAP_BLANK_ADD:
		return (struct filling){ apply(BPF_ADD, target, layout.value), nothing };
	case NTAP_BLANK_ADD_WORD:
		return (struct filling){ apply(BPF_ADD, target, layout.value - before), nothing };
	case NTAP_BLANK_CUT:
	case NTAP_BLANK_CUT_SIGNED:
		return cut(target, layout.left - 8 * before, layout.right,
			   kind == NTAP_BLANK_CUT_SIGNED);
	case NTAP_BLANK_LISTED:
	case NTAP_BLANK_IN_REGISTERS:
		return load_parameter(target, layout.value, kind == NTAP_BLANK_IN_REGISTERS);
	default:
		return set(target, layout.value);
	}
}

static void fill_in(const struct manifest *manifest, const struct plan *plan, size_t first_handler,
		    struct bpf_insn code[2])
{
	uint32_t number = (uint32_t)code[1].imm - NTAP_BLANK(0, 0);
	uint32_t kind = number / NTAP_MAX_LAYOUTS, index = number % NTAP_MAX_LAYOUTS;
	uint8_t target = code[0].dst_reg;
	struct filling filling;

	if (code[0].code != (BPF_ALU64 | BPF_MOV | BPF_X) || code[0].src_reg != target ||
	    code[1].code != (BPF_ALU64 | BPF_XOR | BPF_K))
		return;
	if (kind == NTAP_BLANK_ENABLED && first_handler + index < manifest->handlers.count)
		filling = set(target, plan->handler_is_enabled[first_handler + index]);
	else if (kind < NTAP_BLANK_ENABLED && index < manifest->layouts.count)
		filling = filling_for(kind, target, plan->layouts[index]);
	else
		return;
	code[0] = filling.first;
	code[1] = filling.second;
}

void blanks_fill_in(const struct manifest *manifest, const struct plan *plan, int64_t site,
		    struct bpf_insn *code, size_t count)
{
	size_t first_handler = 0;

	while (first_handler < manifest->handlers.count &&
	       manifest->handlers.items[first_handler]->site != site)
		first_handler++;
	for (size_t at = 0; at + 2 <= count; at++) {
		fill_in(manifest, plan, first_handler, code + at);
		direct_read_fill_in(plan->direct_reads, code + at, count - at);
	}
}
