/* -l and -L. */
#include <stdlib.h>

#include "compiler/guide/survey.h"

struct listing {
	const char *struct_name, *place; /* if it is a struct that is wanted */
	bool has_details;
	struct text *out;
};

/* As strcmp(), but for a statement's line, since 9 comes before 10. */
static int compare_handlers(const void *first, const void *second)
{
	const struct ir_handler *a = *(struct ir_handler *const *)first;
	const struct ir_handler *b = *(struct ir_handler *const *)second;

	return (a->site.user && b->site.user) || (a->site.statement && b->site.statement)
		       ? strverscmp(a->name, b->name)
		       : strcmp(a->name, b->name);
}

static void add_variables(struct arena *arena, offered_list variables, struct text *out)
{
	EACH (variable, variables)
		text_printf(out, " %s:%s", variable.name, variable_type_text(arena, variable));
}

/* Several handlers have one name where an alias has several points, or a function several copies.
 */
static void list_handlers(struct elaborator *elaborator, handler_list handlers,
			  const struct listing *listing)
{
	struct arena *arena = elaborator->arena;

	SORT(handlers, compare_handlers);

	offered_list *offered = listing->has_details ? find_variables(elaborator, handlers) : NULL;

	for (size_t i = 0; i < handlers.count;) {
		const char *name = handlers.items[i]->name;
		offered_list common = offered ? offered[i] : (offered_list){ 0 };

		for (i++; i < handlers.count && same(handlers.items[i]->name, name); i++)
			if (offered)
				common = common_variables(arena, common, offered[i]);
		text_printf(listing->out, "%s", name);
		add_variables(arena, common, listing->out);
		text_printf(listing->out, "\n");
	}
}

static bool list(struct elaborator *elaborator, void *context, struct error *error)
{
	const struct listing *listing = context;

	if (listing->struct_name)
		return list_struct(elaborator, listing->struct_name, listing->place, listing->out,
				   error);

	const ast_point_list *points = written_points(elaborator, 0, 1);

	if (points && points->count == 1 && names_pipelines(points->items[0]))
		return list_pipelines(elaborator, points->items[0], listing->has_details,
				      listing->out);

	handler_list handlers = points ? resolve_points(elaborator, *points) : (handler_list){ 0 };

	if (handlers.count)
		list_handlers(elaborator, handlers, listing);
	return handlers.count > 0;
}

static const char *take_word(struct arena *arena, const char **text)
{
	const char *word = *text + strspn(*text, " ");
	size_t length = strcspn(word, " ");

	*text = word + length + strspn(word + length, " ");
	return arena_strndup(arena, word, length);
}

static bool read_struct(struct arena *arena, const char *text, struct listing *listing,
			struct error *error)
{
	listing->struct_name = take_word(arena, &text);
	if (listing->struct_name[0] && !text[0])
		return true;
	if (!same(take_word(arena, &text), "in") || !text[0])
		return fail_usage(error, "write 'struct NAME', or 'struct NAME in MODULE|PATH'");
	listing->place = text;
	return true;
}

bool write_listing(struct build *build, const char *point, bool has_details, struct text *out,
		   struct error *error)
{
	struct listing listing = { .has_details = has_details, .out = out };
	const char *rest = point, *first = take_word(build->arena, &rest);
	bool is_struct = same(first, "struct") || same(first, "union");

	if (is_struct && !read_struct(build->arena, rest, &listing, error))
		return false;
	build->diagnostics.is_quiet = true; /* the warnings are about what would happen in a run */
	return probe_each(build, (name_list){ &point, !is_struct }, error) &&
	       build_inspect(build, list, &listing, error);
}
