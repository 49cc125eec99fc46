/* Where and how a run was recorded, and what was asked of it. */
#include <time.h>

#include "runtime/base/escape.h"
#include "runtime/base/names.h"
#include "runtime/report/units.h"
#include "runtime/views/html/sections.h"

enum {
	HOOKS_BYTES = 12 * KB
};

static const char *by_as_typed(struct arena *arena, const struct query *query)
{
	name_list words = { 0 };

	EACH (name, query->by)
		PUSH(arena, words,
		     arena_printf(arena, "%s%s", name,
				  has_name(query->classed, name) ? CLASS_SUFFIX : ""));
	return join_names(arena, words, ",", ",");
}

void html_query(struct html *html, const struct query *query)
{
	const struct {
		const char *option, *value;
	} asked[] = {
		{ "--where", query->where },
		{ "--from", query->from },
		{ "--to", query->to },
		{ "--by", query->has_by ? by_as_typed(html->arena, query) : NULL },
	};
	bool is_first = true;

	for (size_t i = 0; i < ARRAY_SIZE(asked); i++) {
		if (!asked[i].value)
			continue;
		if (is_first)
			html_put(html, "<p class='fields'>Selected by");
		html_put(html, " <code>%s %s</code>", asked[i].option,
			 *asked[i].value ? asked[i].value : "''");
		is_first = false;
	}
	if (!is_first)
		html_put(html, "</p>\n");
}

const char *html_moment(struct arena *arena, uint64_t unix_ns)
{
	time_t seconds = (time_t)(unix_ns / 1000000000);
	struct tm local = { 0 };
	char text[64] = "";

	localtime_r(&seconds, &local);
	strftime(text, sizeof(text), "%F %T %z", &local);
	return arena_strdup(arena, text);
}

static void put_fact(struct html *html, const char *name, const char *value)
{
	html_put(html, "<dt>%s</dt><dd>%s</dd>\n", name, value && *value ? value : "unknown");
}

static const char *with_detail(struct arena *arena, const char *fact, const char *detail)
{
	return *fact && *detail ? arena_printf(arena, "%s, %s", fact, detail) : fact;
}

static const char *picking_of(struct arena *arena, const struct recording *recording)
{
	if (recording->sample == 1)
		return "all";

	const char *share = arena_printf(arena, "1 in %s", units_count(arena, recording->sample));

	return recording->slower_than_ns
		       ? arena_printf(arena, "%s, and all that took %s or more", share,
				      units_time(arena, recording->slower_than_ns))
		       : share;
}

static const char *command_of(struct arena *arena, const struct recording *recording)
{
	name_list words = { 0 };

	EACH (word, recording->command_line)
		PUSH(arena, words, escape_value(arena, word));
	return join_names(arena, words, " ", " ");
}

static void put_hooks(struct html *html, name_list hooks, const char *which)
{
	if (!hooks.count)
		return;
	html_put(html, "<details><summary>%s %s</summary>",
		 units_things(html->arena, hooks.count, "hooks"), which);

	struct ration ration = html_ration(html, hooks.count, HOOKS_BYTES);

	while (ration_next(&ration))
		html_put(html, "<p class='hook'>%s</p>\n", hooks.items[ration.shown]);
	ration_confess(&ration, "hooks");
	html_put(html, "</details>\n");
}

static void put_source(struct html *html, const struct source *source)
{
	const struct recording *recording = source->recording;
	const struct report *totals = source->totals.report;
	struct arena *arena = html->arena;

	html_put(html, "<article><h4>%s</h4>\n", source->path);
	if (source->damage)
		html_put(html, "<p class='warning'>Partial: %s.</p>\n", source->damage);
	html_put(html, "<dl class='facts'>");
	put_fact(html, "machine", with_detail(arena, recording->machine, recording->arch));
	put_fact(html, "kernel", recording->kernel);
	put_fact(html, "began",
		 html_moment(arena,
			     (uint64_t)recording->start_ns + (uint64_t)recording->unix_offset_ns));
	put_fact(html, "lasted", totals ? units_time(arena, totals->duration_ns) : NULL);
	put_fact(html, "script", recording->manifest->script);
	put_fact(html, "kept", picking_of(arena, recording));
	put_fact(html, "command", command_of(arena, recording));
	put_fact(html, "ntap", with_detail(arena, recording->version, recording->commit));
	html_put(html, "</dl>\n");
	put_hooks(html, recording->hooks, "in use");
	put_hooks(html, recording->missing_hooks, "missing");
	html_put(html, "</article>\n");
}

void html_recordings(struct html *html, const struct run *run, size_t bytes)
{
	html_put(html, "<div class='cards recordings'>");

	struct ration ration = html_ration(html, run->sources.count, bytes);

	while (ration_next(&ration))
		put_source(html, run->sources.items[ration.shown]);
	html_put(html, "</div>\n");
	ration_confess(&ration, "recordings");
}
