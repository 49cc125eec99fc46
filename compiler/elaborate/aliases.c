/* What the words of a probe point name: aliases, or a kind of point that ntap has built in. */
#include <fnmatch.h>

#include "compiler/elaborate/routes.h"

static const struct point_kind *const families[] = {
	kernel_points,	data_points, syscall_points, user_points,
	running_points, ring_points, trigger_points, pipeline_points,
};

/* SystemTap's points that BPF cannot have, or that ntap has not. A shape may have wildcards. */
static const struct {
	const char *shape, *cause, *way_out;
} refusals[] = {
	{ "procfs*", "procfs probes need a kernel module",
	  "print from a timer, and set values with -G" },
	{ "netfilter*", "of the netfilter probes, ntap has only those for IP",
	  "ntap -l 'netfilter.**' lists them; netdev.receive sees every packet" },
	{ "perf.*.counter()*", "a handler cannot read a performance counter",
	  "count the samples of a probe with .sample(N)" },
	{ "perf.*.process*", "ntap has no counters for one process",
	  "leave .process out, and test pid() or execname()" },
	{ "input.*", "ntap reads no input while a script runs",
	  "pass arguments, or set globals with -G" },
	{ "process()*.begin", "ntap has no probe on one program's start",
	  "use process.begin, and test execname()" },
	{ "process()*.end", "ntap has no probe on one program's end",
	  "use process.end, and test execname()" },
	{ "process*.syscall*", "ntap has no probe on one process's system calls",
	  "use syscall_any, and test pid()" },
	{ "process*.plt*", "ntap has no probes on PLT entries",
	  "probe the function itself: process.library(\"NAME\").function(\"NAME\")" },
	{ "*.label()*", "ntap has no probes on labels", "use .statement(\"FUNCTION@FILE:LINE\")" },
	{ "*.callee*", "ntap has no probes on callees",
	  "probe the function that is called, and test caller()" },
	{ "java*", "ntap has no Java probes", "probe the JVM's marks with process().mark()" },
	{ "python*", "ntap has no Python probes",
	  "probe the interpreter's marks with process().mark()" },
};

bool has_wildcard(const struct ast_point *point, size_t components)
{
	for (size_t i = 0; i < components; i++)
		if (strchr(point->components.items[i]->name, '*'))
			return true;
	return false;
}

static size_t count_dots(const char *name)
{
	size_t dots = 0;

	for (; *name; name++)
		dots += *name == '.';
	return dots;
}

/* A * stays within its word, and ** does not. Neither stands for a name that begins with _. */
static bool matches(const char *pattern, const char *name)
{
	return fnmatch(pattern, name, 0) == 0 && (name[0] != '_' || pattern[0] == '_') &&
	       (strstr(pattern, "**") || count_dots(pattern) == count_dots(name));
}

ast_item_list match_aliases(struct elaborator *elaborator, const struct ast_point *point,
			    size_t components)
{
	struct ast_point prefix = *point;
	ast_item_list aliases = { 0 };
	name_list names = { 0 };

	prefix.components.count = components;

	const char *pattern = point_shape(elaborator->arena, &prefix);

	if (has_wildcard(point, components))
		names = visible_names(elaborator, ITEM_ALIAS, point->span);
	else
		PUSH(elaborator->arena, names, pattern);
	EACH (name, names) {
		const struct ast_item *alias =
			name == pattern || matches(pattern, name)
				? find_item(elaborator, ITEM_ALIAS, name, point->span)
				: NULL;

		/* Of several with one name, only the one that wins counts. */
		if (alias && (name == pattern || alias->name->text == name))
			PUSH(elaborator->arena, aliases, (struct ast_item *)alias);
	}
	return aliases;
}

struct ast_point *with_suffix(struct arena *arena, const struct ast_point *inner,
			      const struct ast_point *outer, size_t first)
{
	struct ast_point *joined = arena_copy(arena, inner, sizeof(*inner));

	joined->components = (__typeof__(joined->components)){ 0 };
	EACH (component, inner->components)
		PUSH(arena, joined->components, component);
	for (size_t i = first; i < outer->components.count; i++)
		PUSH(arena, joined->components, outer->components.items[i]);
	return joined;
}

const struct point_kind *find_point_kind(const char *shape)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct point_kind *kind = families[i]; kind->shape; kind++)
			if (same(kind->shape, shape))
				return kind;
	return NULL;
}

void explain_unknown_point(struct elaborator *elaborator, const struct ast_point *point,
			   struct error *absence)
{
	const char *shape = point_shape(elaborator->arena, point);
	name_list shapes = visible_names(elaborator, ITEM_ALIAS, point->span);

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		if (fnmatch(refusals[i].shape, shape, 0) == 0) {
			fail(absence, "%s", refusals[i].cause);
			with_help(absence, "%s", refusals[i].way_out);
			return;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct point_kind *kind = families[i]; kind->shape; kind++)
			PUSH(elaborator->arena, shapes, kind->shape);

	const char *nearest = nearest_name(shape, shapes);

	fail(absence,
	     strchr(shape, '*') ? "no probe point matches '%s'" : "unknown probe point '%s'",
	     shape);
	if (nearest)
		with_help(absence, "did you mean '%s'?", nearest);
	else
		with_help(
			absence,
			"points look like kernel.trace(\"NAME\"), kernel.function(\"NAME\"), "
			"process(\"PATH\").function(\"NAME\") or timer.s(N); ntap -l '**' lists the aliases");
}
