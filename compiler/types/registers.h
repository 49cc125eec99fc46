/* Where this architecture's struct pt_regs keeps a register, in words. */
#pragma once

#if defined(__x86_64__)
enum {
	RETURN_VALUE_WORD = 10
};

/* Returns -1 for one that it does not keep. */
static inline int register_word(unsigned int dwarf_register)
{
	/* rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, then r8 to r15 */
	static const int words[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0 };

	return dwarf_register < 16 ? words[dwarf_register] : -1;
}
#else
enum {
	RETURN_VALUE_WORD = 0
};

static inline int register_word(unsigned int dwarf_register)
{
	return dwarf_register < 32 ? (int)dwarf_register : -1;
}
#endif
