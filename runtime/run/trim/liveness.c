/* Removes the instructions whose results nothing uses. */
#include "runtime/run/trim/code.h"

static bool only_gives_result(struct bpf_insn instruction)
{
	return is_arithmetic(instruction) || instruction.code == WIDE_LOAD ||
	       BPF_CLASS(instruction.code) == BPF_LDX;
}

/* `needed` has, for each position, the registers whose values matter as it is reached. */
static register_set needed_after(const struct code *code, const register_set *needed,
				 uint32_t position)
{
	uint32_t sequel = code_sequel(code, position);

	return (sequel == NOWHERE ? 0 : needed[sequel]) |
	       (is_jump(code->at[position]) ? needed[code_target(code, position)] : 0);
}

static bool is_in_vain(const struct code *code, const register_set *needed, uint32_t position)
{
	return only_gives_result(code->at[position]) &&
	       !(registers_written(code->at[position]) & needed_after(code, needed, position));
}

/* The second half of a wide load has no operation. */
static bool is_present(const struct code *code, uint32_t position)
{
	return !code->is_gone[position] && code->at[position].code;
}

static register_set needed_before(const struct code *code, const register_set *needed,
				  uint32_t position)
{
	struct bpf_insn instruction = code->at[position];

	if (!is_present(code, position) || is_in_vain(code, needed, position))
		return needed[position + 1];
	return (needed_after(code, needed, position) & ~registers_written(instruction)) |
	       registers_read(instruction);
}

void remove_unused_results(struct code *code)
{
	register_set *needed = arena_alloc(code->arena, (code->count + 1) * sizeof(*needed));
	bool has_changed;

	do {
		has_changed = false;
		for (uint32_t position = code->count; position-- > 0;) {
			register_set before = needed_before(code, needed, position);

			has_changed |= before != needed[position];
			needed[position] = before;
		}
	} while (has_changed);
	for (uint32_t position = 0; position < code->count; position++)
		if (is_present(code, position) && is_in_vain(code, needed, position))
			code_remove(code, position);
}
