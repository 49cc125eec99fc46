/* Finds the registers whose values are the same on every way to an instruction, and uses them. */
#include <string.h>

#include "runtime/run/trim/code.h"

/* A number, or an offset into a section. */
struct value {
	bool is_known;
	const struct data_section *section;
	uint64_t number;
};

struct registers {
	struct value of[REGISTERS];
};

struct search {
	struct code *code;
	section_list sections;
	struct registers **at_target; /* NULL while no way leads there */
	LIST(uint32_t) pending;
};

enum verdict {
	MAY_JUMP,
	ALWAYS_JUMPS,
	NEVER_JUMPS,
};

static const struct value unknown;

static struct value number(uint64_t known)
{
	return (struct value){ true, .number = known };
}

static bool is_number(struct value value)
{
	return value.is_known && !value.section;
}

static bool is_narrow(struct bpf_insn instruction)
{
	return BPF_CLASS(instruction.code) == BPF_ALU || BPF_CLASS(instruction.code) == BPF_JMP32;
}

static uint64_t to_width(struct bpf_insn instruction, uint64_t wide)
{
	return is_narrow(instruction) ? (uint32_t)wide : wide;
}

static int64_t to_signed(struct bpf_insn instruction, uint64_t wide)
{
	return is_narrow(instruction) ? (int32_t)wide : (int64_t)wide;
}

static struct value second_operand(const struct registers *now, struct bpf_insn instruction)
{
	return takes_register(instruction) ? now->of[instruction.src_reg] : number(instruction.imm);
}

/* The kernel has a meaning for these in a register, but refuses them as part of an instruction. */
static bool is_out_of_range(struct bpf_insn instruction, uint64_t operand)
{
	switch (is_arithmetic(instruction) ? BPF_OP(instruction.code) : BPF_MOV) {
	case BPF_DIV:
	case BPF_MOD:
		return !operand;
	case BPF_LSH:
	case BPF_RSH:
	case BPF_ARSH:
		return operand >= (is_narrow(instruction) ? 32U : 64U);
	default:
		return false;
	}
}

static struct value calculate(struct bpf_insn instruction, uint64_t a, uint64_t b)
{
	if (is_out_of_range(instruction, b))
		return unknown;
	switch (BPF_OP(instruction.code)) {
	case BPF_MOV:
		return number(b);
	case BPF_ADD:
		return number(a + b);
	case BPF_SUB:
		return number(a - b);
	case BPF_MUL:
		return number(a * b);
	case BPF_DIV:
		return number(a / b);
	case BPF_MOD:
		return number(a % b);
	case BPF_AND:
		return number(a & b);
	case BPF_OR:
		return number(a | b);
	case BPF_XOR:
		return number(a ^ b);
	case BPF_LSH:
		return number(a << b);
	case BPF_RSH:
		return number(a >> b);
	case BPF_ARSH:
		return number(to_signed(instruction, a) >> b);
	default:
		return unknown;
	}
}

static struct value arithmetic_result(const struct registers *now, struct bpf_insn instruction)
{
	struct value a = now->of[instruction.dst_reg], b = second_operand(now, instruction);
	bool is_move = BPF_OP(instruction.code) == BPF_MOV;

	if (instruction.off) /* a signed variant */
		return unknown;
	if (is_move && !is_narrow(instruction))
		return b;
	if (a.section && is_number(b) && BPF_OP(instruction.code) == BPF_ADD &&
	    !is_narrow(instruction))
		return (struct value){ true, a.section, a.number + b.number };
	if (!is_number(b) || (!is_number(a) && !is_move))
		return unknown;

	struct value result = calculate(instruction, to_width(instruction, a.number),
					to_width(instruction, b.number));

	result.number = to_width(instruction, result.number);
	return result;
}

static struct value loaded_value(struct value address, struct bpf_insn instruction)
{
	static const uint8_t bytes_of[] = { [BPF_B] = 1, [BPF_H] = 2, [BPF_W] = 4, [BPF_DW] = 8 };
	const struct data_section *section = address.section;
	uint64_t offset = address.number + instruction.off, word = 0;
	size_t bytes = bytes_of[BPF_SIZE(instruction.code)];

