#include "runtime/analysis/query.h"

#include <sys/param.h>

#include "runtime/analysis/quantity.h"
#include "runtime/base/number.h"
#include "runtime/report/units.h"

/* People round a recording's first and last moments to whole seconds. */
#define ROUNDING_NS NS_PER_SECOND

static bool check_classes(const struct query *query, const struct view *view, struct error *error)
{
	EACH (name, query->classed) {
		size_t field = view_field(view, name);

		if (field != NOWHERE && view->fields.items[field]->width)
			return fail_usage(error,
					  "--by: '%s' is text, and only numbers have classes",
					  name) ||
			       with_help(error, "leave " CLASS_SUFFIX " out");
	}
	return true;
}

bool scope_of_view(struct arena *arena, const struct query *query, struct view *view, view_list all,
		   struct scope *scope, struct error *error)
{
	*scope = (struct scope){ .view = view };
	if (!check_classes(query, view, error))
		return false;
	if (query->where)
		scope->filter = filter_parse(arena, "--where", query->where, view, all, error);
	return !query->where || scope->filter;
}

static bool take_moment(const char *option, const char *text, const struct source *source,
			int64_t *stamp_ns, struct error *error)
{
	if (parse_moment(text, source->recording, source->extent.last_ns, stamp_ns))
		return true;
	fail_usage(error, "%s takes a time, not '%s'", option, text);
	if (is_ambiguous_duration(text))
		return with_duration_help(error, text);
	return with_help(
		error,
		"give it from the recording's start, as 2.5, 300ms or 2min, or as wall time: "
		"14:05:09.25 or '2025-03-01 14:05:09'");
}

static bool take_stamp(const char *option, const char *text, const struct end *end,
		       uint64_t *stamp_ns, struct error *error)
{
	int64_t ns;

	if (!text)
		return true;
	if (!take_moment(option, text, end->source, &ns, error))
		return false;
	*stamp_ns = ns > 0 ? ns : 0;
	return true;
}

static uint64_t first_moment_ns(const struct scope *scope)
{
	return MAX(scope->from_ns, (uint64_t)scope->end->source->recording->start_ns);
}

/* A sliver at the end is no interval of its own: its rates would mean nothing. */
static uint64_t intervals_in(const struct scope *scope, uint64_t interval_ns)
{
	uint64_t length_ns =
		less(MIN(scope->to_ns, scope->end->source->extent.last_ns), first_moment_ns(scope));

	return (less(length_ns, interval_ns / 10) / interval_ns) + 1;
}

/* The first and the last keep their outer edges, so that no flight is left out. */
static void narrow_to_interval(const struct query *query, struct scope *scope)
{
	uint64_t count = intervals_in(scope, query->interval_ns);
	uint64_t from_ns = first_moment_ns(scope) + (query->interval - 1) * query->interval_ns;

	if (query->interval > count)
		from_ns = scope->to_ns = MIN(scope->to_ns, scope->end->source->extent.last_ns);
	if (query->interval > 1)
		scope->from_ns = from_ns;
	if (query->interval < count)
		scope->to_ns = from_ns + query->interval_ns;
}

bool scope_of_end(const struct query *query, const struct end *end, struct scope *scope,
		  struct error *error)
{
	scope->end = end;
	scope->from_ns = 0;
	scope->to_ns = UINT64_MAX;
	if (!take_stamp("--from", query->from, end, &scope->from_ns, error) ||
	    !take_stamp("--to", query->to, end, &scope->to_ns, error))
		return false;
	if (query->interval)
		narrow_to_interval(query, scope);
	return true;
}

bool query_count_intervals(const struct query *query, end_list ends, uint64_t *count,
			   struct error *error)
{
	struct scope scope;

	*count = 1;
	EACH (end, ends) {
		if (!scope_of_end(query, end, &scope, error))
			return false;
		*count = MAX(*count, intervals_in(&scope, query->interval_ns));
	}
	return true;
}

static const char *time_zone_at(struct arena *arena, uint64_t unix_ns)
{
	struct tm local = { .tm_zone = "" };

	localtime_r(&(time_t){ (time_t)(unix_ns / NS_PER_SECOND) }, &local);
	return arena_strdup(arena, local.tm_zone);
}

static bool refuse_moment(struct arena *arena, const char *option, const char *text,
			  const struct source *source, struct error *error)
{
	uint64_t began_ns = source->recording->start_ns,
		 length_ns = source->extent.last_ns - began_ns;
	uint64_t length_ms = length_ns / NS_PER_MS,
		 unix_ns = began_ns + source->recording->unix_offset_ns;

	fail_usage(error, "%s %s is outside %s, which lasts %s, from %s to %s %s", option, text,
		   source->path, units_time(arena, length_ns), units_wall_time(arena, unix_ns),
		   units_wall_time(arena, unix_ns + length_ns), time_zone_at(arena, unix_ns));
	return with_help(
		error,
		"give seconds from 0 to %s, or leave %s out. Wall time is in your time zone, which TZ sets",
		units_decimal(arena, (double)length_ms / 1000, 3), option);
}

/* It must lie in one of the recordings. A length cannot be misread, so --to may be a longer one. */
static bool check_moment(struct arena *arena, const char *text, bool is_from, end_list ends,
			 struct error *error)
{
	const char *option = is_from ? "--from" : "--to";
	const struct source *first = ends.items[0]->source;
	int64_t ns;

	EACH (end, ends) {
		int64_t began_ns = end->source->recording->start_ns,
			last_ns = (int64_t)end->source->extent.last_ns;

		if (!take_moment(option, text, end->source, &ns, error))
			return false;
		if (is_from ? ns > began_ns - ROUNDING_NS && ns <= last_ns
			    : ns > began_ns && ns - last_ns < ROUNDING_NS)
			return true;
	}
	if (is_from || !parse_duration(text, NS_PER_SECOND, &ns) || !ns)
		return refuse_moment(arena, option, text, first, error);
	notice("warning: --to %s is past the end of %s, which lasts %s.", text, first->path,
	       units_time(arena, first->extent.last_ns - first->recording->start_ns));
	return true;
}

bool query_check_times(struct arena *arena, const struct query *query, end_list ends,
		       struct error *error)
{
	struct scope scope;

	if (query->interval) /* the whole of which it is a part has been checked */
		return true;
	if (!scope_of_end(query, ends.items[0], &scope, error))
		return false;
	if (query->from && scope.to_ns && scope.from_ns >= scope.to_ns)
		return fail_usage(error, "--from %s is not before --to %s", query->from, query->to);
	return (!query->from || check_moment(arena, query->from, true, ends, error)) &&
	       (!query->to || check_moment(arena, query->to, false, ends, error));
}

bool scope_is_entered_by(const struct scope *scope, uint64_t start_ns, uint64_t total_ns)
{
	return start_ns < scope->from_ns && start_ns + total_ns > scope->from_ns &&
	       (total_ns >= REPORT_STUCK_NS || start_ns + total_ns > scope->to_ns);
}
