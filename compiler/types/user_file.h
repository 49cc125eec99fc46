/* A user program or shared library: its functions, lines, marks, variables and types. */
#pragma once

#include "compiler/types/ctype.h"
#include "compiler/types/user_pattern.h"
#include "compiler/types/user_term.h"
#include "runtime/system/user/marks.h"
#include "runtime/system/user/versions.h"

struct user_file {
	const char *name;     /* absolute, with links resolved */
	const char *path;     /* the same, or for a replaced file its title; see versions.h */
	const char *build_id; /* or a hash; see build_id.h */
	bool is_library;
	bool is_spare; /* a replaced build beside the script's own, which may be left out */
	const struct user_declarations *declared; /* NULL for a real file; see user_declared.h */
	struct user_debug *debug;		  /* private */
};

typedef LIST(struct user_file *) user_file_list;

/* Why a probe may not be hit once for each time that its source runs. */
enum user_doubt {
	DOUBT_NONE,
	DOUBT_LOOP_HEAD, /* the function jumps back to its first instruction */
	DOUBT_OPTIMISED, /* a statement's code may have been copied, merged or moved into a loop */
};

/* A mark, a statement, or one copy of a function: itself, a clone or an inlined instance. */
struct user_site {
	struct user_file *file;
	const char *name;   /* of the function or the mark */
	const char *source; /* NULL without DWARF */
	int line;	    /* of the statement, or of the function's name */
	bool is_inlined, is_exported;
	bool is_at_entry; /* of a function that was called, so its frame is yet to be made */
	enum user_doubt doubt;
	uint64_t entry_offset; /* in the file; where a return probe goes, unless inlined */
	uint64_t probe_offset; /* in the file; the first place where the variables can be read */
	uint64_t address;      /* of that place, as linked */
	const struct user_mark *mark;
	struct user_scope *scope; /* private; NULL without DWARF, and for a mark */
};

typedef LIST(struct user_site *) user_site_list;

struct user_variable {
	const struct ctype *type;
	const struct user_term *term;
	bool is_stored; /* the term gives its address, rather than a word that holds it */
};

struct user_member {
	const struct ctype *type;
	uint64_t bit_offset;
	uint32_t bit_size; /* 0 unless it is a bit-field */

	/* Of a declared one: how many bytes further it lies in each release. None if it never does.
	 */
	LIST(int64_t) shifts;
};

/* Everything returned lives in the arena, and types must not be used after the file is closed. */
struct user_file *user_file_open(struct arena *arena, unsigned int elf_machine, const char *path,
				 struct error *error);
struct user_file *user_file_open_running(struct arena *arena, unsigned int elf_machine,
					 const struct running_file *running, struct error *error);
void user_file_close(struct user_file *file);
bool user_file_has_dwarf(const struct user_file *file);

/* Finds every copy, such that one call hits exactly one. The list is empty if there is none. */
user_site_list user_file_sites(struct user_file *file, const char *function);

/* Likewise for all that match, in order of name. Code with several names is listed once. */
user_site_list user_file_functions(struct user_file *file, const struct user_pattern *pattern);
user_site_list user_file_statements(struct user_file *file, const struct user_pattern *pattern);
user_site_list user_file_marks(struct user_file *file);
name_list user_file_function_names(struct user_file *file);

/* Two reasons why a function may have no site. */
bool user_function_is_indirect(struct user_file *file, const char *function);
bool user_function_was_inlined(struct user_file *file, const char *function);

/* What comes of replacing a function's return address, which is how a return is probed. */
enum return_hazard {
	HAZARD_NONE,
	HAZARD_MISLEADS, /* the function asks who called it */
	HAZARD_CRASHES,
};

enum return_hazard user_return_hazard(const struct user_site *site);

/* Returns NULL if there is no struct, union or typedef of that name. */
const struct ctype *user_file_type(struct user_file *file, const char *name);

/* These locate a variable at probe_offset, or say why not: no DWARF, no such name, optimised out.
 */
bool user_site_variable(const struct user_site *site, const char *name,
			struct user_variable *variable, struct error *error);

/* The name may be followed by @SOURCE_FILE. */
bool user_site_global(const struct user_site *site, const char *name,
		      struct user_variable *variable, struct error *error);
name_list user_site_parameter_names(const struct user_site *site);
name_list user_site_local_names(const struct user_site *site);

/* The caller's stack pointer, as seen at probe_offset; NULL if unknown. */
const struct user_term *user_site_frame(const struct user_site *site);

/* Returns NULL without DWARF. */
const struct ctype *user_site_return_type(const struct user_site *site);

/* These look inside members that have no name, and complete a struct that is only declared. */
bool user_struct_member(const struct ctype *type, const char *name, struct user_member *member);
name_list user_struct_member_names(const struct ctype *type);

/* Whether two structs of one name, perhaps from different builds, have their members alike. */
bool user_structs_agree(const struct ctype *a, const struct ctype *b);
