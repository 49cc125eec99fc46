#include "runtime/run/trim/code.h"

enum {
	ARGUMENTS = 0x3e /* r1 to r5 */
};

bool takes_register(struct bpf_insn instruction)
{
	/* A swap of bytes has the direction in that bit. */
	return BPF_SRC(instruction.code) == BPF_X &&
	       (is_jump(instruction) ||
		(is_arithmetic(instruction) && BPF_OP(instruction.code) != BPF_END));
}

static bool is_atomic(struct bpf_insn instruction)
{
	return BPF_CLASS(instruction.code) == BPF_STX && BPF_MODE(instruction.code) == BPF_ATOMIC;
}

register_set registers_read(struct bpf_insn instruction)
{
	register_set first = 1 << instruction.dst_reg, second = 1 << instruction.src_reg;

	if (instruction.code == CALL)
		return ARGUMENTS;
	if (instruction.code == EXIT)
		return 1 << BPF_REG_0;
	if (instruction.code == GOTO || instruction.code == WIDE_LOAD)
		return 0;
	if (is_atomic(instruction) && instruction.imm == BPF_CMPXCHG)
		return first | second | 1 << BPF_REG_0;
	if (BPF_CLASS(instruction.code) == BPF_LDX)
		return second;
	if (is_arithmetic(instruction) && BPF_OP(instruction.code) == BPF_MOV)
		first = 0;
	return takes_register(instruction) || BPF_CLASS(instruction.code) == BPF_STX
		       ? first | second
		       : first;
}

register_set registers_written(struct bpf_insn instruction)
{
	if (instruction.code == CALL)
		return ARGUMENTS | 1 << BPF_REG_0;
	if (is_atomic(instruction) && instruction.imm & BPF_FETCH)
		return 1 << (instruction.imm == BPF_CMPXCHG ? BPF_REG_0 : instruction.src_reg);
	if (is_arithmetic(instruction) || BPF_CLASS(instruction.code) == BPF_LDX ||
	    instruction.code == WIDE_LOAD)
		return 1 << instruction.dst_reg;
	return 0;
}

uint32_t code_target(const struct code *code, uint32_t position)
{
	struct bpf_insn instruction = code->at[position];

	if (is_own_call(instruction))
		return position + 1 + instruction.imm;
	return is_jump(instruction) ? position + 1 + instruction.off : NOWHERE;
}

uint32_t code_sequel(const struct code *code, uint32_t position)
{
	uint8_t operation = code->at[position].code;

	if (operation == GOTO || operation == EXIT)
		return NOWHERE;
	return position + (operation == WIDE_LOAD ? 2 : 1);
}

void code_remove(struct code *code, uint32_t position)
{
	code->is_gone[position] = true;
	if (code->at[position].code == WIDE_LOAD)
		code->is_gone[position + 1] = true;
}
