/* Probe points on the records that running programs write to rings in shared files. */
#include "compiler/elaborate/access.h"
#include "runtime/system/user/paths.h"

static const char *const variables[RING_WORDS] = {
	[RING_RECORD] = "record", [RING_FILE] = "file",	  [RING_NS] = "ns",
	[RING_PID] = "pid",	  [RING_LABEL] = "label", [RING_ERA] = "era",
};

static bool resolve_ring(struct elaborator *elaborator, const struct ast_point *point,
			 handler_list *handlers, struct error *absence)
{
	const char *format = constant_string(elaborator, point_parameter(point, 1));
	const char *name = constant_string(elaborator, point_parameter(point, 2));
	bool describes = point_ends_with(point, "file");

	if (!format || !name)
		return false;
	if (!describes && is_glob(name))
		return fail(absence, "a record's name takes no wildcards");

	struct ir_handler *handler =
		new_handler(elaborator, describes ? HANDLER_TRIGGER : HANDLER_PROBE, point->span);

	if (describes)
		handler->trigger =
			(struct manifest_trigger){ TRIGGER_RING, .format = format, .files = name };
	else
		handler->site.place = NEW(elaborator->arena, struct manifest_site, SITE_RING,
					  .owner = format, .name = name, .build_id = "");
	PUSH(elaborator->arena, *handlers, handler);
	return true;
}

name_list ring_variable_names(struct arena *arena)
{
	name_list names = { 0 };

	for (size_t word = 0; word < RING_WORDS; word++)
		PUSH(arena, names, variables[word]);
	return names;
}

bool resolve_ring_context(const struct access *access)
{
	for (int word = 0; word < RING_WORDS; word++)
		if (same(variables[word], access->node->text) && !access->node->wants_address)
			return become(access, &long_type, MAKE((IR_ARGUMENT, .number = word)));
	return refuse(
		access, "read its contents from $record, with user_uint32() and the like",
		"a ring's record has only the values of $record, $file, $ns, $pid, $label and $era");
}

const struct point_kind ring_points[] = {
	{ "running.ring().file()", resolve_ring },
	{ "running.ring().record()", resolve_ring },
	{ 0 },
};
