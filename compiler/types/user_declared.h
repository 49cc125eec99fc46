/*
 * A program as `declare running("SYMBOL")` describes it. It passes for a file, and stands for all
 * those that have the symbol and no DWARF. The loader finds them, and which release each is.
 */
#pragma once

#include "compiler/parse/ast.h"
#include "compiler/types/user_file.h"
#include "runtime/bundle/manifest.h"

struct user_declarations {
	struct arena *arena;
	ast_item_list items;
	struct manifest_program *program;
};

/* The items are all of one symbol, and each of their lists of numbers suits its releases. */
struct user_file *user_file_declared(struct arena *arena, unsigned int elf_machine,
				     ast_item_list items);

/* These give NULL for what is not declared. */
struct user_site *user_declared_site(struct user_file *file, const char *function);
const struct ctype *user_declared_global(const struct user_declarations *declared,
					 const char *name);
const struct ast_item *user_declaration(const struct user_declarations *declared,
					enum ast_item_kind kind, const char *name);

/* A list of one holds for every release. */
static inline int64_t in_release(ast_number_list numbers, size_t release)
{
	return numbers.items[numbers.count == 1 ? 0 : release];
}
