/*
 * What the user_*.c files share. Addresses here are those that the file was linked at.
 *
 *   user_file.c        opens and checks the ELF file
 *   user_separate.c    finds its debug information
 *   user_index.c       finds symbols, functions, globals and types by name
 *   user_match.c       finds what a pattern names, through the next two
 *   user_site.c        chooses the copies of a function
 *   user_statement.c   chooses the places of a line
 *   user_prologue.c    chooses where in a copy the probe goes
 *   user_hazard.c      knows what a probe would miscount or break
 *   user_rows.c        reads the line table
 *   user_mark.c        makes sites of USDT marks,
 *   user_operand.c       and reads their arguments
 *   user_scope.c       says which locals are visible
 *   user_global.c      and which global is meant
 *   user_variable.c    decides which account of a variable's place to believe:
 *   user_location.c      that of DWARF,
 *   user_convention.c    or that of the calling convention
 *   user_expression.c  turns DWARF's expressions into terms
 *   user_object.c      finds data in the running program
 *   user_machine.c     knows x86-64 and arm64
 *   user_type.c        turns DWARF types into ctypes
 *   user_declared.c    answers for a program that the script has declared
 *   user_die.c         reads DWARF entries for all of them
 */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "compiler/types/user_declared.h"
#include "runtime/system/user/build_id.h"
#include "runtime/system/user/elf.h"

/* Bounds each walk along DWARF's references, which in a damaged file may form a circle. */
enum {
	USER_MAX_DEPTH = 128
};

typedef LIST(Dwarf_Die) die_list;

/* Registers go by their DWARF numbers. */
struct user_machine {
	unsigned int elf_machine;
	unsigned int slot_relocation;	/* fills the global offset table */
	unsigned int general_registers; /* those from 0 that a probe can read */
	unsigned int stack_pointer;
	unsigned int arguments[8], argument_count;
	unsigned int float_argument_count;
	int64_t return_address_size; /* what a call pushes */
	bool result_takes_argument;  /* the address for a returned struct is passed first */

	/* Advances `at` to what may be a jump to the code's own first byte. */
	bool (*find_jump_to_start)(const uint8_t *code, size_t size, size_t *at);
	bool (*read_operand)(struct user_debug *debug, const char *text,
			     struct user_variable *variable);
};

struct user_code {
	uint64_t offset; /* in the file */
	const uint8_t *bytes;
	size_t size; /* to the end of its segment */
};

struct user_debug {
	struct arena *arena;
	const struct user_machine *machine;
	struct user_elf program, separate, shared;
	Dwarf *dwarf;	     /* NULL if there is none */
	Dwarf *shared_dwarf; /* likewise */
	Dwarf_CFI *eh_frame; /* likewise */
	bool is_relocated;   /* it runs at other addresses than these */
	bool is_kernel;	     /* only its functions matter, and their bytes may be absent */
	uint64_t entry_point;
	LIST(GElf_Phdr) code_segments;
	LIST(struct user_slot *) slots;
	struct user_index *index; /* built at first use */
};

struct user_struct {
	struct user_debug *debug;
	Dwarf_Die die;

	/* In place of those, if it is declared. */
	const struct user_declarations *declared;
	ast_member_list members;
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
	const char *name;
	uint64_t address, size;
	enum symbol_kind kind;
	bool is_global;
};

typedef LIST(struct user_symbol *) user_symbol_list;
typedef LIST(struct user_instance *) user_instance_list;

/* A function's code as DWARF describes it, out of line or inlined. */
struct user_instance {
	Dwarf_Die die;
	uint64_t entry;
	struct user_instance *caller; /* what it is inlined in, or NULL */
	user_instance_list inlined;   /* in it */
};

/* Everything that goes by one name. */
struct user_name {
	const char *text;
	user_symbol_list symbols;
	user_instance_list instances;
	LIST(Dwarf_Die *) globals;
	bool was_inlined;	 /* though perhaps no instance is left */
	Dwarf_Die *first_struct; /* that is defined; unions too */
	Dwarf_Die *first_typedef;
	bool has_rival_structs; /* source files disagree on what it is */
};

struct user_table {
	Dwarf_Lines *lines;
	size_t count;
};

struct user_row {
	uint64_t address;
	uint64_t view; /* how many rows at this address come before it */
	int line, column;
	bool is_statement;
	bool has_code; /* it is the last at its address, so the instruction there is its own */
};

typedef LIST(struct user_row) user_row_list;

struct user_local {
	Dwarf_Die die;
	const char *name;
	bool is_parameter;
	bool is_doubtful; /* it hides another of its name, in a block that may have ended */
};

typedef LIST(struct user_local *) user_local_list;

/* A place in a copy of a function. For a global, only `debug` is set. */
struct user_scope {
	struct user_debug *debug;
	struct user_instance *instance;
	Dwarf_Die die;
	Dwarf_Die function;		  /* whose frame it runs in: itself, unless inlined */
	const struct user_symbol *symbol; /* of that function, or NULL */
	uint64_t function_entry, probe, view;
	bool is_inlined, is_optimised;
	int line;		/* of a statement; 0 for the function's beginning */
	user_row_list rows;	/* the copy's, for a statement */
	user_local_list locals; /* found at first use */
};

struct user_producer {
	const char *text;
	bool is_gcc;
	int clang_version; /* 0 for another compiler */
};

/* What DWARF says of a variable at the probe. */
struct user_location {
	struct user_variable variable;
	bool is_listed; /* for this address, rather than for the whole function */
	bool is_viewed; /* and for the very step of the source that is probed */
	bool is_from_cfa, is_thread_local;
};

