/* BPF code while it is being trimmed. Instructions keep their positions until the end. */
#pragma once

#include "runtime/run/trim/trim.h"

#define NOWHERE UINT32_MAX

enum {
	REGISTERS = BPF_REG_10 + 1,
	WIDE_LOAD = BPF_LD | BPF_IMM | BPF_DW, /* it takes two positions */
	GOTO = BPF_JMP | BPF_JA,
	CALL = BPF_JMP | BPF_CALL,
	EXIT = BPF_JMP | BPF_EXIT,
};

struct code {
	struct arena *arena;
	struct bpf_insn *at;
	uint32_t count;
	bool *is_gone;
	bool *is_target; /* of a jump or a call */
};

/* A bit for each. */
typedef uint16_t register_set;

static inline bool is_arithmetic(struct bpf_insn instruction)
{
	return BPF_CLASS(instruction.code) == BPF_ALU || BPF_CLASS(instruction.code) == BPF_ALU64;
}

static inline bool is_jump(struct bpf_insn instruction)
{
	return (BPF_CLASS(instruction.code) == BPF_JMP ||
		BPF_CLASS(instruction.code) == BPF_JMP32) &&
	       instruction.code != CALL && instruction.code != EXIT;
}

static inline bool is_own_call(struct bpf_insn instruction)
{
	return instruction.code == CALL && instruction.src_reg == BPF_PSEUDO_CALL;
}

/* Whether it is arithmetic or a jump whose second operand is a register. */
bool takes_register(struct bpf_insn instruction);

register_set registers_read(struct bpf_insn instruction);
register_set registers_written(struct bpf_insn instruction);

/* Where the instruction jumps to, or the function that it calls. It may be NOWHERE. */
uint32_t code_target(const struct code *code, uint32_t position);

/* What comes after it unless it jumps. It may be NOWHERE. */
uint32_t code_sequel(const struct code *code, uint32_t position);

void code_remove(struct code *code, uint32_t position);

/* constants.c. Also removes what cannot be reached. */
void fold_constants(struct code *code, section_list sections);

/* liveness.c */
void remove_unused_results(struct code *code);
