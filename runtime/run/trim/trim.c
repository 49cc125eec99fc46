#include "runtime/run/trim/code.h"

/* Anything else is malformed, or is nothing that ntap's compiler writes. */
static bool is_familiar(struct bpf_insn instruction)
{
	if (instruction.dst_reg >= REGISTERS || instruction.src_reg >= REGISTERS)
		return false;
	if (BPF_CLASS(instruction.code) == BPF_LD)
		return instruction.code == WIDE_LOAD && instruction.src_reg <= BPF_PSEUDO_MAP_VALUE;
	if (is_jump(instruction) && BPF_OP(instruction.code) == BPF_JA)
		return instruction.code == GOTO;
	return !is_jump(instruction) || BPF_OP(instruction.code) <= BPF_JSLE;
}

static bool begins_instruction(const struct code *code, uint32_t position)
{
	return position < code->count && code->at[position].code;
}

/* Returns whether every way through the code leads to instructions that are understood. */
static bool find_targets(struct code *code)
{
	for (uint32_t position = 0; position < code->count; position++) {
		struct bpf_insn instruction = code->at[position];
		uint32_t sequel = code_sequel(code, position), target = code_target(code, position);

		if (!is_familiar(instruction) ||
		    (sequel != NOWHERE && !begins_instruction(code, sequel)))
			return false;
		if (instruction.code == WIDE_LOAD && code->at[++position].code)
			return false;
		if (!is_jump(instruction) && !is_own_call(instruction))
			continue;
		if (!begins_instruction(code, target))
			return false;
		code->is_target[target] = true;
	}
	return code->count > 0;
}

/*
 * Removes the jumps that have nothing left to jump over. The last jump of a loop may be one, and
 * Linux 6.1 refuses a loop that has none; so within loops they stay, for the verifier to take out.
 */
static void remove_idle_jumps(struct code *code)
{
	uint32_t next_present = code->count, loop_start = NOWHERE;

	for (uint32_t position = code->count; position-- > 0;) {
		uint32_t target = code_target(code, position);

		if (code->is_gone[position])
			continue;
		if (is_jump(code->at[position]) && target <= position && target < loop_start)
			loop_start = target;
		if (is_jump(code->at[position]) && position < loop_start && target <= next_present)
			code_remove(code, position);
		else
			next_present = position;
	}
}

static const uint32_t *close_gaps(struct code *code)
{
	uint32_t *moved = arena_alloc(code->arena, (code->count + 1) * sizeof(*moved));

	for (uint32_t position = 0; position < code->count; position++)
		moved[position + 1] = moved[position] + !code->is_gone[position];
	for (uint32_t position = 0; position < code->count; position++) {
		struct bpf_insn instruction = code->at[position];
		uint32_t target = code_target(code, position);

		if (code->is_gone[position])
			continue;
		if (is_own_call(instruction))
			instruction.imm = (int32_t)(moved[target] - moved[position + 1]);
		else if (is_jump(instruction))
			instruction.off = (int16_t)(moved[target] - moved[position + 1]);
		code->at[moved[position]] = instruction;
	}
	return moved;
}

const uint32_t *trim(struct arena *arena, struct bpf_insn *instructions, uint32_t count,
		     section_list sections)
{
	struct code code = { arena, instructions, count, .is_gone = arena_alloc(arena, count),
			     .is_target = arena_alloc(arena, count) };

	if (!find_targets(&code))
		return NULL;
	fold_constants(&code, sections);
	remove_unused_results(&code);
	remove_idle_jumps(&code);
	remove_unused_results(&code); /* those that only the jumps needed */
	return close_gaps(&code);
}
