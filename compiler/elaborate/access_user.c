/* The variables that DWARF places, as reads of registers and memory. */
#include "compiler/elaborate/access.h"
#include "compiler/types/user_declared.h"
#include "runtime/base/names.h"

static struct ir_node *register_plus(const struct access *access, int word, uint64_t addend)
{
	struct ir_node *value = MAKE((IR_ARGUMENT, .number = word));

	return addend ? SUM(value, NUMBER(addend)) : value;
}

static struct ir_node *lower_term(const struct access *access, const struct user_site *site,
				  const struct user_term *term)
{
	struct ir_node *left = term->left ? lower_term(access, site, term->left) : NULL;
	uint64_t number = (uint64_t)term->number;

	switch (term->kind) {
	case TERM_NUMBER:
		break;
	case TERM_REGISTER:
		return register_plus(
			access,
			architecture_of(access->elaborator)->register_word(term->dwarf_register),
			number);
	case TERM_ADDRESS:
		/* The probed instruction was moved as far as the rest of its file. */
		return register_plus(access,
				     architecture_of(access->elaborator)->instruction_pointer_word,
				     number - site->address);
	case TERM_READ:
		return read_bytes(access, left, (uint32_t)term->number);
	case TERM_BITS:
		return MAKE((IR_EXTRACT, .number = term->number, .low_bit = term->low_bit,
			     .is_signed = term->is_signed),
			    left);
	case TERM_ARITHMETIC:
		return MAKE((IR_ARITHMETIC, .operation = term->operation), left,
			    lower_term(access, site, term->right));
	}
	return NUMBER(number);
}

static bool become_variable(const struct access *access, const struct ir_site *site,
			    const struct user_variable *variable)
{
	const char *name = access->node->text;
	struct ir_node *value = lower_term(access, site->user ?: site->statement, variable->term);

	if (site->place->is_return && term_has(variable->term, TERM_ADDRESS))
		return refuse(
			access, "read it inside @entry(), or at a .statement() before the return",
			"a return probe cannot find '%s', since it runs in the caller and %s may be loaded anywhere",
			name, site->place->owner);
	if (variable->is_stored)
		return become_stored(access, variable->type, value);
	if (access->node->wants_address)
		return refuse(access, "", "$%s has no address here: it is not in memory", name);
	return become_word(access, variable->type, value);
}

static bool become_text(const struct access *access, const char *text)
{
	*access->node = *MAKE((IR_STRING, .text = text));
	return true;
}

static const char *nearest_variable(struct arena *arena, const struct user_site *site,
				    const char *name)
{
	name_list names = user_site_parameter_names(site), locals = user_site_local_names(site);

	EACH (local, locals)
		PUSH(arena, names, local);
	return site->mark || has_name(names, name) ? NULL : nearest_name(name, names);
}

bool resolve_user_context(const struct access *access, const struct ir_site *site)
{
	const struct user_site *user = site->user;
	const char *name = access->node->text;
	struct user_variable variable;
	struct error error = { 0 };

	if (site->place->is_return)
		return become_word(
			access, user_site_return_type(user) ?: &long_type,
			MAKE((IR_ARGUMENT,
			      .number = architecture_of(access->elaborator)->return_value_word)));
	if (user->mark && same(name, "$name"))
		return become_text(access, user->name);
	if (user->mark && same(name, "$provider"))
		return become_text(access, user->mark->provider);
	if (user_site_variable(user, name, &variable, &error))
		return become_variable(access, site, &variable);

	const char *nearest =
		access->reports ? nearest_variable(access->elaborator->arena, user, name) : NULL;

	if (nearest)
		with_help(&error, "did you mean '$%s'?", nearest);
	return refuse(access, error.help, "%s", error.cause);
}

bool resolve_statement_context(const struct access *access, const struct ir_site *site)
{
	struct user_variable variable;
	struct error error = { 0 };

	if (kernel_code_variable(&access->elaborator->kernel, site->place->owner, site->statement,
				 access->node->text, &variable, &error))
		return become_variable(access, site, &variable);
	return refuse(access, error.help, "%s", error.cause);
}

bool resolve_running_context(const struct access *access, struct manifest_site *place)
{
	const char *name = access->node->text;
	int position = strlen(name) == 4 && strncmp(name, "arg", 3) == 0 ? name[3] - '0' : 0;

	if (position < 1 || position > MAX_RUNNING_ARGUMENTS || access->node->wants_address)
		return refuse(access,
			      "for more, name the program: process(\"PATH\").mark(\"NAME\")",
			      "a running mark has only the values of $arg1 to $arg%d",
			      MAX_RUNNING_ARGUMENTS);
	if (position > place->arguments)
		place->arguments = position;
	return become(access, &long_type,
		      MAKE((IR_ARGUMENT, .number = running_mark_word(position - 1))));
}