	if (BPF_MODE(instruction.code) != BPF_MEM || !section || !section->frozen ||
	    offset >= section->size || bytes > section->size - offset)
		return unknown;
	memcpy(&word, section->frozen + offset, bytes);
	return number(word);
}

static struct value wide_value(const struct search *search, const struct bpf_insn halves[2])
{
	if (!halves[0].src_reg)
		return number((uint32_t)halves[0].imm | (uint64_t)halves[1].imm << 32);
	if (halves[0].src_reg == BPF_PSEUDO_MAP_VALUE)
		EACH (section, search->sections)
			if (section->descriptor == halves[0].imm)
				return (struct value){ true, section, (uint32_t)halves[1].imm };
	return unknown;
}

/* What the instruction leaves in the registers that it writes. */
static struct value result_of(const struct search *search, const struct registers *now,
			      uint32_t position)
{
	const struct bpf_insn *instruction = search->code->at + position;

	if (instruction->code == WIDE_LOAD)
		return wide_value(search, instruction);
	if (BPF_CLASS(instruction->code) == BPF_LDX)
		return loaded_value(now->of[instruction->src_reg], *instruction);
	return is_arithmetic(*instruction) ? arithmetic_result(now, *instruction) : unknown;
}

static void assign(struct registers *now, struct bpf_insn instruction, struct value result)
{
	for (unsigned int left = registers_written(instruction); left; left &= left - 1)
		now->of[__builtin_ctz(left)] = result;
}

static enum verdict jumps_if(bool condition)
{
	return condition ? ALWAYS_JUMPS : NEVER_JUMPS;
}

static enum verdict verdict_on(const struct registers *now, struct bpf_insn jump)
{
	struct value first = now->of[jump.dst_reg], second = second_operand(now, jump);
	uint64_t a = to_width(jump, first.number), b = to_width(jump, second.number);

	if (!is_jump(jump) || !is_number(first) || !is_number(second))
		return MAY_JUMP;
	switch (BPF_OP(jump.code)) {
	case BPF_JEQ:
		return jumps_if(a == b);
	case BPF_JNE:
		return jumps_if(a != b);
	case BPF_JGT:
		return jumps_if(a > b);
	case BPF_JGE:
		return jumps_if(a >= b);
	case BPF_JLT:
		return jumps_if(a < b);
	case BPF_JLE:
		return jumps_if(a <= b);
	case BPF_JSGT:
		return jumps_if(to_signed(jump, a) > to_signed(jump, b));
	case BPF_JSGE:
		return jumps_if(to_signed(jump, a) >= to_signed(jump, b));
	case BPF_JSLT:
		return jumps_if(to_signed(jump, a) < to_signed(jump, b));
	case BPF_JSLE:
		return jumps_if(to_signed(jump, a) <= to_signed(jump, b));
	default:
		return MAY_JUMP;
	}
}

/* Keeps what this way to the target has in common with those found before. */
static void arrive(struct search *search, uint32_t target, const struct registers *now)
{
	struct arena *arena = search->code->arena;
	struct registers *common = search->at_target[target];
	bool has_changed = !common;

	if (!common)
		common = search->at_target[target] = arena_copy(arena, now, sizeof(*now));
	for (size_t i = 0; i < REGISTERS; i++) {
		struct value *kept = &common->of[i], offered = now->of[i];

		if (kept->is_known && (!offered.is_known || kept->section != offered.section ||
				       kept->number != offered.number)) {
			*kept = unknown;
			has_changed = true;
		}
	}
	if (has_changed)
		PUSH(arena, search->pending, target);
}

static void begin_function(struct search *search, uint32_t position)
{
	arrive(search, position, &(struct registers){ 0 });
}

