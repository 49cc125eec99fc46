#include "runtime/analysis/query.h"

#include "runtime/analysis/quantity.h"

bool scope_of_view(struct arena *arena, const struct query *query, struct view *view, view_list all,
		   struct scope *scope, struct error *error)
{
	*scope = (struct scope){ .view = view };
	if (query->where)
		scope->filter = filter_parse(arena, query->where, view, all, error);
	return !query->where || scope->filter;
}

static bool take_moment(const char *option, const char *text, const struct end *end,
			uint64_t *stamp_ns, struct error *error)
{
	if (!text || parse_moment(text, end->source->recording, stamp_ns))
		return true;
	fail_usage(error, "%s takes a time, not '%s'", option, text);
	return with_help(error,
			 "give it from the recording's start, as 2.5 or 300ms, or as wall time: "
			 "14:05:09.25 or '2025-03-01 14:05:09'");
}

bool scope_of_end(const struct query *query, const struct end *end, struct scope *scope,
		  struct error *error)
{
	scope->end = end;
	scope->from_ns = 0;
	scope->to_ns = UINT64_MAX;
	return take_moment("--from", query->from, end, &scope->from_ns, error) &&
	       take_moment("--to", query->to, end, &scope->to_ns, error) &&
	       (!query->from || scope->from_ns < scope->to_ns ||
		fail_usage(error, "--from %s is not before --to %s", query->from, query->to));
}
