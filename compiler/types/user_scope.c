/* Which of a function's variables a name can mean at a probe. */
#include "compiler/types/user_debug.h"

#include "runtime/base/text.h"

enum presence {
	OUTSIDE,
	PERHAPS_INSIDE,
	INSIDE,
};

/*
 * A block's addresses are those of its instructions, and an optimiser mixes them with others, so
 * for a statement the lines decide. DWARF does not say at which line a block ends.
 */
static enum presence presence_in(const struct user_scope *scope, Dwarf_Die *block)
{
	bool has_address = dwarf_haspc(block, scope->probe) == 1;

	if (!scope->is_optimised || !scope->line)
		return has_address ? INSIDE : OUTSIDE;
	EACH (row, scope->rows)
		if (row.has_code && row.line >= scope->line && dwarf_haspc(block, row.address) == 1)
			return INSIDE;
	return has_address ? PERHAPS_INSIDE : OUTSIDE;
}

static bool is_visible_variable(const struct user_scope *scope, Dwarf_Die *die)
{
	if (!die_name(die) || dwarf_hasattr_integrate(die, DW_AT_declaration))
		return false;
	if (dwarf_tag(die) == DW_TAG_formal_parameter)
		return true;
	return dwarf_tag(die) == DW_TAG_variable && (!scope->line || die_line(die) <= scope->line);
}

static void declare(struct arena *arena, user_local_list *locals, struct user_local local)
{
	EACH (known, *locals) {
		if (!same(known->name, local.name))
			continue;
		local.is_doubtful &= die_origin(&known->die).addr != die_origin(&local.die).addr;
		*known = local;
		return;
	}
	local.is_doubtful = false;
	PUSH(arena, *locals, arena_copy(arena, &local, sizeof(local)));
}

static void add_variables(const struct user_scope *scope, Dwarf_Die *block, bool is_doubtful,
			  user_local_list *locals)
{
	struct arena *arena = scope->debug->arena;
	Dwarf_Die die;

	for (int end = dwarf_child(block, &die); !end; end = dwarf_siblingof(&die, &die))
		if (is_visible_variable(scope, &die))
			declare(arena, locals,
				(struct user_local){ die, arena_strdup(arena, die_name(&die)),
						     dwarf_tag(&die) == DW_TAG_formal_parameter,
						     is_doubtful });
}

static void add_block(const struct user_scope *scope, Dwarf_Die *block, bool is_doubtful,
		      user_local_list *locals, int depth)
{
	die_list blocks = die_children(scope->debug->arena, block, DW_TAG_lexical_block);
	Dwarf_Die origin = die_origin(block);

	/* Only the origin has the static variables, and those that this copy has lost. */
	if (origin.addr != block->addr)
		add_variables(scope, &origin, is_doubtful, locals);
	add_variables(scope, block, is_doubtful, locals);
	EACH (inner, blocks) {
		enum presence presence = presence_in(scope, &inner);

		if (presence != OUTSIDE && depth < USER_MAX_DEPTH)
			add_block(scope, &inner, presence == PERHAPS_INSIDE, locals, depth + 1);
	}
}

user_local_list user_locals(struct user_scope *scope)
{
	if (!scope->locals.count)
		add_block(scope, &scope->die, false, &scope->locals, 0);
	return scope->locals;
}
