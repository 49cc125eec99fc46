/*
 * The kernel's types as the compiler sees them: what scripts and tapsets declare, and failing that
 * what BTF says. Each answer comes with a layout, the question that the loader will put to the
 * kernel that the script runs on.
 */
#pragma once

#include "compiler/parse/ast.h"
#include "compiler/types/ctype.h"
#include "runtime/bundle/manifest.h"
#include "runtime/system/kernel/kallsyms.h"
#include "runtime/system/kernel/types.h"

struct kernel_view {
	struct arena *arena;
	struct kernel_types *btf;
	const char *btf_directory; /* NULL if its modules cannot be listed */
	uint32_t word_bytes;
	ast_item_list declarations;
	const struct kallsyms *symbols; /* once they have been read */
};

struct kernel_value {
	const struct ctype *type;
	struct manifest_layout *layout;
};

const struct ctype *kernel_long_type(const struct kernel_view *view, bool is_signed);

/* Whether a declaration may use this word for a type. */
bool is_plain_type_name(const char *name);

/* `module` is NULL to take any module's declaration. These return NULL if there is none. */
const struct ctype *kernel_struct(struct kernel_view *view, const char *module, const char *name);
struct manifest_layout *kernel_enumerator(struct kernel_view *view, const char *name);
struct manifest_layout *kernel_size(struct kernel_view *view, const struct ctype *type);

/* Declared, or else in the BTF of the module or of the kernel proper; or NULL. */
struct manifest_layout *kernel_any_enumerator(struct kernel_view *view, const char *module,
					      const char *name);

/*
 * The layout gives a variable's address, and only the loader can tell whether there is one. BTF has
 * no variables, so the type is NULL unless it is declared.
 */
void kernel_global(struct kernel_view *view, const char *module, const char *name,
		   struct kernel_value *global);

bool kernel_member(struct kernel_view *view, const struct ctype *parent, const char *name,
		   struct kernel_value *member);
name_list kernel_member_names(struct kernel_view *view, const struct ctype *parent);

/* The module that has a function or a tracepoint, looking in `first` before the others, or NULL. */
const char *kernel_hook_owner(struct kernel_view *view, const char *first, const char *name,
			      bool is_tracepoint);

/* Those of this very module that BTF describes and that match a pattern, in order. */
name_list kernel_hooks_matching(struct kernel_view *view, const char *module, const char *pattern,
				bool is_tracepoint);

/* Those that a misspelt name may have meant: the module's, the kernel's and the declared. */
name_list kernel_hook_names(struct kernel_view *view, const char *module, bool is_tracepoint);

/* Those that have BTF, in order, without the kernel proper. */
name_list kernel_modules(struct kernel_view *view);
bool kernel_is_running(const struct kernel_view *view);

/* The running kernel's, or those in a file `kallsyms` beside a copy of its BTF; or NULL. */
const struct kallsyms *kernel_symbols(struct kernel_view *view);

/* The name "return" gives the result. */
bool kernel_parameter(struct kernel_view *view, const struct manifest_site *site, const char *name,
		      struct kernel_value *parameter);
name_list kernel_parameter_names(struct kernel_view *view, const struct manifest_site *site);