struct user_expression {
	struct user_debug *debug;
	Dwarf_Attribute *attribute; /* that it came from, if any */
	Dwarf_Op *ops;
	size_t count;
	const struct user_term *cfa, *frame_base;
	bool is_at_entry;
};

/* What a file asks of the dynamic linker. */
/* user_file.c */
bool user_has_dwarf(struct user_debug *debug);
bool user_find_code(struct user_debug *debug, uint64_t address, struct user_code *code);

/* user_separate.c */
void user_open_dwarf(struct user_file *file);

/* Returns its path, or NULL if the program has none. */
const char *user_open_separate(struct arena *arena, const char *program, Elf *elf,
			       struct user_elf *separate);

/* user_index.c. Each returns NULL if there is none. */
const struct user_name *user_index_find(struct user_debug *debug, const char *name);
const struct user_symbol *user_symbol_at(struct user_debug *debug, uint64_t address);
user_symbol_list user_symbols_at(struct user_debug *debug, uint64_t address);
struct user_instance *user_function_at(struct user_debug *debug, uint64_t address);
name_list user_index_names(struct user_debug *debug);

/* user_site.c. There is no site where the file has no code. */
struct user_instance *user_outermost(struct user_instance *instance);
struct user_scope *user_new_scope(struct user_debug *debug, struct user_instance *instance);
struct user_site *user_new_site(struct user_file *file, const char *name, uint64_t address,
				struct user_scope *scope);

/* user_statement.c */
void user_add_statements(struct user_file *file, struct user_instance *instance, const char *name,
			 const struct user_pattern *pattern, user_site_list *sites);

/* user_prologue.c */
bool user_is_optimised(Dwarf_Die *function);
uint64_t user_probe_address(const struct user_scope *scope);

/* user_hazard.c */
bool user_loops_to_entry(struct user_debug *debug, uint64_t entry);

/* user_rows.c */
bool user_open_table(Dwarf_Die *die, struct user_table *table);
uint64_t user_row_address(struct user_table table, size_t index);
size_t user_first_row_from(struct user_table table, uint64_t address);
user_row_list user_rows(struct user_debug *debug, struct user_instance *instance);

/* user_mark.c, user_operand.c */
name_list user_mark_argument_names(const struct user_site *site);
bool user_mark_argument(const struct user_site *site, size_t index, struct user_variable *variable,
			struct error *error);
bool user_read_x86_operand(struct user_debug *debug, const char *text,
			   struct user_variable *variable);
bool user_read_arm64_operand(struct user_debug *debug, const char *text,
			     struct user_variable *variable);

/* user_scope.c. Each name once, with the parameters first. */
user_local_list user_locals(struct user_scope *scope);

/* user_global.c. The first leaves the error alone if the site sees no global of that name. */
bool user_visible_global(const struct user_site *site, const char *name,
			 struct user_variable *variable, struct error *error);
bool user_fail_thread_local(const char *name, struct error *error);

/* user_variable.c */
bool user_fail_without_dwarf(const struct user_site *site, const char *name, struct error *error);

/* user_location.c. The CFA is the caller's stack pointer; `until` is where its rule changes. */
const struct user_term *user_cfa(struct user_debug *debug, uint64_t address, uint64_t *until);
bool user_locate(const struct user_scope *scope, Dwarf_Die *die, struct user_location *location);

/* user_expression.c */
const struct user_term *user_evaluate(const struct user_expression *expression);
const struct user_term *user_named_register(const struct user_debug *debug, const Dwarf_Op *op);

/* user_object.c. A symbol must be unique; an external one may be in another file. */
bool user_elf_defines(Elf *elf, const char *name); /* `elf` may be NULL */
void user_read_slots(struct user_debug *debug);
const struct user_term *user_linked_address(struct user_debug *debug, uint64_t address);
const struct user_term *user_object_address(struct user_debug *debug, uint64_t address);
const struct user_term *user_symbol_address(struct user_debug *debug, const char *name);
const struct user_term *user_external_address(struct user_debug *debug, const char *name);

/* user_convention.c. Gives the place at the function's entry, if that is certain. */
bool user_conventional_place(const struct user_scope *scope, const char *name,
			     struct user_variable *variable);

/* user_machine.c */

const struct user_machine *user_machine_for(unsigned int elf_machine);

/* user_type.c. The type of a parameter, a member or a function's result. */
const struct ctype *user_type_of(struct user_debug *debug, Dwarf_Die *die);

/* user_declared.c */
const struct ctype *user_declared_type(const struct user_declarations *declared, const char *name);
bool user_declared_member(const struct user_struct *whole, const char *name,
			  struct user_member *member);
bool user_declared_parameter(const struct user_site *site, const char *name,
			     struct user_variable *variable, struct error *error);

/* user_die.c. Attributes are looked for in a DIE's origin too. */
die_list die_children(struct arena *arena, Dwarf_Die *parent, int tag);
const char *die_name(Dwarf_Die *die);
uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t otherwise);
bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);
Dwarf_Die die_origin(Dwarf_Die *die);
bool die_parameter(Dwarf_Die *function, const char *name, Dwarf_Die *parameter);
bool die_has_single_location(Dwarf_Die *die);
struct user_producer die_producer(Dwarf_Die *die);

/* Where it is declared: 0 and NULL if that is not known. */
int die_line(Dwarf_Die *die);
const char *die_source(struct arena *arena, Dwarf_Die *die);
const char *die_full_path(struct arena *arena, Dwarf_Die *unit, const char *path);
