#include "compiler/types/ctype.h"

#include "runtime/base/text.h"

static const char *base_text(struct arena *arena, const struct ctype *type)
{
	if (type->kind == CTYPE_STRUCT)
		return arena_printf(arena, "struct %s", type->name ?: "{...}");
	if (type->kind == CTYPE_VOID)
		return "void";
	if (type->name)
		return type->name;
	if (type->kind == CTYPE_INTEGER)
		return arena_printf(arena, "%c%u", type->is_signed ? 's' : 'u', 8 * type->size);
	return "void"; /* a function, most often: all that a script has of it is its address */
}

/* C spells a type from the inside out, around the place where a name would stand. */
static char *spell(struct arena *arena, const struct ctype *type, const char *inside)
{
	if (type->kind == CTYPE_POINTER)
		return spell(arena, type->target, arena_printf(arena, "*%s", inside));
	if (type->kind == CTYPE_ARRAY)
		return spell(arena, type->target,
			     arena_printf(arena, inside[0] == '*' ? "(%s)[%u]" : "%s[%u]", inside,
					  type->count));
	return arena_printf(arena, "%s%s%s", base_text(arena, type),
			    inside[0] && inside[0] != '[' ? " " : "", inside);
}

char *ctype_text(struct arena *arena, const struct ctype *type)
{
	return spell(arena, type, "");
}
