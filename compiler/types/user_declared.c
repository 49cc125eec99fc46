#include "compiler/types/kernel_ctype.h"
#include "compiler/types/user_debug.h"

const struct ast_item *user_declaration(const struct user_declarations *declared,
					enum ast_item_kind kind, const char *name)
{
	EACH (item, declared->items)
		if (item->kind == kind && same(item->name->text, name))
			return item;
	return NULL;
}

/* Types */

static struct ctype *new_struct(const struct user_declarations *declared, const char *name,
				ast_member_list members)
{
	return NEW(declared->arena, struct ctype, CTYPE_STRUCT, name,
		   .user = NEW(declared->arena, struct user_struct, .declared = declared, members));
}

const struct ctype *user_declared_type(const struct user_declarations *declared, const char *name)
{
	const struct ast_item *item = user_declaration(declared, ITEM_STRUCT, name);
	struct ctype *type =
		item ? new_struct(declared, item->name->text, item->declared.members) : NULL;

	if (type && item->declared.values.count)
		type->size = item->declared.values.items[0];
	return type;
}

static const struct ctype *convert(const struct user_declarations *declared,
				   const struct ast_type *type)
{
	const struct ctype *made = !type->is_struct ? plain_type(type->name)
				   : type->body ? new_struct(declared, NULL, type->body->members)
						: user_declared_type(declared, type->name);

	made = made ?: new_struct(declared, type->name, (ast_member_list){ 0 });
	for (unsigned int i = 0; i < type->pointers; i++)
		made = NEW(declared->arena, struct ctype, CTYPE_POINTER, .size = sizeof(uint64_t),
			   .target = made);
	if (type->is_array)
		made = NEW(declared->arena, struct ctype, CTYPE_ARRAY,
			   .size = type->count * made->size, .count = type->count, .target = made);
	return made;
}

bool user_declared_member(const struct user_struct *whole, const char *name,
			  struct user_member *member)
{
	EACH (each, whole->members) {
		if (!same(each->name->text, name))
			continue;

		int64_t unit = each->bits ? 1 : 8, first = each->places.items[0];

		member->type = convert(whole->declared, each->type);
		member->bit_offset = unit * first;
		member->bit_size = each->bits;
		EACH (place, each->places)
			PUSH(whole->declared->arena, member->shifts, unit * (place - first) / 8);
		return true;
	}
	return false;
}

const struct ctype *user_declared_global(const struct user_declarations *declared, const char *name)
{
	const struct ast_item *item = user_declaration(declared, ITEM_KERNEL_GLOBAL, name);

	return item ? convert(declared, item->declared.members.items[0]->type) : NULL;
}

/* Functions */

struct user_site *user_declared_site(struct user_file *file, const char *function)
{
	struct arena *arena = file->declared->arena;
	const char *name =
		arena_strndup(arena, function, strcspn(function, ".")); /* of a clone too */

	if (!user_declaration(file->declared, ITEM_KERNEL_FUNCTION, name))
		return NULL;
	return NEW(arena, struct user_site, file, name, .is_at_entry = true);
}

bool user_declared_parameter(const struct user_site *site, const char *name,
			     struct user_variable *variable, struct error *error)
{
	const struct user_declarations *declared = site->file->declared;
	const struct user_machine *machine = site->file->debug->machine;
	const struct ast_item *function =
		user_declaration(declared, ITEM_KERNEL_FUNCTION, site->name);

	EACH (parameter, function->declared.members) {
		if (!same(parameter->name->text, name) ||
		    parameter_index >= machine->argument_count)
			continue;
		*variable = (struct user_variable){
			convert(declared, parameter->type),
			.term = term_register(declared->arena, machine->arguments[parameter_index])
		};
		return true;
	}
	return fail(error, "'%s' is declared with no parameter '%s' in a register", site->name,
		    name);
}

/* What the loader is told */

static void add_witness(struct arena *arena, struct manifest_program *program,
			const struct ast_item *whole, const struct ast_member *member)
{
	struct manifest_witness *witness =
		NEW(arena, struct manifest_witness, member->witness->text,
		    .member = arena_printf(arena, "%s.%s", whole->name->text, member->name->text));

	for (size_t release = 0; release < program->releases.count; release++)
		PUSH(arena, witness->offsets, in_release(member->places, release));
	PUSH(arena, program->witnesses, witness);
}

static struct manifest_program *describe(struct arena *arena, ast_item_list items)
{
	struct manifest_program *program = NEW(arena, struct manifest_program,
					       items.items[0]->declared.symbol, .unmarked = "");

	EACH (item, items)
		if (item->kind == ITEM_RELEASES)
			program->releases = item->declared.releases;
	EACH (item, items)
		EACH (member, item->declared.members)
			if (member->witness)
				add_witness(arena, program, item, member);
	return program;
}

struct user_file *user_file_declared(struct arena *arena, unsigned int elf_machine,
				     ast_item_list items)
{
	struct manifest_program *program = describe(arena, items);
	const char *title =
		arena_printf(arena, "the declaration of running(\"%s\")", program->symbol);

	return NEW(arena, struct user_file, title, title, "",
		   .declared = NEW(arena, struct user_declarations, arena, items, program),
		   .debug = NEW(arena, struct user_debug, arena,
				.machine = user_machine_for(elf_machine)));
}