/* Goes as far as the next target. */
static void follow(struct search *search, uint32_t position)
{
	const struct code *code = search->code;
	struct registers now = *search->at_target[position];

	do {
		struct bpf_insn instruction = code->at[position];
		enum verdict verdict = verdict_on(&now, instruction);

		if (is_own_call(instruction))
			begin_function(search, code_target(code, position));
		if (is_jump(instruction) && verdict != NEVER_JUMPS)
			arrive(search, code_target(code, position), &now);
		assign(&now, instruction, result_of(search, &now, position));
		position = code_sequel(code, position);
		if (position == NOWHERE || verdict == ALWAYS_JUMPS)
			return;
	} while (!code->is_target[position]);
	arrive(search, position, &now);
}

static bool fits_instruction(uint64_t operand)
{
	return (int64_t)operand == (int32_t)operand;
}

static void set_to_number(struct code *code, uint32_t position, uint64_t result)
{
	struct bpf_insn *instruction = code->at + position;

	if (!fits_instruction(result) && result > UINT32_MAX)
		return;
	if (instruction->code == WIDE_LOAD)
		code->is_gone[position + 1] = true;
	*instruction = (struct bpf_insn){ (fits_instruction(result) ? BPF_ALU64 : BPF_ALU) |
						  BPF_MOV | BPF_K,
					  instruction->dst_reg, .imm = (int32_t)result };
}

static void embed_operand(struct bpf_insn *instruction, struct value operand)
{
	if (!is_number(operand) || (is_arithmetic(*instruction) && instruction->off) ||
	    is_out_of_range(*instruction, to_width(*instruction, operand.number)) ||
	    (!is_narrow(*instruction) && !fits_instruction(operand.number)))
		return;
	instruction->code &= ~BPF_X;
	instruction->src_reg = 0;
	instruction->imm = (int32_t)operand.number;
}

static bool adds_number(struct bpf_insn instruction)
{
	return instruction.code == (BPF_ALU64 | BPF_ADD);
}

/* Clang loads the address of a section, and then adds a variable's offset. */
static bool completes_address(const struct code *code, uint32_t position, struct value address)
{
	const struct bpf_insn *addition = code->at + position;

	return adds_number(*addition) && address.section &&
	       address.number < address.section->size && position >= 2 &&
	       !code->is_target[position] && addition[-2].code == WIDE_LOAD &&
	       addition[-2].dst_reg == addition->dst_reg;
}

static void rewrite(struct code *code, uint32_t position, const struct registers *now,
		    struct value result)
{
	struct bpf_insn *instruction = code->at + position;
	enum verdict verdict = verdict_on(now, *instruction);

	if (verdict != MAY_JUMP) {
		*instruction =
			(struct bpf_insn){ GOTO, .off = verdict == ALWAYS_JUMPS ? instruction->off
										: (int16_t)0 };
	} else if (is_number(result)) {
		set_to_number(code, position, result.number);
	} else if (completes_address(code, position, result)) {
		instruction[-1].imm = (int32_t)result.number;
		code_remove(code, position);
	} else if (takes_register(*instruction)) {
		embed_operand(instruction, now->of[instruction->src_reg]);
	}
	if (adds_number(*instruction) && !instruction->imm)
		code_remove(code, position);
}

static void rewrite_all(const struct search *search)
{
	struct code *code = search->code;
	struct registers now = { 0 };
	bool is_reached = false;

	for (uint32_t position = 0, next; position < code->count; position = next) {
		struct bpf_insn instruction = code->at[position];

		next = position + (instruction.code == WIDE_LOAD ? 2 : 1);
		if (search->at_target[position]) {
			now = *search->at_target[position];
			is_reached = true;
		}
		if (!is_reached) {
			code_remove(code, position);
			continue;
		}

		struct value result = result_of(search, &now, position);

		is_reached = code_sequel(code, position) != NOWHERE &&
			     verdict_on(&now, instruction) != ALWAYS_JUMPS;
		rewrite(code, position, &now, result);
		assign(&now, instruction, result);
	}
}

void fold_constants(struct code *code, section_list sections)
{
	struct search search = { code, sections,
				 .at_target = arena_alloc(
					 code->arena, code->count * sizeof(struct registers *)) };

	begin_function(&search, 0);
	EACH (position, search.pending)
		follow(&search, position);
	rewrite_all(&search);
}
