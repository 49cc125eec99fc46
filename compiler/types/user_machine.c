/* The registers and jumps of the machines that user programs are traced on. */
#include "compiler/types/user_debug.h"

#include <string.h>

static int32_t read_32(const uint8_t *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

/* Tries every byte as an opcode, which needs no disassembler and errs on the safe side. */
static bool x86_find_jump_to_start(const uint8_t *code, size_t size, size_t *found)
{
	for (size_t at = *found; at + 2 <= size; *found = ++at) {
		bool is_short = code[at] == 0xeb || (code[at] & 0xf0) == 0x70;
		bool is_near = code[at] == 0xe9 ||
			       (at > 0 && code[at - 1] == 0x0f && (code[at] & 0xf0) == 0x80);

		if (is_short && (int8_t)code[at + 1] == -(int64_t)(at + 2))
			return true;
		if (is_near && at + 5 <= size && read_32(code + at + 1) == -(int64_t)(at + 5))
			return true;
	}
	return false;
}

static bool arm64_find_jump_to_start(const uint8_t *code, size_t size, size_t *found)
{
	static const struct {
		uint32_t mask, opcode;
		unsigned int distance_shift, distance_bits;
	} jumps[] = {
		{ 0xfc000000, 0x14000000, 0, 26 }, /* b */
		{ 0xff000000, 0x54000000, 5, 19 }, /* b.cond */
		{ 0x7e000000, 0x34000000, 5, 19 }, /* cbz, cbnz */
		{ 0x7e000000, 0x36000000, 5, 14 }, /* tbz, tbnz */
	};

	for (size_t index = (*found + 3) / 4; index < size / 4; index++) {
		uint32_t word = (uint32_t)read_32(code + 4 * index);

		*found = 4 * index;
		for (size_t i = 0; i < ARRAY_SIZE(jumps); i++) {
			size_t target = index + (word >> jumps[i].distance_shift);

			if ((word & jumps[i].mask) == jumps[i].opcode &&
			    target % (1U << jumps[i].distance_bits) == 0)
				return true;
		}
	}
	return false;
}

static const struct user_machine machines[] = {
	{
		.elf_machine = EM_X86_64,
		.slot_relocation = R_X86_64_GLOB_DAT,
		.general_registers = 16,
		.stack_pointer = 7,
		.arguments = { 5, 4, 1, 2, 8, 9 }, /* rdi, rsi, rdx, rcx, r8, r9 */
		.argument_count = 6,
		.float_argument_count = 8,
		.return_address_size = 8,
		.result_takes_argument = true,
		.find_jump_to_start = x86_find_jump_to_start,
		.read_operand = user_read_x86_operand,
	},
	{
		.elf_machine = EM_AARCH64,
		.slot_relocation = R_AARCH64_GLOB_DAT,
		.general_registers = 32,
		.stack_pointer = 31,
		.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
		.argument_count = 8,
		.float_argument_count = 8,
		.find_jump_to_start = arm64_find_jump_to_start,
		.read_operand = user_read_arm64_operand,
	},
};

const struct user_machine *user_machine_for(unsigned int elf_machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (machines[i].elf_machine == elf_machine)
			return &machines[i];
	return NULL;
}
