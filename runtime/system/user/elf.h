/* User programs and libraries, as far as their ELF headers tell. */
#pragma once

#include <gelf.h>

#include "runtime/base/error.h"

#ifdef __aarch64__
#define NATIVE_ELF_MACHINE EM_AARCH64
#elif defined(__arm__)
#define NATIVE_ELF_MACHINE EM_ARM
#else
#define NATIVE_ELF_MACHINE EM_X86_64
#endif

struct user_elf {
	Elf *elf; /* NULL unless it is open */
	int fd;
};

struct user_needs {
	name_list libraries;
	const char *rpath, *runpath; /* or NULL */
};

bool user_open_elf(const char *path, struct user_elf *opened, struct error *error);
void user_close_elf(struct user_elf *opened);
bool user_fail_damaged(const char *path, struct error *error);

/* Whether it is a program or a library for that machine. */
bool user_check_kind(unsigned int elf_machine, const GElf_Ehdr *header, const char *path,
		     struct error *error);
bool user_is_traceable(unsigned int elf_machine, const char *path);

bool user_is_library(Elf *elf);
Elf_Scn *user_find_section(Elf *elf, const char *name);
struct user_needs user_read_needs(struct arena *arena, const char *path);