#define ARITHMETIC(name, a, b) MAKE((IR_ARITHMETIC, .operation = ARITHMETIC_##name), a, b)

/*
 * Adds the number that belongs to the hit's release. One program serves them all, and it has no
 * branch for that: each number is multiplied by a bit that says whether it is the one.
 */
static struct ir_node *plus_by_release(const struct access *access, struct ir_node *sum,
				       const int64_t *numbers, size_t count)
{
	uint64_t done = 0;

	for (size_t first = 0; first < count; first++) {
		uint64_t releases = 0;

		for (size_t i = first; i < count; i++)
			releases |= (uint64_t)(numbers[i] == numbers[first]) << i;
		if (numbers[first] && !(done & releases))
			sum = SUM(
				sum,
				ARITHMETIC(
					MULTIPLY, NUMBER(numbers[first]),
					ARITHMETIC(
						AND, NUMBER(1),
						ARITHMETIC(SHIFT_RIGHT, NUMBER(releases),
							   MAKE((IR_BUILTIN,
								 .builtin = &release_builtin))))));
		done |= releases;
	}
	return sum;
}

struct ir_node *declared_constant(struct elaborator *elaborator, const struct ir_site *site,
				  const char *name, struct span span)
{
	const struct access *access =
		&(struct access){ elaborator, .node = &(struct ir_node){ .span = span } };
	const struct user_declarations *declared =
		site && site->user ? site->user->file->declared : NULL;
	const struct ast_item *item =
		declared ? user_declaration(declared, ITEM_ENUMERATOR, name) : NULL;

	if (!item)
		return NULL;

	ast_number_list values = item->declared.values;

	return values.count == 1 ? NUMBER(values.items[0])
				 : plus_by_release(access, NUMBER(0), values.items, values.count);
}

bool resolve_user_member(const struct access *access, const struct user_member *member)
{
	struct ir_node *address =
		plus_by_release(access, SUM(child(access->node, 0), NUMBER(member->bit_offset / 8)),
				member->shifts.items, member->shifts.count);
	unsigned int low_bit = member->bit_offset % 8, bytes = (low_bit + member->bit_size + 7) / 8;

	if (!member->bit_size || access->node->wants_address)
		return become_stored(access, member->type, address);
	if (bytes > 8)
		return refuse(access, "", "this bit-field spans more than 8 bytes");
	return become(access, &long_type,
		      MAKE((IR_EXTRACT, .number = member->bit_size, .low_bit = low_bit,
			    .is_signed = member->type->is_signed),
			   read_bytes(access, address, bytes)));
}

static bool resolve_declared_global(const struct access *access, const struct ir_site *site)
{
	const char *written = access->node->text;
	const char *name = arena_strndup(access->elaborator->arena, written, strcspn(written, "@"));
	const struct ctype *type = user_declared_global(site->user->file->declared, name);

	if (!type)
		return refuse(access, "", "there is no global '%s'", name);
	if (!site->is_surveyed)
		return refuse(access, "", "without debug information only a survey can find '%s'",
			      name);
	return become_stored(access, type,
			     MAKE((IR_BUILTIN, .builtin = &global_address_builtin),
				  MAKE((IR_STRING, .text = name))));
}

bool resolve_user_global(const struct access *access, const struct ir_site *site)
{
	struct user_variable variable;
	struct error error = { 0 };

	if (site->user->file->declared)
		return resolve_declared_global(access, site);
	if (user_site_global(site->user, access->node->text, &variable, &error))
		return become_variable(access, site, &variable);
	return refuse(access, error.help, "%s", error.cause);
}

name_list user_parameter_names(const struct ir_site *site)
{
	return user_site_parameter_names(site->user ?: site->statement);
}

name_list user_local_names(const struct ir_site *site)
{
	return user_site_local_names(site->user ?: site->statement);
}

struct ir_node *user_frame_address(struct elaborator *elaborator, const struct ir_site *site,
				   struct span span)
{
	const struct access *access =
		&(struct access){ elaborator, .node = &(struct ir_node){ .span = span },
				  .is_user = true };
	const struct user_term *frame = user_site_frame(site->user);

	if (site->place->is_return)
		return register_plus(access,
				     architecture_of(access->elaborator)->stack_pointer_word, 0);
	return frame ? lower_term(access, site->user, frame) : NULL;
}
