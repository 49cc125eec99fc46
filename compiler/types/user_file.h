/* A user program or shared library: its functions, variables and types, from symbols and DWARF. */
#pragma once

#include "compiler/types/ctype.h"
#include "runtime/base/error.h"

struct user_file {
	const char *path;     /* absolute, with links resolved */
	const char *build_id; /* in hex; empty if it has none */
	bool is_library;
	struct user_debug *debug; /* private */
};

/* One copy of a function: the function itself, a clone or an inlined instance. */
struct user_site {
	struct user_file *file;
	bool is_inlined;
	uint64_t entry_offset;	  /* in the file; where a return probe goes, unless inlined */
	uint64_t probe_offset;	  /* in the file; the first place where the arguments can be read */
	struct user_scope *scope; /* private; NULL without DWARF */
};

typedef LIST(struct user_site *) user_site_list;

enum user_place {
	PLACE_CONSTANT, /* offset */
	PLACE_REGISTER, /* the register's value plus offset */
	PLACE_MEMORY,	/* stored at the register's value plus offset */
};

struct user_variable {
	const struct ctype *type;
	enum user_place place;
	unsigned int dwarf_register;
	int64_t offset;
};

struct user_member {
	const struct ctype *type;
	uint64_t bit_offset;
	uint32_t bit_size; /* 0 unless it is a bit-field */
};

/* Everything returned lives in the arena, and types must not be used after the file is closed. */
struct user_file *user_file_open(struct arena *arena, const char *path, struct error *error);
void user_file_close(struct user_file *file);

/* Finds every copy, such that one call hits exactly one. The list is empty if there is none. */
user_site_list user_file_sites(struct user_file *file, const char *function);
name_list user_file_function_names(struct user_file *file);

/* Returns NULL if there is no struct, union or typedef of that name. */
const struct ctype *user_file_type(struct user_file *file, const char *name);

/* Locates a parameter at probe_offset, or says why not: no DWARF, no such name, optimised out. */
bool user_site_variable(const struct user_site *site, const char *name,
			struct user_variable *variable, struct error *error);
name_list user_site_variable_names(const struct user_site *site);

/* The caller's stack pointer, as seen at probe_offset. */
bool user_site_frame(const struct user_site *site, struct user_variable *frame);

/* Returns NULL without DWARF. */
const struct ctype *user_site_return_type(const struct user_site *site);

/* These look inside members that have no name, and complete a struct that is only declared. */
bool user_struct_member(const struct ctype *type, const char *name, struct user_member *member);
name_list user_struct_member_names(const struct ctype *type);
