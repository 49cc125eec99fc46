#include "compiler/base/architecture.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/base/number.h"
#include "runtime/bundle/manifest.h"

static int x86_register_word(unsigned int dwarf_register)
{
	/* rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip */
	static const int words[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16 };

	return dwarf_register < ARRAY_SIZE(words) ? words[dwarf_register] : -1;
}

static int x86_argument_word(unsigned int position)
{
	/* rdi, rsi, rdx, rcx, r8, r9 */
	static const int words[] = { 14, 13, 12, 11, 9, 8 };

	return position < ARRAY_SIZE(words) ? words[position] : -1;
}

/* "rdi", "edi" and "di" all name the whole word. */
static int x86_named_register_word(const char *name)
{
	static const char *const names[] = { "r15", "r14",     "r13", "r12", "bp",    "bx", "r11",
					     "r10", "r9",      "r8",  "ax",  "cx",    "dx", "si",
					     "di",  "orig_ax", "ip",  "cs",  "flags", "sp", "ss" };
	const char *bare = name[0] == 'r' || name[0] == 'e' ? name + 1 : name;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (same(names[i], name) || (names[i][0] != 'r' && same(names[i], bare)))
			return (int)i;
	return -1;
}

enum {
	ARM64_ARGUMENTS = 8,
	ARM64_FP = 29,
	ARM64_SP = 31,
	ARM64_PC = 32,
};

static int arm64_register_word(unsigned int dwarf_register)
{
	return dwarf_register <= ARM64_PC ? (int)dwarf_register : -1;
}

static int arm64_argument_word(unsigned int position)
{
	return position < ARM64_ARGUMENTS ? (int)position : -1;
}

/* "x0" and "w0" both name the whole word. */
static int arm64_named_register_word(const char *name)
{
	static const char *const last_names[] = { "fp", "lr", "sp", "pc", "pstate" };
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(last_names); i++)
		if (same(last_names[i], name))
			return ARM64_FP + (int)i;
	if ((name[0] != 'x' && name[0] != 'w') || name[1] < '0' || name[1] > '9')
		return -1;

	unsigned long number = strtoul(name + 1, &end, 10);

	return !*end && number < ARM64_SP ? (int)number : -1;
}

enum {
	ARM_SP = 13,
	ARM_PC = 15,
};

static int arm_named_register_word(const char *name)
{
	static const char *const last_names[] = { "fp", "ip", "sp", "lr", "pc", "cpsr", "orig_r0" };
	int64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(last_names); i++)
		if (same(last_names[i], name))
			return ARM_SP - 2 + (int)i;
	return name[0] == 'r' && isdigit((unsigned char)name[1]) &&
			       parse_integer(name + 1, &number) && number <= ARM_PC
		       ? (int)number
		       : -1;
}

const struct architecture architectures[ARCHITECTURES] = {
	{
		.name = "x86_64",
		.other_names = { "amd64", "x86-64", "x64" },
		.elf_machine = EM_X86_64,
		.telling_register = "orig_ax",
		.word_bytes = 8,
		.return_value_word = 10,
		.instruction_pointer_word = 16,
		.stack_pointer_word = 19,
		.return_address_bytes = 8,
		.kprobe_overshoot = 1,
		.syscall = { 15, { 14, 13, 12, 7, 9, 8 }, 17, 0xffff, 0x33 },
		.register_word = x86_register_word,
		.argument_word = x86_argument_word,
		.named_register_word = x86_named_register_word,
	},
	{
		.name = "arm64",
		.other_names = { "aarch64" },
		.elf_machine = EM_AARCH64,
		.telling_register = "orig_x0",
		.word_bytes = 8,
		.return_value_word = 0,
		.instruction_pointer_word = ARM64_PC,
		.stack_pointer_word = ARM64_SP,
		.syscall = { 35, { 34, 1, 2, 3, 4, 5 }, 33, 0x10, 0 },
		.register_word = arm64_register_word,
		.argument_word = arm64_argument_word,
		.named_register_word = arm64_named_register_word,
	},
	{
		.name = "arm",
		.other_names = { "armhf", "armv7l" },
		.elf_machine = EM_ARM,
		.telling_register = "uregs",
		.word_bytes = 4,
		.no_user_probes = "Linux has no uprobes for Thumb code, which armhf's programs are",
		.return_value_word = 0,
		.instruction_pointer_word = ARM_PC,
		.stack_pointer_word = ARM_SP,
		.status_word = 16,
		.syscall = { IN_THREAD_INFO, .arguments = { 17, 1, 2, 3, 4, 5 } },
		.named_register_word = arm_named_register_word,
	},
};

static bool is_called(const struct architecture *architecture, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(architecture->other_names); i++)
		if (architecture->other_names[i] &&
		    strcasecmp(architecture->other_names[i], name) == 0)
			return true;
	return strcasecmp(architecture->name, name) == 0;
}

const struct architecture *architecture_named(const char *name)
{
	for (size_t i = 0; i < ARCHITECTURES; i++)
		if (is_called(&architectures[i], name ?: NATIVE_ARCH))
			return &architectures[i];
	return NULL;
}
