/*
 * What the user_*.c files share. Addresses here are those that the file was linked at.
 *
 *   user_file.c        opens and checks the ELF file and its debug information
 *   user_index.c       finds symbols, functions and types by name
 *   user_site.c        chooses the copies of a function
 *   user_prologue.c    chooses where in a copy the probe goes
 *   user_variable.c    decides which account of a parameter's place to believe:
 *   user_location.c      that of DWARF,
 *   user_convention.c    or that of the calling convention
 *   user_machine.c     knows x86-64 and arm64
 *   user_type.c        turns DWARF types into ctypes
 *   user_die.c         reads DWARF entries for all of them
 */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "compiler/types/user_file.h"

/* Bounds each walk along DWARF's references, which in a damaged file may form a circle. */
enum {
	USER_MAX_DEPTH = 128
};

typedef LIST(Dwarf_Die) die_list;

/* Registers go by their DWARF numbers. */
struct user_machine {
	const char *name;
	unsigned int elf_machine;
	unsigned int general_registers; /* those from 0 that a probe can read */
	unsigned int stack_pointer;
	unsigned int arguments[8], argument_count;
	unsigned int float_argument_count;
	int64_t return_address_size; /* what a call pushes */
	bool result_takes_argument;  /* the address for a returned struct is passed first */

	/* Whether the code may hold a jump to its own first byte. */
	bool (*may_jump_to_start)(const uint8_t *code, size_t size);
};

struct user_elf {
	Elf *elf; /* NULL unless it is open */
	int fd;
};

struct user_code {
	uint64_t offset; /* in the file */
	const uint8_t *bytes;
	size_t size; /* to the end of its segment */
};

struct user_debug {
	struct arena *arena;
	const struct user_machine *machine;
	struct user_elf program, separate;
	Dwarf *dwarf;	     /* NULL if there is none */
	Dwarf_CFI *eh_frame; /* likewise */
	bool is_relocated;   /* it runs at other addresses than these */
	LIST(GElf_Phdr) code_segments;
	struct user_index *index; /* built at first use */
};

/* In order of distance from the function as it was written. */
enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_CLONE,	 /* a copy whose parameters may have been changed */
	SYMBOL_REDUCED,	 /* a clone that may have lost its result too */
	SYMBOL_FRAGMENT, /* reached only from within a call that has begun */
	SYMBOL_RESOLVER, /* chooses an indirect function's code */
};

struct user_symbol {
	uint64_t address;
	enum symbol_kind kind;
	bool is_global;
};

/* A function's code as DWARF describes it, out of line or inlined. */
struct user_instance {
	Dwarf_Die die;
	uint64_t entry;
	struct user_instance *caller; /* what it is inlined in, or NULL */
};

/* Everything that goes by one name. */
struct user_name {
	const char *text;
	LIST(struct user_symbol *) symbols;
	LIST(struct user_instance *) instances;
	Dwarf_Die *first_struct; /* that is defined; unions too */
	Dwarf_Die *first_typedef;
	bool has_rival_structs; /* source files disagree on what it is */
	struct user_name *next; /* in its bucket */
};

struct user_scope {
	struct user_debug *debug;
	Dwarf_Die die;
	Dwarf_Die function;		  /* whose frame it runs in: itself, unless inlined */
	const struct user_symbol *symbol; /* of that function, or NULL */
	uint64_t function_entry, probe;
	bool is_inlined, is_optimised;
};

struct user_producer {
	const char *text;
	bool is_gcc;
	int clang_version; /* 0 for another compiler */
};

/* What DWARF says of a parameter at the probe. */
struct user_location {
	struct user_variable variable;
	bool is_listed; /* for this address, rather than for the whole function */
	bool is_viewed; /* and for the very step of the source at which the function begins */
	bool is_from_cfa;
};

/* user_file.c */
bool user_has_dwarf(struct user_debug *debug);
bool user_find_code(struct user_debug *debug, uint64_t address, struct user_code *code);

/* user_index.c. Each returns NULL if there is none. */
const struct user_name *user_index_find(struct user_debug *debug, const char *name);
const struct user_symbol *user_symbol_at(struct user_debug *debug, uint64_t address);
struct user_instance *user_function_at(struct user_debug *debug, uint64_t address);
name_list user_index_names(struct user_debug *debug);

/* user_prologue.c */
bool user_is_optimised(Dwarf_Die *function);
uint64_t user_probe_address(const struct user_scope *scope);

/* user_location.c. The CFA is the caller's stack pointer; `until` is where its rule changes. */
bool user_cfa(struct user_debug *debug, uint64_t address, struct user_variable *cfa,
	      uint64_t *until);
bool user_locate(const struct user_scope *scope, Dwarf_Die *parameter, const struct ctype *type,
		 struct user_location *location);

/* user_convention.c. Gives the place at the function's entry, if that is certain. */
bool user_conventional_place(const struct user_scope *scope, const char *name,
			     struct user_variable *variable);

/* user_machine.c */
const struct user_machine *user_machine_ours(void);

/* user_type.c. The type of a parameter, a member or a function's result. */
const struct ctype *user_type_of(struct user_debug *debug, Dwarf_Die *die);

/* user_die.c. Attributes are looked for in a DIE's origin too. */
die_list die_children(struct arena *arena, Dwarf_Die *parent, int tag);
const char *die_name(Dwarf_Die *die);
uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t otherwise);
bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);
Dwarf_Die die_origin(Dwarf_Die *die);
bool die_parameter(Dwarf_Die *function, const char *name, Dwarf_Die *parameter);
bool die_has_single_location(Dwarf_Die *die);
struct user_producer die_producer(Dwarf_Die *die);
