/* Checks what scripts declare of programs, and makes a file of it for each symbol. */
#include "compiler/elaborate/elaborator.h"
#include "compiler/types/user_declared.h"

enum {
	MAX_RELEASES = 32,
	MAX_BIT_FIELD = 32,
	MAX_PLACE = INT32_MAX,
};

#define ERROR(span, ...) report_error(elaborator->diagnostics, span, __VA_ARGS__)

static void check_numbers(struct elaborator *elaborator, const struct ast_name *name,
			  ast_number_list numbers, size_t releases)
{
	if (numbers.count != 1 && numbers.count != releases)
		ERROR(name->span,
		      "'%s' needs one number after '=', or one for each of the %zu releases",
		      name->text, releases);
}

static void check_bit_field(struct elaborator *elaborator, const struct ast_member *member)
{
	if (member->bits < 0 || member->bits > MAX_BIT_FIELD)
		ERROR(member->name->span, "a bit-field has at most %d bits", MAX_BIT_FIELD);
	EACH (place, member->places)
		if (place % 8 != member->places.items[0] % 8) {
			ERROR(member->name->span, "a bit-field can move only by whole bytes");
			return;
		}
}

static void check_places(struct elaborator *elaborator, ast_member_list members, size_t releases)
{
	EACH (member, members) {
		check_numbers(elaborator, member->name, member->places, releases);
		EACH (place, member->places)
			if (place < 0 || place > MAX_PLACE)
				ERROR(member->name->span,
				      "no member lies that far into its struct");
		if (member->bits)
			check_bit_field(elaborator, member);
		if (member->type->body)
			check_places(elaborator, member->type->body->members, releases);
	}
}

static void check_variable(struct elaborator *elaborator, const struct ast_member *variable,
			   size_t releases)
{
	if (variable->places.count)
		ERROR(variable->name->span, "only the member of a struct has a place");
	if (variable->type->body)
		check_places(elaborator, variable->type->body->members, releases);
}

static void check_program(struct elaborator *elaborator, struct span first, ast_item_list items)
{
	size_t releases = 0, lines = 0;
	bool has_witness = false;

	EACH (item, items) {
		lines += item->kind == ITEM_RELEASES;
		releases += item->declared.releases.count;
		EACH (member, item->declared.members)
			has_witness |= member->witness != NULL;
	}
	if (lines != 1 || releases > MAX_RELEASES || !has_witness) {
		ERROR(first,
		      "a program needs one line of up to %d releases, and a member with a witness",
		      MAX_RELEASES);
		add_help(
			elaborator->diagnostics,
			"write: releases \"1.0\", \"2.0\"; struct s { int m = 128 136 in FUNCTION }");
		return;
	}
	EACH (item, items) {
		if (item->kind == ITEM_STRUCT)
			check_places(elaborator, item->declared.members, releases);
		if (item->kind == ITEM_ENUMERATOR)
			check_numbers(elaborator, item->name, item->declared.values, releases);
		if (item->kind == ITEM_TRACEPOINT || item->kind == ITEM_SYSCALL)
			ERROR(item->name->span, "only the kernel has tracepoints and system calls");
		EACH (member, item->declared.members)
			if (item->kind != ITEM_STRUCT)
				check_variable(elaborator, member, releases);
	}
}

void refuse_places(struct elaborator *elaborator, const struct ast_item *item)
{
	bool is_placed = item->kind == ITEM_RELEASES || item->declared.values.count;

	EACH (member, item->declared.members)
		is_placed |= member->places.count > 0;
	if (is_placed)
		ERROR(item->name->span,
		      "the loader finds the kernel's layouts: only a program's have releases and numbers");
}

struct user_file *declared_program(struct elaborator *elaborator, const char *symbol)
{
	EACH (file, elaborator->program->declared_files)
		if (same(file->declared->program->symbol, symbol))
			return file;
	return NULL;
}

/* Only the first file that declares a symbol counts, so a user's copy can stand in for a shipped
 * one. */
void declare_programs(struct elaborator *elaborator, ast_item_list all)
{
	EACH (first, all) {
		ast_item_list items = { 0 };

		if (elaborator->diagnostics->errors ||
		    declared_program(elaborator, first->declared.symbol))
			continue;
		EACH (item, all)
			if (same(item->declared.symbol, first->declared.symbol) &&
			    span_home(item->name->span) == span_home(first->name->span))
				PUSH(elaborator->arena, items, item);
		check_program(elaborator, first->name->span, items);

		/* The loader can read a witness's code on no other. */
		if (!elaborator->diagnostics->errors &&
		    same(architecture_of(elaborator)->name, "x86_64"))
			PUSH(elaborator->arena, elaborator->program->declared_files,
			     user_file_declared(elaborator->arena,
						architecture_of(elaborator)->elf_machine, items));
	}
}
